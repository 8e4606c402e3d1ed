// The message schedule of one block, as a shift register of sixteen words.
module sha_schedule #(
  parameter int Family = 512,
  parameter int Word   = 64,
  parameter int Unroll = 1
) (
  input  logic                   clk_i,
  input  logic                   load_i,
  input  logic [16*Word-1:0]     block_i,
  // The first words in the cycle after `load_i`, the next ones after that. W[0] is on the left.
  output logic [Unroll*Word-1:0] words_o
);
  logic [16*Word-1:0] window_q;
  // The window, and the words that follow it.
  logic [(16+Unroll)*Word-1:0] words /* verilator split_var */;

  assign words[Unroll*Word+:16*Word] = window_q;
  assign words_o = words[16*Word+:Unroll*Word];

  // W[t - n] is n words to the left of W[t].
  for (genvar t = 0; t < Unroll * Word; t += Word) begin : g_word
    if (Family == 1) begin : g_sha1
      logic [Word-1:0] mixed;
      assign mixed = words[t+3*Word+:Word] ^ words[t+8*Word+:Word] ^
          words[t+14*Word+:Word] ^ words[t+16*Word+:Word];
      assign words[t+:Word] = {mixed[Word-2:0], mixed[Word-1]};
    end else begin : g_sha2
      logic [Word-1:0] sigma0, sigma1;
      sha2_sigma #(.Word(Word), .Big(0), .One(0)) u_sigma0 (.x_i(words[t+15*Word+:Word]), .y_o(sigma0));
      sha2_sigma #(.Word(Word), .Big(0), .One(1)) u_sigma1 (.x_i(words[t+2*Word+:Word]), .y_o(sigma1));
      assign words[t+:Word] = words[t+16*Word+:Word] + words[t+7*Word+:Word] + sigma0 + sigma1;
    end
  end

  always_ff @(posedge clk_i) window_q <= load_i ? block_i : words[0+:16*Word];
endmodule
