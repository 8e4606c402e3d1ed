// Skein-512 of round two, at a subkey and four rounds a cycle. One circuit serves every size.
module skein_axis #(
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int Word = 64, StateBits = 512, BlockBits = 512, SwapBytes = 1;
  localparam int Marker = 0, LeastBytes = 1, TrailerBits = 32;
  localparam bit HoldsLast = 1;
  localparam int Steps = 20, FinalPasses = 1, FinalSteps = 20;
`include "candidate_wiring.svh"
`include "rotate_left.svh"

  // In these, entry 0 is on the left. Four rotations for each of eight rounds, a byte each:
  localparam logic [255:0] Rotations = 256'h2e241325_211b0e2a_11312427_2c093638_271e2218_0d320a11_191d272b_08233816;
  // The word that each takes after a round:
  localparam logic [31:0] Permutation = 32'h21476503;

  // The state is the key, and turns by a word for each subkey, as the tweak does.
  logic [511:0] x_q, message_q, keyed, mixed;
  logic [191:0] tweak_q;
  logic [63:0] ninth_key_q, parity, position, flags;
  logic [4:0] subkey_q;

  assign trailer = '0;
  // The final pass is the output's: a block of zeros, which counts as eight bytes.
  assign position = start ? bits >> 3 : 64'd8;
  assign flags = {start ? {last, bits <= 512, 6'd48} : 8'hff, 56'b0};

  always_comb begin
    parity = {32{2'b01}};
    for (int i = 0; i < 8; i++) parity = parity ^ state_q[64*i+:64];
  end

  for (genvar i = 0; i < 8; i++) begin : g_word
    assign keyed[64*i+:64] = x_q[64*i+:64] + state_q[64*i+:64] +
        (i == 5 ? tweak_q[63:0] : i == 6 ? tweak_q[127:64] : i == 7 ? 64'(subkey_q) : '0);
  end

  always_comb begin : four_rounds
    logic [511:0] x;
    mixed = keyed;
    for (int round = 0; round < 4; round++) begin
      for (int i = 0; i < 4; i++) begin
        x[128*i+:64] = mixed[128*i+:64] + mixed[128*i+64+:64];
        x[128*i+64+:64] = x[128*i+:64] ^ (subkey_q[0] ?
            rotl(mixed[128*i+64+:64], 32'(Rotations[120-32*round-8*i+:8])) :
            rotl(mixed[128*i+64+:64], 32'(Rotations[248-32*round-8*i+:8])));
      end
      for (int i = 0; i < 8; i++) mixed[64*i+:64] = x[64*Permutation[28-4*i+:3]+:64];
    end
  end

  always_ff @(posedge clk_i) begin
    subkey_q <= step[4:0];
    if (first_step) begin
      {x_q, message_q} <= start ? {block, block} : '0;
      tweak_q          <= {position ^ flags, flags, position};
      ninth_key_q      <= parity;
    end else if (busy) begin
      x_q         <= mixed;
      tweak_q     <= {tweak_q[63:0], tweak_q[191:64]};
      ninth_key_q <= state_q[63:0];
      state_q     <= last_step ? keyed ^ message_q : {ninth_key_q, state_q[511:64]};
    end else if (shift) begin
      state_q <= shifted;
    end
  end
endmodule
