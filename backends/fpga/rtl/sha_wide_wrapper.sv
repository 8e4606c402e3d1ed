// All that a SHA core needs which takes one message at a time, and whole blocks in parallel.
module sha_wide_wrapper #(
  parameter  int Word       = 64,
  parameter  int Bus        = 64,
  parameter  int StateWords = 8,
  localparam int SlotBits   = 1
) (
  // The first word of each is on the left.
  output logic                       state_valid_o,
  input  logic                       state_ready_i,
  output logic [StateWords*Word-1:0] state_o,
  output logic                       block_valid_o,
  input  logic                       block_ready_i,
  output logic [16*Word-1:0]         block_o,
  output logic                       block_last_o,
  input  logic                       result_valid_i,
  output logic                       result_ready_o,
  input  logic [StateWords*Word-1:0] result_i,
`include "axis_ports.svh"
);
  logic word_valid, word_ends_unit, word_ends_job, unused_slot, emptied;
  logic [3:0] word_index;
  logic [2:0] result_index;
  logic [Word-1:0] word;

  sha_framer #(.Word(Word), .Bus(Bus), .StateWords(StateWords), .Slots(1)) u_framer (
    .word_valid_o(word_valid), .word_slot_o(unused_slot), .word_index_o(word_index), .word_o(word),
    .word_ends_unit_o(word_ends_unit), .word_ends_job_o(word_ends_job), .emptied_i(emptied), .*
  );
  block_buffer #(.Word(Word), .StateWords(StateWords), .BlockWords(16)) u_buffer (
    .word_valid_i(word_valid), .word_index_i(word_index), .word_i(word),
    .word_ends_unit_i(word_ends_unit), .word_ends_job_i(word_ends_job), .emptied_o(emptied), .*
  );
  state_sender #(.Word(Word), .Bus(Bus), .StateWords(StateWords), .SlotBits(1)) u_sender (
    .result_slot_i(1'b0), .result_index_o(result_index),
    .result_word_i(result_i[Word*(StateWords-1-32'(result_index))+:Word]),
    .result_sent_o(result_ready_o), .*
  );
endmodule
