// AXI4-Stream's handshake rule: what is offered stays offered, and unchanged, until it is taken.
module axis_rules #(
  parameter int Width = 1,
  // Whether this design drives the stream. A proof takes the other side's good conduct as given.
  parameter bit Ours  = 1
) (
  input logic             clk_i,
  input logic             rst_i,
  input logic             valid_i,
  input logic             ready_i,
  input logic [Width-1:0] payload_i
);
  logic stalled_q, kept;
  logic [Width-1:0] payload_q;

  initial stalled_q = 1'b0;
  assign kept = rst_i || !stalled_q || valid_i && payload_i == payload_q;

  always @(posedge clk_i) begin
    // With `if`, the unknown values from before the first reset count as no stall.
    if (!rst_i && valid_i && !ready_i) stalled_q <= 1'b1;
    else stalled_q <= 1'b0;
    payload_q <= payload_i;
    offer_is_kept : assert (!Ours || kept);
    their_offer_is_kept : assume (Ours || kept);
  end
endmodule
