// Shabal as shift registers: a cycle to add the block, 48 for the permutation, and one for the sums
// that end it. One circuit serves every size.
module shabal_axis #(
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int Word = 32, StateBits = 1408, BlockBits = 512, SwapBytes = 1;
  localparam int Marker = 'h80, LeastBytes = 1, TrailerBits = 32;
  localparam bit HoldsLast = 0;
  // The last block is taken four times.
  localparam int Steps = 50, FinalPasses = 3, FinalSteps = 50;
`include "candidate_wiring.svh"
`include "rotate_left.svh"

  logic [383:0] a, summed_a;
  logic [511:0] b, c, message_q, message, summed_b, reduced_c;
  logic [63:0] number_q, number;
  logic [31:0] fed_back, multiplied, new_a;

  assign trailer = '0;
  assign {c, b, a} = state_q;
  assign message = start ? block : message_q;
  assign number = start ? (bits >> 9) + 64'(last) : number_q;

  assign fed_back = rotl(a[32*11+:32], 15);
  assign multiplied = a[31:0] ^ c[32*8+:32] ^ fed_back + (fed_back << 2);
  assign new_a = multiplied + (multiplied << 1) ^ b[32*13+:32] ^ b[32*9+:32] & ~b[32*6+:32] ^ message_q[31:0];

  for (genvar i = 0; i < 16; i++) begin : g_word
    assign summed_b[32*i+:32]  = rotl(b[32*i+:32] + message[32*i+:32], 17);
    assign reduced_c[32*i+:32] = c[32*i+:32] - message_q[32*i+:32];
  end
  for (genvar i = 0; i < 12; i++) begin : g_sum
    assign summed_a[32*i+:32] = a[32*i+:32] + c[32*(i+3)+:32] + c[(i+15)%16*32+:32] + c[(i+11)%16*32+:32];
  end

  always_ff @(posedge clk_i) begin
    number_q <= number;
    if (first_step) begin
      message_q      <= message;
      state_q[895:0] <= {summed_b, a ^ 384'(number)};
    end else if (last_step) begin
      state_q <= {b, reduced_c, summed_a};
    end else if (busy) begin
      message_q <= {message_q[31:0], message_q[511:32]};
      state_q   <= {c[479:0], c[511:480], ~rotl(b[31:0], 1) ^ new_a, b[511:32], new_a, a[383:32]};
    end else if (shift) begin
      state_q <= shifted;
    end
  end
endmodule
