// The transport's receiver with a queue behind it, so that a padder can take its time over a word.
// It passes on a job's state, its count of bits, and its data up to the end of the message.
module candidate_queue #(
  parameter int StateWords = 8,
  parameter int BlockWords = 16
) (
  input  logic        clk_i,
  input  logic        rst_i,
  input  logic        s_tvalid_i,
  output logic        s_tready_o,
  input  logic [31:0] s_tdata_i,
  input  logic [3:0]  s_tkeep_i,
  input  logic        s_tlast_i,
  input  logic        s_tuser_i,
  input  logic        s_tid_i,
  // At most one of these four is set. The last is for the word in which a message ends.
  output logic        is_state_o,
  output logic        is_count_o,
  output logic        is_data_o,
  output logic        is_rest_o,
  input  logic        ready_i,
  output logic [31:0] word_o,        // With its first byte on the left.
  output logic [1:0]  rest_bytes_o,
  output logic        ends_job_o
);
  localparam int HeaderWords = StateWords + 2;
  localparam int IndexBits = $clog2(HeaderWords > BlockWords ? HeaderWords : BlockWords);

  logic open_q, drops_q, has_room, receives, valid, in_header, ends_unit, ends_job, is_state, head_valid;
  logic [3:0] marker, kinds;
  logic [2:0] unused;
  logic [31:0] word;
  logic [IndexBits-1:0] index;

  assign s_tready_o = receives && open_q;
  assign is_state = in_header && index < IndexBits'(StateWords);
  assign {is_state_o, is_count_o, is_data_o, is_rest_o} = head_valid ? kinds : '0;

  job_receiver #(
    .Word(32), .Bus(32), .HeaderWords(HeaderWords), .TrailerWords(0), .IndexBits(IndexBits), .Slots(1)
  ) u_receiver (
    .s_tvalid_i(s_tvalid_i && open_q), .s_tready_o(receives),
    .emptied_i(1'b1), .block_end_i(IndexBits'(BlockWords - 1)),
    .valid_o(valid), .index_o(index), .word_o(word), .in_header_o(in_header), .ends_job_o(ends_job),
    .marker_o(marker), .slot_o(unused[0]), .ends_unit_o(ends_unit), .all_data_o(unused[1]),
    .in_trailer_o(unused[2]), .*
  );
  stream_queue #(.Width(39), .Late(7)) u_queue (
    .has_room_o(has_room), .push_i(valid && !drops_q), .present_i(1'b1),
    .parts_i({
      is_state, in_header && !is_state, !in_header && marker == 0, marker != 0,
      marker[1] || marker[0], marker[2] || marker[0], ends_job, word
    }),
    .valid_o(head_valid), .part_o({kinds, rest_bytes_o, ends_job_o, word_o}), .*
  );

  always_ff @(posedge clk_i) begin
    // A beat that the receiver has been offered stays offered.
    if (!(s_tvalid_i && open_q) || receives) open_q <= has_room;
    // The receiver fills the last block with zeros, but the padder makes its own.
    if (valid) drops_q <= (drops_q || marker != 0) && !ends_unit;
    if (rst_i) {open_q, drops_q} <= '0;
  end
endmodule
