// The two halves of the transport, against any host and any core. Each also carries `axis_rules`.

module sender_rules #(parameter int Word = 64, Bus = 64, StateWords = 8, SlotBits = 2) (
  input logic                clk_i, rst_i, result_valid_i, m_tready_i,
  input logic [SlotBits-1:0] result_slot_i,
  input logic [Word-1:0]     result_word_i
);
  localparam int Beats = StateWords * Word / Bus;

  (* hierconn *) wire [$clog2(Beats)-1:0] \u_sender.index_q ;
  logic m_tvalid_o, m_tlast_o, result_sent_o, started = 1'b0, was_reset, was_pending;
  logic [SlotBits-1:0] m_tid_o, packet_slot, pending_slot;
  logic [5:0] taken;

  state_sender #(Word, Bus, StateWords, SlotBits) u_sender (.result_index_o(), .m_tdata_o(), .*);

  always_ff @(posedge clk_i) begin
    {started, was_reset, pending_slot} <= {1'b1, rst_i, result_slot_i};
    was_pending <= !rst_i && result_valid_i && !result_sent_o;
    if (m_tvalid_o && m_tready_i) {taken, packet_slot} <= {m_tlast_o ? 6'b0 : taken + 1'b1, m_tid_o};
    if (rst_i) taken <= '0;
  end

  always_comb begin
    starts_in_reset : assume (started || rst_i);
    if (started) begin
      the_core_holds_a_result_until_it_is_sent :
      assume (!was_pending || result_valid_i && result_slot_i == pending_slot);

      tvalid_is_low_after_reset : assert (!(was_reset && m_tvalid_o));
      tvalid_does_not_wait_for_tready : assert (!was_pending || m_tvalid_o);
      tlast_ends_each_state : assert (!m_tvalid_o || m_tlast_o == (taken == Beats - 1));
      tid_is_the_same_in_a_packet : assert (!m_tvalid_o || taken == 0 || m_tid_o == packet_slot);

`ifdef INDUCTION
      // These let it close.
      assert (taken < Beats && \u_sender.index_q == (m_tvalid_o && m_tlast_o ? 0 : taken + m_tvalid_o));
      assert (\u_sender.index_q == 0 || was_pending && !result_sent_o && m_tid_o == pending_slot);
      assert (taken == 0 || m_tvalid_o);
`endif
    end
  end
endmodule

// TREADY is high only when there is room: no word goes to a slot whose last unit is still waiting.
// The receiver is joined to a padder, which is SHA's unless there are 25 words of state.
module framer_rules #(
  parameter  int Word = 64, Bus = 64, StateWords = 8, Slots = 4,
  localparam int SlotBits = Slots > 1 ? $clog2(Slots) : 1
) (
  input logic                clk_i, rst_i, s_tvalid_i, s_tlast_i, s_tuser_i,
  input logic [Bus-1:0]      s_tdata_i,
  input logic [Bus/8-1:0]    s_tkeep_i,
  input logic [SlotBits-1:0] s_tid_i,
  input logic [Slots-1:0]    emptied_i
);
  localparam bit Keccak = StateWords == 25;
  localparam int IndexBits = Keccak ? 5 : 4;

  (* hierconn *) wire [2:0] \u_receiver.state_q ;
  (* hierconn *) wire [Slots-1:0] \u_receiver.full_q ;
  (* hierconn *) wire [SlotBits-1:0] \u_receiver.slot_q , \u_receiver.beat_slot_q ;
  (* hierconn *) wire [IndexBits+$clog2(Word/Bus)-1:0] \u_receiver.index_q ;
  (* hierconn *) wire \u_receiver.last_index_q , \u_receiver.beat_valid_q , \u_receiver.beat_ends_unit_q ;
  logic valid_i, in_header_i, ends_unit_i, ends_job_i, all_data_i, in_trailer_i;
  logic [SlotBits-1:0] slot_i, word_slot_o;
  logic [IndexBits-1:0] index_i, block_end_o;
  logic [Word-1:0] word_i;
  logic [Word/8-1:0] marker_i;
  logic word_valid_o, word_ends_unit_o, receiving, started = 1'b0;
  logic [Slots-1:0] waiting;

  job_receiver #(Word, Bus, StateWords + 2 - Keccak, Keccak ? 0 : 2, IndexBits, Slots) u_receiver (
    .s_tready_o(), .block_end_i(block_end_o), .valid_o(valid_i), .slot_o(slot_i), .index_o(index_i),
    .word_o(word_i), .in_header_o(in_header_i), .ends_unit_o(ends_unit_i), .ends_job_o(ends_job_i),
    .marker_o(marker_i), .all_data_o(all_data_i), .in_trailer_o(in_trailer_i), .*
  );
  if (Keccak) begin : g_keccak
    keccak_padder u_padder (.word_index_o(), .word_o(), .word_ends_job_o(), .*);
    assign word_slot_o = '0;
  end else begin : g_sha
    sha_padder #(Word, StateWords, SlotBits) u_padder (.word_index_o(), .word_o(), .word_ends_job_o(), .*);
    assign block_end_o = 15;
  end
  assign receiving = \u_receiver.state_q > 1;

  always_ff @(posedge clk_i) begin
    started <= 1'b1;
    waiting <= rst_i ? '0 : waiting & ~emptied_i | Slots'(word_valid_o && word_ends_unit_o) << word_slot_o;
  end

  always_comb begin
    starts_in_reset : assume (started || rst_i);
    if (started) begin
      the_core_empties_only_what_is_waiting : assume ((emptied_i & ~waiting) == 0);
      nothing_is_overwritten : assert (!word_valid_o || !waiting[word_slot_o]);

`ifdef INDUCTION
      // These let it close. The end of a slot's unit is in exactly one place.
      assert ($onehot0(\u_receiver.state_q ));
      assert (!receiving || \u_receiver.slot_q < Slots);
      assert (!receiving || !\u_receiver.last_index_q || \u_receiver.index_q [0] || Bus == Word);
      for (int slot = 0; slot < Slots; slot++) begin
        assert (3'(\u_receiver.full_q [slot]) == 3'(waiting[slot])
            + 3'(receiving && \u_receiver.slot_q == slot)
            + 3'(\u_receiver.beat_valid_q && \u_receiver.beat_ends_unit_q && \u_receiver.beat_slot_q == slot)
            + 3'(valid_i && ends_unit_i && slot_i == slot)
            + 3'(word_valid_o && word_ends_unit_o && word_slot_o == slot));
      end
`endif
    end
  end
endmodule
