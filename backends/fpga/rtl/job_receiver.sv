// The input half of the transport, which knows no hash. It cuts AXI4-Stream jobs into units (a
// header, or a block) and passes them on as words. After the end of a message it goes on with
// zeros, to the end of the first block that has room for the padding. A padder then fills that in.
//
// It starts a unit only when the slot's buffer is empty, so nothing after it ever needs to stall.
module job_receiver #(
  parameter  int Word         = 64,
  parameter  int Bus          = 64,  // Word, divided by a power of two.
  parameter  int HeaderWords  = 10,
  // The padding is at least one byte and then this many words.
  parameter  int TrailerWords = 2,
  parameter  int IndexBits    = 4,   // For the words of the longest unit.
  parameter  int Slots        = 4,
  localparam int SlotBits     = Slots > 1 ? $clog2(Slots) : 1
) (
  input  logic                 clk_i,
  input  logic                 rst_i,
  input  logic                 s_tvalid_i,
  output logic                 s_tready_o,
  input  logic [Bus-1:0]       s_tdata_i,
  input  logic [Bus/8-1:0]     s_tkeep_i,
  input  logic                 s_tlast_i,
  input  logic                 s_tuser_i,
  input  logic [SlotBits-1:0]  s_tid_i,
  input  logic [Slots-1:0]     emptied_i,
  // The index of a block's last word. With one slot, a header may change it.
  input  logic [IndexBits-1:0] block_end_i,
  // A word, with its first byte on the left.
  output logic                 valid_o,
  output logic [SlotBits-1:0]  slot_o,
  output logic [IndexBits-1:0] index_o,
  output logic [Word-1:0]      word_o,
  output logic                 in_header_o,
  output logic                 ends_unit_o,
  output logic                 ends_job_o,
  // One bit for each byte, which is set for the first byte after the message.
  output logic [Word/8-1:0]    marker_o,
  // No byte of the word lies after the message.
  output logic                 all_data_o,
  // The word is one of the trailer's, or else the padding's last.
  output logic                 in_trailer_o
);
  localparam int Bytes = Bus / 8;
  localparam int PartBits = $clog2(Word / Bus);
  localparam int BeatBits = IndexBits + PartBits;
  localparam logic [BeatBits-1:0] LastPart = BeatBits'(Word / Bus - 1);

  // One-hot but for Idle, so that TREADY comes straight from a register.
  localparam logic [2:0] Idle = 3'b000;
  localparam logic [2:0] Wait = 3'b001;  // For the slot's buffer.
  localparam logic [2:0] Fill = 3'b010;  // With zeros.
  localparam logic [2:0] Take = 3'b100;

  logic [2:0] state_q;
  logic [Slots-1:0] has_job_q, full_q;
  logic [SlotBits-1:0] slot_q;
  logic [BeatBits-1:0] index_q, last_beat, first_trailer_beat;
  logic header_q, last_index_q;
  // The job's data has ended; its end has been marked; its trailer fits in this block.
  logic padding_q, marked_q, fits_q;

  logic beat_valid_q, beat_in_header_q, beat_ends_unit_q, beat_ends_job_q, beat_fits_q;
  logic [SlotBits-1:0] beat_slot_q;
  logic [BeatBits-1:0] beat_index_q;
  logic [Bytes-1:0] keep_q, marker_q;
  logic [Bus-1:0] data_q;

  assign s_tready_o = state_q[2];
  assign last_beat = BeatBits'(block_end_i) << PartBits | LastPart;
  assign first_trailer_beat = last_beat - BeatBits'(TrailerWords > 0 ? (TrailerWords << PartBits) - 1 : 0);

  // The next state is worked out here and not in a block of its own, which a simulator would
  // evaluate again whenever an input changes.
  always_ff @(posedge clk_i) begin
    beat_valid_q <= 1'b0;
    full_q       <= full_q & ~emptied_i;

    if (state_q == Idle) begin
      slot_q    <= Slots > 1 ? s_tid_i : '0;
      padding_q <= 1'b0;
      marked_q  <= 1'b0;
      if (s_tvalid_i) state_q <= Wait;
    end else if (state_q[0]) begin
      header_q     <= !has_job_q[slot_q];
      index_q      <= '0;
      last_index_q <= last_beat == 0 && has_job_q[slot_q];
      fits_q       <= marked_q;
      if (!full_q[slot_q]) begin
        full_q[slot_q] <= 1'b1;
        state_q        <= padding_q ? Fill : Take;
      end
    end else if (state_q[1] || s_tvalid_i) begin : advance
      logic [Bytes-1:0] keep;
      logic ends_data, marks, pads, fits;
      keep      = s_tready_o ? s_tkeep_i : '0;
      ends_data = s_tready_o && s_tlast_i;
      marks     = !keep[Bytes-1] && !marked_q;
      // A job that ends inside a block can only be padded.
      pads      = ends_data && (s_tuser_i || !last_index_q || marks);
      fits      = fits_q || TrailerWords == 0 && marks;

      if (last_index_q) state_q <= (pads || padding_q) && !fits ? Wait : Idle;
      else if (pads) state_q <= Fill;
      if (pads) padding_q <= 1'b1;
      if (marks) begin
        marked_q <= 1'b1;
        fits_q   <= TrailerWords == 0 || index_q < first_trailer_beat;
      end
      index_q      <= index_q + 1'b1;
      last_index_q <= index_q == (header_q ? BeatBits'((HeaderWords << PartBits) - 2) : last_beat - 1'b1);

      beat_valid_q     <= 1'b1;
      data_q           <= s_tdata_i;
      keep_q           <= keep;
      marker_q         <= marks ? ~keep & Bytes'({keep, 1'b1}) : '0;
      beat_index_q     <= index_q;
      beat_slot_q      <= slot_q;
      beat_in_header_q <= header_q;
      beat_ends_unit_q <= last_index_q;
      beat_ends_job_q  <= fits || ends_data && !pads;
      beat_fits_q      <= fits;
    end

    if (beat_valid_q && beat_ends_unit_q) has_job_q[beat_slot_q] <= !beat_ends_job_q;

    if (rst_i) begin
      state_q      <= Idle;
      has_job_q    <= '0;
      full_q       <= '0;
      beat_valid_q <= 1'b0;
    end
  end

  // Beats become words.
  always_ff @(posedge clk_i) begin
    valid_o <= !rst_i && beat_valid_q && (beat_index_q & LastPart) == LastPart;
    if (beat_valid_q) begin : gather
      logic [Bus-1:0] beat;
      logic [Bytes-1:0] marker;
      for (int i = 0; i < Bytes; i++) begin
        beat[Bus-1-8*i-:8] = keep_q[i] ? data_q[8*i+:8] : '0;
        marker[Bytes-1-i]  = marker_q[i];
      end
      word_o       <= Word'({word_o, beat});
      marker_o     <= (Word / 8)'({marker_o, marker});
      slot_o       <= beat_slot_q;
      index_o      <= beat_index_q[BeatBits-1-:IndexBits];
      in_header_o  <= beat_in_header_q;
      ends_unit_o  <= beat_ends_unit_q;
      ends_job_o   <= beat_ends_job_q;
      all_data_o   <= keep_q[Bytes-1];
      in_trailer_o <= beat_fits_q && (TrailerWords > 0 ? beat_index_q >= first_trailer_beat : beat_ends_unit_q);
    end
  end

`ifndef SYNTHESIS
  axis_rules #(.Width(Bus + Bytes + 2 + SlotBits), .Ours(0)) u_rules (
    .clk_i, .rst_i, .valid_i(s_tvalid_i), .ready_i(s_tready_o),
    .payload_i({s_tdata_i, s_tkeep_i, s_tlast_i, s_tuser_i, s_tid_i})
  );
`ifndef FORMAL
  always @(posedge clk_i) begin
    if (!rst_i && s_tvalid_i && s_tready_o) begin
      id_changes_only_between_units : assert (s_tid_i == slot_q);
      a_job_has_a_beat_after_its_header : assert (!(header_q && s_tlast_i));
      only_the_last_beat_is_short : assert (s_tlast_i || &s_tkeep_i);
      kept_bytes_come_first : assert ((s_tkeep_i & s_tkeep_i + 1'b1) == 0);
    end
  end
`endif
`endif
endmodule
