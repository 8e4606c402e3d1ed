// The message schedules of four slots, which take turns cycle by cycle. So W[t-n] of the same
// slot left this module 4n cycles ago, and one shift register of 16 turns holds all four windows.
module sha512_interleaved_schedule (
  input  logic        clk_i,
  input  logic        rst_i,
  // The next word is `message_i`, and not computed from the words before it.
  input  logic        take_message_i,
  input  logic [63:0] message_i,
  output logic [63:0] word_o,
  // `word_o`, three cycles later.
  output logic [63:0] late_word_o
);
  // Each word is tapped as many cycles early as it has stages to pass: W[t-2] and W[t-15] four,
  // W[t-7] and W[t-16] three. That makes delays of 4, 25, 56 and 61 cycles.
  logic [63:0] near_q[4] /* verilator split_var */;
  logic [63:0] far_q[5] /* verilator split_var */;
  logic [63:0] back7, back15;
  logic [63:0] sigma0, sigma1, sigma0_q, sigma1_q, older_q, newer_q, sum_q;

  delay_line #(.Cycles(25 - 4)) u_to_7 (.clk_i, .rst_i, .data_i(near_q[3]), .data_o(back7));
  delay_line #(.Cycles(56 - 25)) u_to_15 (.clk_i, .rst_i, .data_i(back7), .data_o(back15));
  sha2_sigma #(.Big(0), .One(0)) u_sigma0 (.x_i(back15), .y_o(sigma0));
  sha2_sigma #(.Big(0), .One(1)) u_sigma1 (.x_i(near_q[3]), .y_o(sigma1));

  for (genvar i = 3; i > 0; i--) begin : g_near
    always_ff @(posedge clk_i) near_q[i] <= near_q[i-1];
  end
  for (genvar i = 4; i > 0; i--) begin : g_far
    always_ff @(posedge clk_i) far_q[i] <= far_q[i-1];
  end

  always_ff @(posedge clk_i) begin
    near_q[0] <= word_o;
    far_q[0]  <= back15;

    word_o    <= take_message_i ? message_i : sum_q;
    sum_q     <= older_q + newer_q;
    older_q   <= sigma0_q + far_q[4];
    newer_q   <= sigma1_q + back7;
    sigma0_q  <= sigma0;
    sigma1_q  <= sigma1;
  end

  assign late_word_o = near_q[2];
endmodule
