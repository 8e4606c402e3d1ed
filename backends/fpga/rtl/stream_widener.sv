// Gathers 64-bit beats into wider ones. Each packet is a whole number of the wide beats.
module stream_widener #(
  parameter int Bus      = 128,
  parameter int SlotBits = 2
) (
  input  logic                clk_i,
  input  logic                rst_i,
  input  logic                valid_i,
  output logic                ready_o,
  input  logic [63:0]         data_i,
  input  logic                last_i,
  input  logic [SlotBits-1:0] id_i,
  output logic                m_tvalid_o,
  input  logic                m_tready_i,
  output logic [Bus-1:0]      m_tdata_o,
  output logic                m_tlast_o,
  output logic [SlotBits-1:0] m_tid_o
);
  localparam int Parts = Bus / 64;

  // One-hot: the part that comes next.
  logic [Parts-1:0] part_q;

  assign ready_o = !m_tvalid_o || m_tready_i;

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      for (int i = 0; i < Parts; i++) if (part_q[i]) m_tdata_o[64*i+:64] <= data_i;
      m_tvalid_o <= valid_i && part_q[Parts-1];
      m_tlast_o  <= last_i;
      m_tid_o    <= id_i;
      if (valid_i) part_q <= part_q << 1 | part_q >> Parts - 1;
    end
    if (rst_i) begin
      m_tvalid_o <= 1'b0;
      part_q     <= 1;
    end
  end

`ifndef SYNTHESIS
  axis_rules #(.Width(Bus + 1 + SlotBits)) u_rules (
    .clk_i, .rst_i, .valid_i(m_tvalid_o), .ready_i(m_tready_i),
    .payload_i({m_tdata_o, m_tlast_o, m_tid_o})
  );
`endif
endmodule
