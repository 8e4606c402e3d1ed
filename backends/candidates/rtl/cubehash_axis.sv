// CubeHash, at a round a cycle. One circuit serves every size.
module cubehash_axis #(
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int Word = 32, StateBits = 1024, BlockBits = 256, SwapBytes = 1;
  localparam int Marker = 'h80, LeastBytes = 1, TrailerBits = 32;
  localparam bit HoldsLast = 0;
  localparam int Steps = 17, FinalPasses = 1, FinalSteps = 161;
`include "candidate_wiring.svh"
`include "rotate_left.svh"

  // A word's index is a corner of a cube, so each swap flips one bit of it.
  function automatic logic [1023:0] half_round(logic [1023:0] x, int rotation, int low_swap, int high_swap);
    logic [31:0] sum;
    for (int i = 0; i < 16; i++) begin
      sum = x[32*i+:32] + x[512+32*i+:32];
      half_round[32*i+:32] = rotl(x[32*(i^low_swap)+:32], rotation) ^ sum;
      half_round[512+32*(i^high_swap)+:32] = sum;
    end
  endfunction

  assign trailer = '0;

  always_ff @(posedge clk_i) begin
    if (first_step) state_q <= state_q ^ (start ? 1024'(block) : 1024'b1 << 32 * 31);
    else if (busy) state_q <= half_round(half_round(state_q, 7, 8, 2), 11, 4, 1);
    else if (shift) state_q <= shifted;
  end
endmodule
