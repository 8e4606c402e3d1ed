// Joins two streams into one, a whole packet at a time and by turns. Every output, and so READY
// too, depends only on registers. Synthesized apart, so that it keeps a reset register of its own.
(* keep_hierarchy *)
module packet_merger #(
  // A beat's top bit says that it ends its packet.
  parameter int Width = 64
) (
  input  logic               clk_i,
  input  logic               early_rst_i,  // It takes effect a cycle late.
  input  logic [1:0]         valid_i,
  output logic [1:0]         ready_o,
  input  logic [2*Width-1:0] beats_i,
  output logic               valid_o,
  input  logic               ready_i,
  output logic [Width-1:0]   beat_o
);
  logic rst_q, turn_q, in_packet_q, has_room, push, in_packet;
  logic [Width-1:0] beat;

  assign ready_o = {has_room && turn_q, has_room && !turn_q};
  assign push = has_room && valid_i[turn_q];
  assign beat = turn_q ? beats_i[Width+:Width] : beats_i[0+:Width];
  assign in_packet = push ? !beat[Width-1] : in_packet_q;

  stream_queue #(.Width(Width)) u_queue (
    .rst_i(rst_q), .has_room_o(has_room), .push_i(push), .present_i(1'b1), .parts_i(beat), .part_o(beat_o), .*
  );

  always_ff @(posedge clk_i) begin
    rst_q       <= early_rst_i;
    in_packet_q <= in_packet;
    if (!in_packet && valid_i[!turn_q]) turn_q <= !turn_q;
    if (rst_q) {turn_q, in_packet_q} <= '0;
  end
endmodule
