// One core of the array, with a register on every input, and its results as a stream.
// Synthesized apart, or the members' registers would be merged into one that all of them share.
(* keep_hierarchy *)
module sha512_array_member (
  input  logic        clk_i,
  input  logic        early_rst_i,  // It takes effect a cycle late.
  input  logic        word_valid_i,
  input  logic [1:0]  word_slot_i,
  input  logic [3:0]  word_index_i,
  input  logic [63:0] word_i,
  input  logic        word_ends_unit_i,
  input  logic        word_ends_job_i,
  output logic [3:0]  emptied_o,
  output logic        m_tvalid_o,
  input  logic        m_tready_i,
  output logic [63:0] m_tdata_o,
  output logic        m_tlast_o,
  output logic [1:0]  m_tid_o
);
  logic rst_q, valid_q, ends_unit_q, ends_job_q, result_valid, result_sent;
  logic [1:0] slot_q, result_slot;
  logic [2:0] result_index;
  logic [3:0] index_q, emptied;
  logic [63:0] word_q, result_word;

  always_ff @(posedge clk_i) begin
    rst_q       <= early_rst_i;
    valid_q     <= word_valid_i;
    slot_q      <= word_slot_i;
    index_q     <= word_index_i;
    word_q      <= word_i;
    ends_unit_q <= word_ends_unit_i;
    ends_job_q  <= word_ends_job_i;
    emptied_o   <= emptied;
  end

  sha512_interleaved u_core (
    .rst_i(rst_q), .word_valid_i(valid_q), .word_slot_i(slot_q), .word_index_i(index_q), .word_i(word_q),
    .word_ends_unit_i(ends_unit_q), .word_ends_job_i(ends_job_q), .emptied_o(emptied),
    .result_valid_o(result_valid), .result_slot_o(result_slot), .result_index_i(result_index),
    .result_word_o(result_word), .result_sent_i(result_sent), .*
  );
  state_sender u_sender (
    .rst_i(rst_q), .result_valid_i(result_valid), .result_slot_i(result_slot), .result_index_o(result_index),
    .result_word_i(result_word), .result_sent_o(result_sent), .*
  );
endmodule
