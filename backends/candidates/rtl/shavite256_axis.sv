// SHAvite-3 for 256 bits. One AES round a cycle serves the cipher, and another makes the key for four
// cycles later.
module shavite256_axis #(
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int StateBits = 256, BlockBits = 512, SwapBytes = 1;
  localparam int Marker = 'h80, LeastBytes = 11, TrailerBits = 96;
  localparam bit HoldsLast = 0;
  localparam int Steps = 38, FinalPasses = 0, FinalSteps = 2;
`include "candidate_wiring.svh"

  logic [511:0] keys_q;
  logic [127:0] left_q, right_q, x_q, x, key_round, counter_key, linear;
  logic [31:0] low_q, high_q;
  logic [2:0] phase_q;
  logic is_linear_q;

  assign trailer = {16'd256, bits, 16'b0};

  aes_round u_cipher (.state_i(x_q), .state_o(x));
  aes_round u_keys (.state_i({keys_q[31:0], keys_q[127:32]}), .state_o(key_round));

  // Each word gets the one three places before it, which for the last is of this key.
  assign linear = keys_q[127:0] ^ {keys_q[31:0] ^ keys_q[416+:32], keys_q[511:416]};

  // Step n makes key n + 3.
  always_comb begin
    case (step)
      1: counter_key = {64'b0, ~high_q, low_q};
      11: counter_key = {32'b0, ~low_q, high_q, 32'b0};
      18: counter_key = {~low_q, high_q, 64'b0};
      28: counter_key = {~high_q, 64'b0, low_q};
      default: counter_key = '0;
    endcase
  end

  // `x_q` already has its key added.
  always_ff @(posedge clk_i) begin
    is_linear_q <= step[2];
    if (start) begin
      {high_q, low_q}   <= empty ? '0 : bits;
      {right_q, left_q} <= state_q;
      x_q               <= state_q[255:128] ^ block[127:0];
      keys_q            <= block;
      phase_q           <= 3'b001;
    end else begin
      if (phase_q[2]) {right_q, left_q} <= {left_q ^ x, right_q};
      x_q     <= x ^ keys_q[255:128] ^ (phase_q[2] ? left_q : '0);
      keys_q  <= {is_linear_q ? linear : key_round ^ keys_q[511:384] ^ counter_key, keys_q[511:128]};
      phase_q <= {phase_q[1:0], phase_q[2]};
    end
    if (last_step) state_q <= state_q ^ {right_q, left_q};
    else if (shift) state_q <= shifted;
  end
endmodule
