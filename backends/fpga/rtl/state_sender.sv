// The output half of the transport: it sends a finished state as one AXI4-Stream packet.
module state_sender #(
  parameter  int Word       = 64,
  parameter  int Bus        = 64,  // Word, divided by a power of two.
  parameter  int StateWords = 8,
  parameter  int SlotBits   = 2,
  localparam int WordBits   = $clog2(StateWords)
) (
  input  logic                clk_i,
  input  logic                rst_i,
  input  logic                result_valid_i,
  input  logic [SlotBits-1:0] result_slot_i,
  output logic [WordBits-1:0] result_index_o,
  input  logic [Word-1:0]     result_word_i,
  output logic                result_sent_o,
  output logic                m_tvalid_o,
  input  logic                m_tready_i,
  output logic [Bus-1:0]      m_tdata_o,
  output logic                m_tlast_o,
  output logic [SlotBits-1:0] m_tid_o
);
  localparam int Parts = Word / Bus;
  localparam int IndexBits = WordBits + $clog2(Parts);
  localparam logic [IndexBits-1:0] Last = IndexBits'(StateWords * Parts - 1);

  logic [IndexBits-1:0] index_q;

  assign result_index_o = index_q[IndexBits-1-:WordBits];

  always_ff @(posedge clk_i) begin
    result_sent_o <= 1'b0;
    if (m_tready_i) m_tvalid_o <= 1'b0;
    if (result_valid_i && !result_sent_o && (!m_tvalid_o || m_tready_i)) begin : send
      logic [IndexBits-1:0] parts_after;
      logic [Bus-1:0] beat;
      parts_after = ~index_q & IndexBits'(Parts - 1);
      beat        = result_word_i[Bus*parts_after+:Bus];
      for (int i = 0; i < Bus / 8; i++) m_tdata_o[8*i+:8] <= beat[Bus-1-8*i-:8];
      m_tvalid_o    <= 1'b1;
      m_tlast_o     <= index_q == Last;
      m_tid_o       <= result_slot_i;
      result_sent_o <= index_q == Last;
      index_q       <= index_q == Last ? '0 : index_q + 1'b1;
    end
    if (rst_i) begin
      m_tvalid_o    <= 1'b0;
      result_sent_o <= 1'b0;
      index_q       <= '0;
    end
  end

`ifndef SYNTHESIS
  axis_rules #(.Width(Bus + 1 + SlotBits)) u_rules (
    .clk_i, .rst_i, .valid_i(m_tvalid_o), .ready_i(m_tready_i),
    .payload_i({m_tdata_o, m_tlast_o, m_tid_o})
  );
`endif
endmodule
