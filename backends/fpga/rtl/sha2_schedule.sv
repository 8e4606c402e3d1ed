// The message schedule of one block, as a shift register of sixteen words.
module sha2_schedule #(
  parameter int Word = 64
) (
  input  logic               clk_i,
  input  logic               load_i,
  input  logic [16*Word-1:0] block_i,
  // W[0] in the cycle after `load_i`, W[1] in the next, and so on.
  output logic [Word-1:0]    word_o
);
  logic [16*Word-1:0] window_q;
  logic [Word-1:0] sigma0, sigma1;

  assign word_o = window_q[15*Word+:Word];
  sha2_sigma #(.Word(Word), .Big(0), .One(0)) u_sigma0 (.x_i(window_q[14*Word+:Word]), .y_o(sigma0));
  sha2_sigma #(.Word(Word), .Big(0), .One(1)) u_sigma1 (.x_i(window_q[Word+:Word]), .y_o(sigma1));

  always_ff @(posedge clk_i) begin
    window_q <= load_i ? block_i :
        {window_q[15*Word-1:0], word_o + window_q[6*Word+:Word] + sigma0 + sigma1};
  end
endmodule
