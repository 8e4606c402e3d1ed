// Keccak's sponge, for any rate up to SHAKE128's. A block takes one cycle to absorb, and then a
// cycle for each of the 24 rounds. The lanes of a block beyond the rate must be zero.
//
// A state is loaded by absorbing it into zeros. It leaves by shifting, a lane at a time, because
// a multiplexer over 25 lanes would be slower than a round.
module keccak (
  input  logic          clk_i,
  input  logic          rst_i,
  // The first lane of each is on the left.
  input  logic          state_valid_i,
  output logic          state_ready_o,
  input  logic          block_valid_i,
  output logic          block_ready_o,
  input  logic          block_last_i,
  input  logic [1599:0] lanes_i,  // The state or the block.
  // A finished state, for state_sender.
  output logic          result_valid_o,
  input  logic [4:0]    result_index_i,
  output logic [63:0]   result_word_o,
  input  logic          result_sent_i
);
  // FIPS 202's shift register, seven steps on. Its outputs are one round's constant.
  function automatic logic [14:0] seven_steps(logic [7:0] register);
    logic [6:0] outputs;
    for (int j = 0; j < 7; j++) begin
      outputs[j] = register[0];
      register   = {register[6:0], 1'b0} ^ (register[7] ? 8'h71 : 8'h00);
    end
    seven_steps = {register, outputs};
  endfunction

  (* ram_style = "distributed" *) logic [63:0] result[32];
  logic [1599:0] state_q, permuted;
  logic [7:0] generator_q;
  logic [6:0] constant_q;
  logic [4:0] round_q, lane_q;
  logic has_job_q, last_block_q, last_round_q;
  // These steer all 1,600 bits, so they come straight from registers.
  logic clears_q, changes_q, permutes_q, shifts_q;

  keccak_round u_round (.state_i(state_q), .constant_i(constant_q), .state_o(permuted));

  assign result_word_o = result[result_index_i];

  always_ff @(posedge clk_i) begin
    if (shifts_q) result[lane_q] <= state_q[1599-:64];
    if (clears_q) state_q <= '0;
    else if (changes_q) state_q <= permutes_q ? permuted : shifts_q ? state_q << 64 : state_q ^ lanes_i;
  end

  // What is offered stays offered, so READY can wait for it and rise for one cycle.
  always_ff @(posedge clk_i) begin : control
    logic is_free, takes_state, takes_block, permutes, shifts;
    is_free     = last_round_q || !changes_q;
    takes_state = state_valid_i && !has_job_q;
    takes_block = block_valid_i && has_job_q && is_free && !last_block_q;
    permutes    = block_ready_o || permutes_q && !last_round_q;
    shifts      = last_round_q && last_block_q || shifts_q && lane_q != 24;

    state_ready_o <= takes_state;
    block_ready_o <= takes_block;
    permutes_q    <= permutes;
    shifts_q      <= shifts;
    changes_q     <= permutes || shifts || takes_state || takes_block;
    clears_q      <= 1'b0;
    round_q       <= permutes_q ? round_q + 1'b1 : '0;
    lane_q        <= shifts_q ? lane_q + 1'b1 : '0;
    last_round_q  <= permutes_q && round_q == 22;
    {generator_q, constant_q} <= seven_steps(permutes_q ? generator_q : 8'h01);
    if (takes_state) has_job_q <= 1'b1;
    if (block_ready_o) last_block_q <= block_last_i;
    // The sender cannot overtake the shifting.
    if (shifts_q) result_valid_o <= 1'b1;

    if (rst_i || result_sent_i) begin
      {state_ready_o, block_ready_o, result_valid_o} <= '0;
      {has_job_q, last_block_q, last_round_q, permutes_q, shifts_q, changes_q} <= '0;
      clears_q <= 1'b1;
    end
  end
endmodule
