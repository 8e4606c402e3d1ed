// The Keccak core behind AXI4-Stream, with padding. It has one slot, so TID is always 0.
module keccak_axis #(
  parameter  int Bus      = 64,  // Or 32.
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  logic valid, in_header, ends_unit, ends_job, in_trailer, unused_slot, unused_all_data;
  logic word_valid, word_ends_unit, word_ends_job, emptied;
  logic state_valid, state_ready, block_valid, block_ready, block_last, result_valid, result_sent;
  logic [4:0] block_end, index, word_index, result_index;
  logic [7:0] marker;
  logic [63:0] word, lane, result_lane, result_word;
  logic [1599:0] lanes, unused_state;

  job_receiver #(.Bus(Bus), .HeaderWords(26), .TrailerWords(0), .IndexBits(5), .Slots(1)) u_receiver (
    .emptied_i(emptied), .block_end_i(block_end),
    .valid_o(valid), .slot_o(unused_slot), .index_o(index), .word_o(word),
    .in_header_o(in_header), .ends_unit_o(ends_unit), .ends_job_o(ends_job),
    .marker_o(marker), .all_data_o(unused_all_data), .in_trailer_o(in_trailer), .*
  );
  keccak_padder u_padder (
    .block_end_o(block_end), .valid_i(valid), .index_i(index), .word_i(word),
    .in_header_i(in_header), .ends_unit_i(ends_unit), .ends_job_i(ends_job),
    .marker_i(marker), .in_trailer_i(in_trailer),
    .word_valid_o(word_valid), .word_index_o(word_index), .word_o(lane),
    .word_ends_unit_o(word_ends_unit), .word_ends_job_o(word_ends_job), .*
  );
  block_buffer #(.StateWords(25), .BlockWords(25), .ShortBlocks(1)) u_buffer (
    .word_valid_i(word_valid), .word_index_i(word_index), .word_i(lane),
    .word_ends_unit_i(word_ends_unit), .word_ends_job_i(word_ends_job), .emptied_o(emptied),
    .state_valid_o(state_valid), .state_ready_i(state_ready), .state_o(unused_state),
    .block_valid_o(block_valid), .block_ready_i(block_ready), .block_o(lanes), .block_last_o(block_last), .*
  );
  keccak u_core (
    .state_valid_i(state_valid), .state_ready_o(state_ready),
    .block_valid_i(block_valid), .block_ready_o(block_ready), .block_last_i(block_last), .lanes_i(lanes),
    .result_valid_o(result_valid), .result_index_i(result_index), .result_word_o(result_lane),
    .result_sent_i(result_sent), .*
  );
  for (genvar i = 0; i < 8; i++) begin : g_byte
    assign result_word[63-8*i-:8] = result_lane[8*i+:8];
  end
  state_sender #(.Bus(Bus), .StateWords(25), .SlotBits(1)) u_sender (
    .result_valid_i(result_valid), .result_slot_i(1'b0), .result_index_o(result_index),
    .result_word_i(result_word), .result_sent_o(result_sent), .*
  );
endmodule
