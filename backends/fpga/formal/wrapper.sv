// The two halves of the wrapper, against any host and any core. Each also carries `axis_rules`.

module sender_rules #(parameter int Word = 64, Bus = 64, StateWords = 8, SlotBits = 2) (
  input logic                clk_i, rst_i, result_valid_i, m_tready_i,
  input logic [SlotBits-1:0] result_slot_i,
  input logic [Word-1:0]     result_word_i
);
  localparam int Beats = StateWords * Word / Bus;

  (* hierconn *) wire [$clog2(8*Word/Bus)-1:0] \u_sender.index_q ;
  logic m_tvalid_o, m_tlast_o, result_sent_o, started = 1'b0, was_reset, was_pending;
  logic [SlotBits-1:0] m_tid_o, packet_slot, pending_slot;
  logic [4:0] taken;

  sha_sender #(Word, Bus, StateWords, SlotBits) u_sender (.result_index_o(), .m_tdata_o(), .*);

  always_ff @(posedge clk_i) begin
    {started, was_reset, pending_slot} <= {1'b1, rst_i, result_slot_i};
    was_pending <= !rst_i && result_valid_i && !result_sent_o;
    if (m_tvalid_o && m_tready_i) {taken, packet_slot} <= {m_tlast_o ? 5'b0 : taken + 1'b1, m_tid_o};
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
module framer_rules #(parameter int Word = 64, Bus = 64, StateWords = 8, Slots = 4) (
  input logic                    clk_i, rst_i, s_tvalid_i, s_tlast_i, s_tuser_i,
  input logic [Bus-1:0]          s_tdata_i,
  input logic [Bus/8-1:0]        s_tkeep_i,
  input logic [(Slots > 1):0]    s_tid_i,
  input logic [Slots-1:0]        emptied_i
);
  (* hierconn *) wire [2:0] \u_framer.u_receiver.state_q ;
  (* hierconn *) wire [Slots-1:0] \u_framer.u_receiver.full_q ;
  (* hierconn *) wire [(Slots > 1):0] \u_framer.u_receiver.slot_q , \u_framer.slot , \u_framer.slot_q ;
  (* hierconn *) wire [$clog2(16*Word/Bus)-1:0] \u_framer.u_receiver.index_q ;
  (* hierconn *) wire \u_framer.u_receiver.last_index_q ;
  (* hierconn *) wire \u_framer.beat_valid , \u_framer.ends_unit , \u_framer.valid_q , \u_framer.ends_unit_q ;
  logic word_valid_o, word_ends_unit_o, receiving, started = 1'b0;
  logic [(Slots > 1):0] word_slot_o;
  logic [Slots-1:0] waiting;

  sha_framer #(Word, Bus, StateWords, Slots) u_framer (
    .s_tready_o(), .word_index_o(), .word_o(), .word_ends_job_o(), .*
  );
  assign receiving = \u_framer.u_receiver.state_q > 1;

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
      assert ($onehot0(\u_framer.u_receiver.state_q ));
      assert (!receiving || \u_framer.u_receiver.slot_q < Slots);
      assert (!receiving || !\u_framer.u_receiver.last_index_q || \u_framer.u_receiver.index_q [0] || Bus == Word);
      for (int slot = 0; slot < Slots; slot++) begin
        assert (3'(\u_framer.u_receiver.full_q [slot]) == 3'(waiting[slot])
            + 3'(receiving && \u_framer.u_receiver.slot_q == slot)
            + 3'(\u_framer.beat_valid && \u_framer.ends_unit && \u_framer.slot == slot)
            + 3'(\u_framer.valid_q && \u_framer.ends_unit_q && \u_framer.slot_q == slot)
            + 3'(word_valid_o && word_ends_unit_o && word_slot_o == slot));
      end
`endif
    end
  end
endmodule
