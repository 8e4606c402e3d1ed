// Takes AXI4-Stream beats, one unit (a job's header, or a block) at a time, and adds the one bit
// and the zeros of the padding. It starts a unit only when the slot's buffer is empty, so
// nothing after it ever needs to stall.
module sha_receiver #(
  parameter  int Word       = 64,
  parameter  int Bus        = 64,
  parameter  int StateWords = 8,
  parameter  int Slots      = 4,
  localparam int SlotBits   = Slots > 1 ? $clog2(Slots) : 1,
  localparam int IndexBits  = $clog2(16 * Word / Bus),
  localparam int TailBits   = $clog2(2 * Word)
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
  // A beat, with its first byte on the left.
  output logic                 valid_o,
  output logic [Bus-1:0]       beat_o,
  output logic [IndexBits-1:0] index_o,
  output logic [SlotBits-1:0]  slot_o,
  output logic                 in_header_o,
  output logic                 ends_unit_o,
  output logic                 ends_job_o,
  // The block has no padding so far.
  output logic                 all_data_o,
  // The block is the last of a padded message, which has `tail_bytes_o` beyond its whole blocks.
  output logic                 needs_length_o,
  output logic [TailBits-1:0]  tail_bytes_o
);
  localparam int Bytes = Bus / 8;
  localparam int BeatsPerWord = Word / Bus;

  // One-hot but for Idle, so that TREADY comes straight from a register.
  typedef enum logic [2:0] {
    Idle = 3'b000,
    Wait = 3'b001,  // For the slot's buffer.
    Fill = 3'b010,  // With padding.
    Take = 3'b100
  } state_e;

  state_e state_q;
  logic [Slots-1:0] has_job_q, full_q;
  logic [SlotBits-1:0] slot_q;
  logic [IndexBits-1:0] index_q;
  logic header_q, last_index_q;
  // The job's data has ended; its one bit has been placed; its length fits in this block.
  logic padding_q, marked_q, fits_q;
  logic [Bytes-1:0] keep_q, marker_q;
  logic [Bus-1:0] data_q;

  assign s_tready_o = state_q[2];

  // The next state is worked out here and not in a block of its own, which a simulator would
  // evaluate again whenever an input changes.
  always_ff @(posedge clk_i) begin
    valid_o <= 1'b0;
    full_q  <= full_q & ~emptied_i;

    if (state_q == Idle) begin
      slot_q    <= Slots > 1 ? s_tid_i : '0;
      padding_q <= 1'b0;
      marked_q  <= 1'b0;
      if (s_tvalid_i) state_q <= Wait;
    end else if (state_q[0]) begin
      header_q     <= !has_job_q[slot_q];
      index_q      <= '0;
      last_index_q <= 1'b0;
      fits_q       <= marked_q;
      if (!full_q[slot_q]) begin
        full_q[slot_q] <= 1'b1;
        state_q        <= padding_q ? Fill : Take;
      end
    end else if (state_q[1] || s_tvalid_i) begin : advance
      logic [Bytes-1:0] keep;
      logic ends_data, marks, pads;
      keep      = s_tready_o ? s_tkeep_i : '0;
      ends_data = s_tready_o && s_tlast_i;
      marks     = !keep[Bytes-1] && !marked_q;
      // A job that ends inside a block can only be padded.
      pads      = ends_data && (s_tuser_i || !last_index_q || marks);

      if (last_index_q) state_q <= pads || padding_q && !fits_q ? Wait : Idle;
      else if (pads) state_q <= Fill;
      if (pads) padding_q <= 1'b1;
      if (marks) begin
        marked_q <= 1'b1;
        fits_q   <= index_q < IndexBits'(14 * BeatsPerWord);
      end
      index_q      <= index_q + 1'b1;
      last_index_q <= index_q == IndexBits'((header_q ? StateWords + 2 : 16) * BeatsPerWord - 2);

      valid_o        <= 1'b1;
      data_q         <= s_tdata_i;
      keep_q         <= keep;
      marker_q       <= marks ? ~keep & {keep[Bytes-2:0], 1'b1} : '0;
      index_o        <= index_q;
      slot_o         <= slot_q;
      in_header_o    <= header_q;
      ends_unit_o    <= last_index_q;
      ends_job_o     <= fits_q || ends_data && !pads;
      needs_length_o <= fits_q;
    end

    if (valid_o && ends_unit_o) has_job_q[slot_o] <= !ends_job_o;
    if (marker_q != 0) tail_bytes_o <= {index_o, $clog2(Bytes)'($countones(keep_q))};

    if (rst_i) begin
      state_q   <= Idle;
      has_job_q <= '0;
      full_q    <= '0;
      valid_o   <= 1'b0;
    end
  end

  assign all_data_o = keep_q[Bytes-1];
  always_comb begin
    beat_o = '0;
    if (valid_o) begin
      for (int i = 0; i < Bytes; i++) begin
        beat_o[Bus-1-8*i-:8] = keep_q[i] ? data_q[8*i+:8] : {marker_q[i], 7'b0};
      end
    end
  end

`ifndef SYNTHESIS
  axis_rules #(.Width(Bus + Bytes + 2 + SlotBits), .Ours(0)) u_rules (
    .clk_i, .rst_i, .valid_i(s_tvalid_i), .ready_i(s_tready_o),
    .payload_i({s_tdata_i, s_tkeep_i, s_tlast_i, s_tuser_i, s_tid_i})
  );
`ifndef FORMAL
  always_ff @(posedge clk_i) begin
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
