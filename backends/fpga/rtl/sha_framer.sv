// The transport's input with SHA's padder: AXI4-Stream jobs in, padded words out. The words come
// in units, and a slot gets its next unit after `emptied_i`.
module sha_framer #(
  parameter  int Word       = 64,
  parameter  int Bus        = 64,
  parameter  int StateWords = 8,
  parameter  int Slots      = 4,
  localparam int SlotBits   = Slots > 1 ? $clog2(Slots) : 1
) (
  input  logic                clk_i,
  input  logic                rst_i,
  input  logic                s_tvalid_i,
  output logic                s_tready_o,
  input  logic [Bus-1:0]      s_tdata_i,
  input  logic [Bus/8-1:0]    s_tkeep_i,
  input  logic                s_tlast_i,
  input  logic                s_tuser_i,
  input  logic [SlotBits-1:0] s_tid_i,
  input  logic [Slots-1:0]    emptied_i,
  output logic                word_valid_o,
  output logic [SlotBits-1:0] word_slot_o,
  output logic [3:0]          word_index_o,
  output logic [Word-1:0]     word_o,
  output logic                word_ends_unit_o,
  output logic                word_ends_job_o
);
  logic valid, in_header, ends_unit, ends_job, all_data, in_trailer;
  logic [SlotBits-1:0] slot;
  logic [3:0] index;
  logic [Word-1:0] word;
  logic [Word/8-1:0] marker;

  job_receiver #(.Word(Word), .Bus(Bus), .HeaderWords(StateWords + 2), .Slots(Slots)) u_receiver (
    .block_end_i(4'd15), .valid_o(valid), .slot_o(slot), .index_o(index), .word_o(word),
    .in_header_o(in_header), .ends_unit_o(ends_unit), .ends_job_o(ends_job),
    .marker_o(marker), .all_data_o(all_data), .in_trailer_o(in_trailer), .*
  );
  sha_padder #(.Word(Word), .StateWords(StateWords), .SlotBits(SlotBits)) u_padder (
    .valid_i(valid), .slot_i(slot), .index_i(index), .word_i(word),
    .in_header_i(in_header), .ends_unit_i(ends_unit), .ends_job_i(ends_job),
    .marker_i(marker), .all_data_i(all_data), .in_trailer_i(in_trailer), .*
  );
endmodule
