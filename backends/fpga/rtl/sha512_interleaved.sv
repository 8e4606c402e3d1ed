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
  // A finished state, for sha_sender.
  output logic        result_valid_o,
  output logic [1:0]  result_slot_o,
  input  logic [2:0]  result_index_i,
  output logic [63:0] result_word_o,
  input  logic        result_sent_i
);
  typedef struct packed {
    logic [1:0] slot;
    logic [2:0] count;
    logic       from_message, save_chain, add_chain, round, rotate, unload;
  } step_t;

  // A step in each cycle of its life: 1 addresses the buffer, 2 picks the word, 3 adds the
  // constant, and 4 to 7 are the round's stages.
  step_t step0, step1_q, step2_q, step3_q, step4_q, step5_q, step6_q;
  logic [1:0] slot;
  logic [6:0] count, round_q;
  logic load, round, add, hold, unload;

  (* ram_style = "distributed" *) logic [63:0] buffer[4*16], result[8];
  logic [5:0] read_address_q;
  logic [63:0] message_q, word, late_word, constant, early_constant_q, constant_q, sum_q, h;

  sha512_interleaved_control u_control (
    .clk_i, .rst_i, .emptied_o, .result_sent_i,
    .filled_i(word_valid_i && word_ends_unit_i),
    .filled_slot_i(word_slot_i),
    .filled_ends_job_i(word_ends_job_i),
    .slot_o(slot), .count_o(count),
    .load_o(load), .round_o(round), .add_o(add), .hold_o(hold), .unload_o(unload)
  );
  sha2_constant u_constant (.round_i(round_q), .constant_o(constant));
  sha512_interleaved_schedule u_schedule (
    .clk_i, .rst_i,
    .take_message_i(step2_q.from_message), .message_i(message_q),
    .word_o(word), .late_word_o(late_word)
  );
  sha512_interleaved_round u_round (
    .clk_i,
    .constant_plus_word_i(sum_q),
    .chain_address_i({step4_q.slot, step4_q.count[1:0]}),
    .save_chain_i(step4_q.save_chain), .add_chain_i(step4_q.add_chain), .h_o(h),
    .round_i(step6_q.round), .rotate_i(step6_q.rotate), .word_i(late_word)
  );

  assign step0 = {slot, count[2:0], count < 16, round && count < 4, add, round, add || hold, unload};
  assign result_word_o = result[result_index_i];

  always_ff @(posedge clk_i) begin
    step1_q <= step0;
    step2_q <= step1_q;
    step3_q <= step2_q;
    step4_q <= step3_q;
    step5_q <= step4_q;
    step6_q <= step5_q;

    if (word_valid_i) buffer[{word_slot_i, word_index_i}] <= word_i;
    // A state goes in and comes out backwards, h first.
    read_address_q   <= {slot, count[3:0] ^ (load ? 4'd7 : 4'd0)};
    message_q        <= buffer[read_address_q];
    round_q          <= count;
    early_constant_q <= constant;
    constant_q       <= early_constant_q;
    sum_q            <= constant_q + word;

    if (result_sent_i) result_valid_o <= 1'b0;
    if (step4_q.unload) begin
      result[~step4_q.count] <= h;
      result_slot_o          <= step4_q.slot;
      result_valid_o         <= step4_q.count == 7;
    end

    if (rst_i) begin
      step1_q.unload <= 1'b0;
      step2_q.unload <= 1'b0;
      step3_q.unload <= 1'b0;
      step4_q.unload <= 1'b0;
      result_valid_o <= 1'b0;
    end
  end

  logic unused_step;
  assign unused_step = ^step6_q;
endmodule
