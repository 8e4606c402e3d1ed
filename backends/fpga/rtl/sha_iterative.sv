// SHA-512 on one message at a time, one round in each cycle and 80 cycles a block.
//
// The schedule runs a cycle ahead of the rounds, so K + W is ready when a round starts. The
// chaining value is an extra operand of every round, and zero in all but the last. A state is
// loaded by the same route: a round on zeros gives zeros, so the result is that operand.
module sha_iterative #(
  localparam int Word = 64
) (
  input  logic               clk_i,
  input  logic               rst_i,
  input  logic               state_valid_i,
  output logic               state_ready_o,
  input  logic [8*Word-1:0]  state_i,
  input  logic               block_valid_i,
  output logic               block_ready_o,
  input  logic [16*Word-1:0] block_i,
  input  logic               block_last_i,
  output logic               result_valid_o,
  input  logic               result_ready_i,
  output logic [8*Word-1:0]  result_o
);
  // The schedule's stage.
  logic scheduling_q, last_round_q, last_block_q, takes_state, takes_block;
  logic [6:0] round_q;
  logic [Word-1:0] word, constant;
  // The round's stage.
  logic running_q, first_round_q, ends_job_q;
  logic [Word-1:0] constant_plus_word_q;
  logic [8*Word-1:0] working_d, working_q, chain_q, addend_q;

  // Loading whenever it may keeps `block_valid_i` away from a thousand multiplexers.
  sha2_schedule #(Word) u_schedule (.clk_i, .load_i(block_ready_o), .block_i, .word_o(word));
  sha2_constant #(Word) u_constant (.round_i(round_q), .constant_o(constant));
  sha2_round_carry_save #(Word) u_round (
    .state_i(working_q), .constant_plus_word_i(constant_plus_word_q), .addend_i(addend_q),
    .state_o(working_d)
  );

  assign takes_state = state_valid_i && state_ready_o;
  assign takes_block = block_valid_i && block_ready_o;
  assign result_o = working_q;

  always_ff @(posedge clk_i) begin
    round_q      <= block_ready_o ? '0 : round_q + 1'b1;
    last_round_q <= scheduling_q && round_q == 78;
    scheduling_q <= takes_block || scheduling_q && !last_round_q;
    if (takes_block) last_block_q <= block_last_i;
    if (takes_block) block_ready_o <= 1'b0;
    if (takes_state || scheduling_q && round_q == 78 && !last_block_q) block_ready_o <= 1'b1;
    if (takes_state) state_ready_o <= 1'b0;

    running_q            <= scheduling_q || takes_state;
    first_round_q        <= scheduling_q && round_q == 0;
    ends_job_q           <= last_round_q && last_block_q;
    constant_plus_word_q <= scheduling_q ? constant + word : '0;
    addend_q             <= state_ready_o ? state_i : last_round_q ? chain_q : '0;

    if (first_round_q) chain_q <= working_q;
    if (running_q) working_q <= working_d;
    if (state_ready_o) working_q <= '0;
    if (ends_job_q) result_valid_o <= 1'b1;

    if (rst_i || result_valid_o && result_ready_i) begin
      state_ready_o  <= 1'b1;
      block_ready_o  <= 1'b0;
      result_valid_o <= 1'b0;
      scheduling_q   <= 1'b0;
      last_round_q   <= 1'b0;
      ends_job_q     <= 1'b0;
    end
  end
endmodule
