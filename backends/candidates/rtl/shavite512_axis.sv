// SHAvite-3 for 512 bits. A round takes four cycles for its two chains of AES rounds, and a fifth to
// turn the branches and to make the next eight keys.
module shavite512_axis #(
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int StateBits = 512, BlockBits = 1024, SwapBytes = 1;
  localparam int Marker = 'h80, LeastBytes = 19, TrailerBits = 160;
  localparam bit HoldsLast = 0;
  localparam int Steps = 72, FinalPasses = 0, FinalSteps = 2;
`include "candidate_wiring.svh"

  logic [1023:0] keys_q, used_keys, next_keys;
  logic [511:0] branches_q;
  logic [255:0] x_q, x;
  logic [127:0] newest_q;
  logic [31:0] low_q, high_q;
  logic [4:0] phase_q;
  logic [3:0] round_q;

  assign trailer = {16'd512, 64'b0, bits, 16'b0};

  // Each chain's four keys go round once. Every other round, they go through AES on the way.
  for (genvar i = 0; i < 2; i++) begin : g_chain
    logic [127:0] key, key_round;
    assign key = keys_q[512*i+:128];
    assign used_keys[512*i+:512] = {round_q[0] ? key : key_round, keys_q[512*i+128+:384]};
    aes_round u_keys (.state_i({key[31:0], key[127:32]}), .state_o(key_round));
    aes_round u_cipher (
      .state_i(key ^ (phase_q[0] ? branches_q[256*i+128+:128] : x_q[128*i+:128])), .state_o(x[128*i+:128])
    );
  end

  always_comb begin : expand
    logic [1279:0] words;
    logic [127:0] key;
    // Each word gets the one seven places before it.
    words = {keys_q, keys_q[1023:768]};
    for (int i = 0; i < 32; i++) words[256+32*i+:32] = words[256+32*i+:32] ^ words[32+32*i+:32];
    // Or each key gets the one before it, and four of them get the counter.
    key = newest_q;
    for (int i = 0; i < 8; i++) begin
      key = key ^ keys_q[128*i+:128];
      if (i == 0 && round_q == 0) key = key ^ {~32'b0, 32'b0, high_q, low_q};
      if (i == 1 && round_q == 4) key = key ^ {~low_q, high_q, 64'b0};
      if (i == 7 && round_q == 8) key = key ^ {~high_q, low_q, 64'b0};
      if (i == 6 && round_q == 12) key = key ^ {~32'b0, 32'b0, low_q, high_q};
      next_keys[128*i+:128] = round_q[0] ? words[256+128*i+:128] : key;
    end
  end

  always_ff @(posedge clk_i) begin
    x_q     <= x;
    phase_q <= start ? 5'b1 : {phase_q[3:0], phase_q[4]};
    if (phase_q[0]) newest_q <= keys_q[1023:896];
    if (start) begin
      {high_q, low_q} <= empty ? '0 : bits;
      branches_q      <= state_q;
      keys_q          <= block;
      round_q         <= '0;
    end else if (phase_q[4]) begin
      branches_q <= {branches_q[383:256] ^ x_q[255:128], branches_q[255:128], branches_q[127:0] ^ x_q[127:0], branches_q[511:384]};
      keys_q     <= next_keys;
      round_q    <= round_q + 1'b1;
    end else begin
      keys_q <= used_keys;
    end
    if (last_step) state_q <= state_q ^ branches_q;
    else if (shift) state_q <= shifted;
  end
endmodule
