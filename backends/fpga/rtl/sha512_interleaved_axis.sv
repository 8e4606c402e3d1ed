// The interleaved SHA-512 core behind AXI4-Stream, with padding.
module sha512_interleaved_axis #(
  parameter  int Bus      = 64,  // Or 32.
  localparam int SlotBits = 2
) (
`include "axis_ports.svh"
);
  logic word_valid, word_ends_unit, word_ends_job, result_valid, result_sent;
  logic [1:0] word_slot, result_slot;
  logic [2:0] result_index;
  logic [3:0] word_index, emptied;
  logic [63:0] word, result_word;

  sha_framer #(.Bus(Bus)) u_framer (
    .word_valid_o(word_valid), .word_slot_o(word_slot), .word_index_o(word_index), .word_o(word),
    .word_ends_unit_o(word_ends_unit), .word_ends_job_o(word_ends_job), .emptied_i(emptied), .*
  );
  sha512_interleaved u_core (
    .word_valid_i(word_valid), .word_slot_i(word_slot), .word_index_i(word_index), .word_i(word),
    .word_ends_unit_i(word_ends_unit), .word_ends_job_i(word_ends_job), .emptied_o(emptied),
    .result_valid_o(result_valid), .result_slot_o(result_slot), .result_index_i(result_index),
    .result_word_o(result_word), .result_sent_i(result_sent), .*
  );
  state_sender #(.Bus(Bus)) u_sender (
    .result_valid_i(result_valid), .result_slot_i(result_slot), .result_index_o(result_index),
    .result_word_i(result_word), .result_sent_o(result_sent), .*
  );
endmodule
