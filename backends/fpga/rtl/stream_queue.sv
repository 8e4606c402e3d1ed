// A queue of 16 entries in LUT RAM. An entry comes in whole, and its parts leave one at a time.
module stream_queue #(
  parameter int Width = 64,
  parameter int Parts = 1,  // A power of two.
  // The entries that may still come once `has_room_o` is low.
  parameter int Late  = 0
) (
  input  logic                   clk_i,
  input  logic                   rst_i,
  output logic                   has_room_o,
  input  logic                   push_i,
  // The first part is on the right. One that is not present never leaves.
  input  logic [Parts-1:0]       present_i,
  input  logic [Parts*Width-1:0] parts_i,
  output logic                   valid_o,
  input  logic                   ready_i,
  output logic [Width-1:0]       part_o
);
  localparam int PartBits = $clog2(Parts);
  localparam int Bits = 4 + PartBits;

  logic [3:0] write_q;
  logic [Bits-1:0] read_q;
  // The parts that are held, less one, so that its top bit says that there are none.
  logic signed [Bits:0] held_q;
  logic [Width:0] oldest[Parts];
  logic moves, pops;

  for (genvar i = 0; i < Parts; i++) begin : g_part
    (* ram_style = "distributed" *) logic [Width:0] entries[16];
    always_ff @(posedge clk_i) if (push_i) entries[write_q] <= {present_i[i], parts_i[i*Width+:Width]};
    assign oldest[i] = entries[read_q[Bits-1-:4]];
  end

  assign moves = !valid_o || ready_i;
  assign pops = moves && !held_q[Bits];

  always_ff @(posedge clk_i) begin : advance
    logic [Width:0] part;
    part = oldest[32'(read_q)%Parts];
    if (moves) {valid_o, part_o} <= {pops && part[Width], part[Width-1:0]};
    if (push_i) write_q <= write_q + 1'b1;
    if (pops) read_q <= read_q + 1'b1;
    held_q     <= held_q + (Bits + 1)'(push_i ? (pops ? Parts - 1 : Parts) : pops ? -1 : 0);
    has_room_o <= held_q < $signed((Bits + 1)'((14 - Late) * Parts));
    if (rst_i) begin
      valid_o <= 1'b0;
      write_q <= '0;
      read_q  <= '0;
      held_q  <= '1;
    end
  end

`ifndef SYNTHESIS
  always @(posedge clk_i) begin
    if (!rst_i && push_i) nothing_is_overwritten : assert (held_q < $signed((Bits + 1)'(15 * Parts)));
  end
`endif
endmodule
