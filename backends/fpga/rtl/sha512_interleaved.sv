`include "sha512_step_pkg.svh"

// SHA-512 on four independent messages at once. Each slot takes one step in four cycles, and a
// block takes 84 steps, so with full slots one block ends every 84 cycles.
module sha512_interleaved (
  input  logic        clk_i,
  input  logic        rst_i,
  // Padded words, from sha_framer.
  input  logic        word_valid_i,
  input  logic [1:0]  word_slot_i,
  input  logic [3:0]  word_index_i,
  input  logic [63:0] word_i,
  input  logic        word_ends_unit_i,
  input  logic        word_ends_job_i,
  output logic [3:0]  emptied_o,
  // A finished state, for state_sender.
  output logic        result_valid_o,
  output logic [1:0]  result_slot_o,
  input  logic [2:0]  result_index_i,
  output logic [63:0] result_word_o,
  input  logic        result_sent_i
);
  // A step in each cycle of its life: 1 reads the buffer, 2 picks the word, 3 adds the constant,
  // and 4 to 7 are the round's stages.
  sha512_step_pkg::step_t step1, step2_q, step3_q, step4_q, step5_q, step6_q;
  logic [1:0] slot1, slot4_q;
  logic [6:0] round;

  (* ram_style = "distributed" *) logic [63:0] buffer[4*16], result[8];
  logic [63:0] message_q, word, late_word, constant, early_constant_q, constant_q, sum_q, h;

  sha512_interleaved_control u_control (
    .clk_i, .rst_i, .emptied_o, .result_sent_i,
    .filled_i(word_valid_i && word_ends_unit_i),
    .filled_slot_i(word_slot_i),
    .filled_ends_job_i(word_ends_job_i),
    .slot_o(slot1), .round_o(round), .step_o(step1)
  );
  sha2_constant u_constant (.step_i(round), .constant_o(constant));
  sha512_interleaved_schedule u_schedule (
    .clk_i, .rst_i,
    .take_message_i(step2_q.from_message), .message_i(message_q),
    .word_o(word), .late_word_o(late_word)
  );
  sha512_interleaved_round u_round (
    .clk_i,
    .constant_plus_word_i(sum_q),
    .chain_address_i({slot4_q, step4_q.index[1:0]}),
    .save_chain_i(step4_q.save_chain), .add_chain_i(step4_q.add_chain), .h_o(h),
    .round_i(step6_q.round), .rotate_i(step6_q.rotate), .word_i(late_word)
  );

  assign result_word_o = result[result_index_i];

  always_ff @(posedge clk_i) begin
    step6_q <= step5_q;
    step5_q <= step4_q;
    step4_q <= step3_q;
    step3_q <= step2_q;
    step2_q <= step1;
    slot4_q <= slot1 - 2'd2;

    if (word_valid_i) buffer[{word_slot_i, word_index_i}] <= word_i;
    message_q        <= buffer[{slot1, step1.index}];
    sum_q            <= constant_q + word;
    constant_q       <= early_constant_q;
    early_constant_q <= constant;

    if (result_sent_i) result_valid_o <= 1'b0;
    // A state goes in and comes out backwards, h first.
    if (step4_q.unload) begin
      result[step4_q.index[2:0]] <= h;
      result_slot_o              <= slot4_q;
      result_valid_o             <= step4_q.index == 0;
    end

    if (rst_i) begin
      step2_q.unload <= 1'b0;
      step3_q.unload <= 1'b0;
      step4_q.unload <= 1'b0;
      result_valid_o <= 1'b0;
    end
  end

  logic unused_step;
  assign unused_step = ^step6_q;
endmodule
