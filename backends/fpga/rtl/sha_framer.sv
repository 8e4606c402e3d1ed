// The input half of the wrapper: AXI4-Stream jobs in, padded words out. docs/hardware.md gives the
// format of a job. The words come in units, and a slot gets its next unit after `emptied_i`.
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
  localparam int IndexBits = $clog2(16 * Word / Bus);
  localparam int TailBits = $clog2(2 * Word);

  logic beat_valid, in_header, ends_unit, ends_job, all_data, needs_length;
  logic [Bus-1:0] beat;
  logic [IndexBits-1:0] beat_index;
  logic [3:0] index, index_q;
  logic [SlotBits-1:0] slot, slot_q;
  logic [TailBits-1:0] tail_bytes;

  logic valid_q, ends_unit_q, ends_job_q, is_length_q, is_preset_q;
  logic [Word-1:0] word_q, length;

  sha_receiver #(.Word(Word), .Bus(Bus), .StateWords(StateWords), .Slots(Slots)) u_receiver (
    .valid_o(beat_valid), .beat_o(beat), .index_o(beat_index), .slot_o(slot),
    .in_header_o(in_header), .ends_unit_o(ends_unit), .ends_job_o(ends_job),
    .all_data_o(all_data), .needs_length_o(needs_length), .tail_bytes_o(tail_bytes), .*
  );
  sha_length #(.Word(Word), .SlotBits(SlotBits)) u_length (
    .clk_i, .slot_i(slot), .read_i(needs_length), .read_low_i(index[0]), .word_o(length),
    .preset_i(valid_q && is_preset_q), .preset_low_i(ends_unit_q), .word_i(word_q),
    .count_i(beat_valid && ends_unit && all_data && !in_header)
  );

  assign index = beat_index[IndexBits-1-:4];

  always_ff @(posedge clk_i) begin
    // Beats become words.
    valid_q <= !rst_i && beat_valid && (Bus == Word || beat_index[0]);
    if (beat_valid) begin
      word_q      <= Word'({word_q, beat});
      slot_q      <= slot;
      index_q     <= index;
      ends_unit_q <= ends_unit;
      ends_job_q  <= ends_job;
      is_length_q <= needs_length && index >= 14;
      is_preset_q <= in_header && index >= 4'(StateWords);
    end

    // The length replaces the last two words of zeros.
    word_valid_o <= !rst_i && valid_q;
    if (valid_q) begin
      word_o <= is_length_q ? length | (index_q[0] ? Word'({tail_bytes, 3'b0}) : '0) : word_q;
      word_slot_o      <= slot_q;
      word_index_o     <= index_q;
      word_ends_unit_o <= ends_unit_q;
      word_ends_job_o  <= ends_job_q;
    end
  end
endmodule
