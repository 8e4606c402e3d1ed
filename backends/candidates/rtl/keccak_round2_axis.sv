// Keccak of round two, whose padding names the digest's length and the rate. A block takes one cycle
// to absorb, and one for each round.
module keccak_round2_axis #(
  parameter  int Bits     = 256,  // Or 512.
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int StateBits = 1600, BlockBits = 1600 - 2 * Bits, SwapBytes = 1;
  localparam int Marker = {8'h01, 8'(BlockBits / 8), 8'(Bits / 8), 8'h01}, LeastBytes = 4, TrailerBits = 32;
  localparam bit HoldsLast = 0;
  localparam int Steps = 25, FinalPasses = 0, FinalSteps = 2;
`include "candidate_wiring.svh"

  // Each round's constant is seven outputs of a shift register.
  function automatic logic [255:0] round_constants();
    logic [7:0] register;
    register = 8'h01;
    round_constants = '0;
    for (int t = 0; t < 7 * 24; t++) begin
      round_constants[t/7*8+t%7] = register[0];
      register = {register[6:0], 1'b0} ^ (register[7] ? 8'h71 : 8'h00);
    end
  endfunction

  localparam logic [255:0] Constants = round_constants();

  // keccak_round has the first lane on the left.
  logic [1599:0] lanes, permuted_lanes, permuted;
  logic [6:0] constant_q;

  assign trailer = '0;

  for (genvar i = 0; i < 25; i++) begin : g_lane
    assign lanes[64*(24-i)+:64] = state_q[64*i+:64];
    assign permuted[64*i+:64]   = permuted_lanes[64*(24-i)+:64];
  end

  keccak_round u_round (.state_i(lanes), .constant_i(constant_q), .state_o(permuted_lanes));

  always_ff @(posedge clk_i) begin
    constant_q <= Constants[8*step[4:0]+:7];
    if (start) state_q <= state_q ^ 1600'(block);
    else if (busy) state_q <= permuted;
    else if (shift) state_q <= shifted;
  end
endmodule
