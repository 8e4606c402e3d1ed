// The ports that every wrapped core has. The including module defines Bus and SlotBits.
  input  logic                clk_i,
  input  logic                rst_i,       // Synchronous. One cycle drops every job.
  // Jobs: the state and the length so far, then the data.
  input  logic                s_tvalid_i,
  output logic                s_tready_o,
  input  logic [Bus-1:0]      s_tdata_i,
  input  logic [Bus/8-1:0]    s_tkeep_i,   // All ones, except on the last beat.
  input  logic                s_tlast_i,
  input  logic                s_tuser_i,   // On the last beat: the message ends here, so pad it.
  input  logic [SlotBits-1:0] s_tid_i,     // The slot. It may change after a header or a block.
  // Results: the state after each job.
  output logic                m_tvalid_o,
  input  logic                m_tready_i,
  output logic [Bus-1:0]      m_tdata_o,
  output logic                m_tlast_o,
  output logic [SlotBits-1:0] m_tid_o
