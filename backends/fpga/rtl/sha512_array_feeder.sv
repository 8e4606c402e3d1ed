// Narrows the array's beats to words, and pads them, for up to four cores. A core takes a block in
// 84 cycles and a feeder gives one in 18, so only 64 wires need to cross the chip to those four.
(* keep_hierarchy *)
module sha512_array_feeder #(
  parameter int Bus = 128
) (
  input  logic             clk_i,
  input  logic             early_rst_i,  // It takes effect a cycle late.
  // Three more beats may come once this is low.
  output logic             has_room_o,
  input  logic             valid_i,
  input  logic [Bus-1:0]   data_i,
  input  logic [Bus/8-1:0] keep_i,
  input  logic             last_i,
  input  logic             user_i,
  // The core, and then its slot.
  input  logic [3:0]       slot_i,
  input  logic [15:0]      emptied_i,
  output logic [3:0]       word_valid_o,  // For each core.
  output logic [1:0]       word_slot_o,
  output logic [3:0]       word_index_o,
  output logic [63:0]      word_o,
  output logic             word_ends_unit_o,
  output logic             word_ends_job_o
);
  localparam int Parts = Bus / 64;
  localparam int Width = 64 + 8 + 2 + 4;

  logic rst_q, push_q, s_tvalid, s_tready, s_tlast, s_tuser, word_valid;
  logic [Parts-1:0] present_q;
  logic [Parts*Width-1:0] parts_q;
  logic [63:0] s_tdata;
  logic [7:0] s_tkeep;
  logic [3:0] s_tid, word_slot;

  // A beat's words that hold no byte are dropped, but for the one that ends an empty message.
  always_ff @(posedge clk_i) begin : split
    logic [Bus/8:0] keep;
    keep = {1'b0, keep_i};
    rst_q  <= early_rst_i;
    push_q <= valid_i;
    for (int i = 0; i < Parts; i++) begin
      present_q[i] <= i == 0 || keep[8*i];
      parts_q[i*Width+:Width] <= {slot_i, user_i, last_i && !keep[8*i+8], keep[8*i+:8], data_i[64*i+:64]};
    end
  end

  stream_queue #(.Width(Width), .Parts(Parts), .Late(3)) u_queue (
    .rst_i(rst_q), .push_i(push_q), .present_i(present_q), .parts_i(parts_q),
    .valid_o(s_tvalid), .ready_i(s_tready), .part_o({s_tid, s_tuser, s_tlast, s_tkeep, s_tdata}), .*
  );
  sha_framer #(.Slots(16)) u_framer (
    .rst_i(rst_q), .s_tvalid_i(s_tvalid), .s_tready_o(s_tready), .s_tdata_i(s_tdata), .s_tkeep_i(s_tkeep),
    .s_tlast_i(s_tlast), .s_tuser_i(s_tuser), .s_tid_i(s_tid),
    .word_valid_o(word_valid), .word_slot_o(word_slot), .*
  );

  assign word_valid_o = 4'(word_valid) << word_slot[3:2];
  assign word_slot_o = word_slot[1:0];
endmodule
