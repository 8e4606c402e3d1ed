// Shifts a job's state into a core and its result out, a word at a time. The shift moves a whole
// state, so it comes from a register, and a queue takes up the stalls of the output.
module state_shifter #(
  parameter int StateWords = 8
) (
  input  logic                     clk_i,
  input  logic                     rst_i,
  // From candidate_queue.
  input  logic                     is_state_i,
  input  logic                     is_count_i,
  output logic                     ready_o,
  input  logic [31:0]              word_i,
  // To and from the core. The state's first byte is on the right.
  input  logic [32*StateWords-1:0] state_i,
  output logic [32*StateWords-1:0] shifted_o,
  output logic                     shift_o,
  input  logic                     ended_job_i,
  output logic                     m_tvalid_o,
  input  logic                     m_tready_i,
  output logic [31:0]              m_tdata_o,
  output logic                     m_tlast_o,
  output logic                     m_tid_o
);
  localparam int Bits = $clog2(StateWords);

  logic unloads_q, pushes_q, has_room, result_valid, sent;
  logic [Bits-1:0] count_q, unused_index;
  logic [31:0] word_q, result_word;

  assign shifted_o = {word_q[7:0], word_q[15:8], word_q[23:16], word_q[31:24], state_i[32*StateWords-1:32]};

  stream_queue #(.Width(32), .Late(3)) u_queue (
    .has_room_o(has_room), .push_i(pushes_q), .present_i(1'b1),
    .parts_i({state_i[7:0], state_i[15:8], state_i[23:16], state_i[31:24]}),
    .valid_o(result_valid), .ready_i(!m_tvalid_o || m_tready_i), .part_o(result_word), .*
  );
  state_sender #(.Word(32), .Bus(32), .StateWords(StateWords), .SlotBits(1)) u_sender (
    .result_valid_i(result_valid), .result_slot_i(1'b0), .result_index_o(unused_index),
    .result_word_i(result_word), .result_sent_o(sent), .*
  );

  // The next job's state waits until this one's has left.
  always_ff @(posedge clk_i) begin
    word_q   <= word_i;
    shift_o  <= ready_o && is_state_i || unloads_q && has_room;
    pushes_q <= unloads_q && has_room;
    if (is_count_i) ready_o <= 1'b0;
    if (!unloads_q) {unloads_q, count_q} <= {ended_job_i, Bits'(0)};
    else if (has_room) {unloads_q, count_q} <= {count_q != Bits'(StateWords - 1), count_q + 1'b1};
    if (sent || rst_i) ready_o <= 1'b1;
    if (rst_i) {unloads_q, pushes_q} <= '0;
  end
endmodule
