// The wrapper for a core that takes one message at a time, and whole blocks in parallel.
// Its buffer fills with the next block while the core works on this one.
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
  sha_sender #(.Word(Word), .Bus(Bus), .StateWords(StateWords), .SlotBits(1)) u_sender (
    .result_valid_i, .result_slot_i(1'b0), .result_index_o(result_index),
    .result_word_i(result_i[Word*(StateWords-1-32'(result_index))+:Word]),
    .result_sent_o(result_ready_o), .*
  );

  assign emptied = state_valid_o && state_ready_i || block_valid_o && block_ready_i;
  // The two words of the length follow the state.
  assign state_o = block_o[2*Word+:StateWords*Word];

  always_ff @(posedge clk_i) begin
    if (word_valid) begin
      block_o      <= {block_o[15*Word-1:0], word};
      block_last_o <= word_ends_job;
    end
    if (word_valid && word_ends_unit) begin
      state_valid_o <= word_index != 15;
      block_valid_o <= word_index == 15;
    end
    if (emptied || rst_i) begin
      state_valid_o <= 1'b0;
      block_valid_o <= 1'b0;
    end
  end
endmodule
