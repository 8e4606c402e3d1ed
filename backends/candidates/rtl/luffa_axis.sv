// Luffa. A block takes one cycle to enter the pipes, which then take their eight steps side by side.
module luffa_axis #(
  parameter  int Bits     = 256,  // Or 512.
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int Word = 32, Pipes = 1 + Bits / 128, StateBits = 256 * Pipes, BlockBits = 256, SwapBytes = 4;
  localparam int Marker = 'h80, LeastBytes = 1, TrailerBits = 32;
  localparam bit HoldsLast = 0;
  // A blank round has one more step, to take its part of the digest.
  localparam int Steps = 9, FinalPasses = Bits / 256, FinalSteps = 10;
`include "candidate_wiring.svh"
`include "rotate_left.svh"

  // Where each pipe's generator of constants starts. The first pipe's is on the right.
  localparam logic [319:0] Seeds =
      320'h9a025047cff2a940_bb62f36492e93c29_7e106ce938979cb0_5b6f0876f16f8594_181cca53380cde06;

  function automatic logic [511:0] constants(logic [63:0] generator);
    for (int i = 0; i < 16; i++) begin
      generator = generator << 1 ^ (generator[63] ? 64'hc4d6496c55c61c8d : '0);
      generator = {generator[31:0], generator[63:32]};
      constants[32*i+:32] = generator[31:0];
    end
  endfunction

  // A pipe is a polynomial whose coefficients are words, modulo x^8 + x^4 + x^3 + x + 1.
  function automatic logic [255:0] doubled(logic [255:0] x);
    doubled = {x[223:0], 32'b0} ^ {96'b0, x[255:224], x[255:224], 32'b0, x[255:224], x[255:224]};
  endfunction

  function automatic logic [StateBits-1:0] with_neighbours(logic [StateBits-1:0] pipes, int distance);
    for (int i = 0; i < Pipes; i++) begin
      with_neighbours[256*i+:256] = doubled(pipes[256*i+:256]) ^ pipes[(i+distance)%Pipes*256+:256];
    end
  endfunction

  logic [StateBits-1:0] entered, stepped;
  logic [255:0] sum, first_part_q;
  logic [511:0] digest;

  assign trailer = '0;
  assign digest = {sum, Bits == 256 ? sum : first_part_q};

  always_comb begin : enter
    logic [255:0] message;
    sum = '0;
    for (int i = 0; i < Pipes; i++) sum = sum ^ state_q[256*i+:256];
    entered = state_q ^ {Pipes{doubled(sum)}};
    if (Pipes == 5) entered = with_neighbours(with_neighbours(entered, 1), 4);
    message = start ? block : '0;
    for (int i = 0; i < Pipes; i++) begin
      entered[256*i+:256] = entered[256*i+:256] ^ message;
      for (int j = 4; j < 8; j++) entered[256*i+32*j+:32] = rotl(entered[256*i+32*j+:32], i);
      message = doubled(message);
    end
  end

  for (genvar i = 0; i < Pipes; i++) begin : g_pipe
    localparam logic [511:0] Constants = constants(Seeds[64*i+:64]);
    localparam logic [63:0] Sbox = 64'hde015a76b39cf824;
    logic [255:0] x;
    logic [63:0] constant_q;

    column_sboxes #(.Table(Sbox)) u_low (.words_i(state_q[256*i+:128]), .words_o(x[127:0]));
    column_sboxes #(.Table(Sbox)) u_high (
      .words_i({state_q[256*i+128+:32], state_q[256*i+160+:96]}), .words_o({x[128+:32], x[160+:96]})
    );
    always_ff @(posedge clk_i) constant_q <= Constants[64*step[2:0]+:64];

    for (genvar j = 0; j < 4; j++) begin : g_mix
      logic [31:0] a, b, c;
      assign a = x[32*j+:32] ^ x[128+32*j+:32];
      assign b = rotl(x[32*j+:32], 2) ^ a;
      assign c = rotl(a, 14) ^ b;
      assign {stepped[256*i+128+32*j+:32], stepped[256*i+32*j+:32]} =
          {rotl(c, 1), rotl(b, 10) ^ c} ^ (j == 0 ? constant_q : '0);
    end
  end

  logic unused_digest;
  assign unused_digest = ^digest;

  always_ff @(posedge clk_i) begin
    if (last_step) first_part_q <= sum;
    if (first_step) state_q <= entered;
    else if (last_step && pass == 2'(FinalPasses)) state_q[Bits-1:0] <= digest[Bits-1:0];
    else if (busy && !(last_step && pass != 0)) state_q <= stepped;
    else if (shift) state_q <= shifted;
  end
endmodule
