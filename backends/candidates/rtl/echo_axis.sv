// ECHO, at one big round a cycle, which is 32 rounds of AES.
module echo_axis #(
  parameter  int Bits     = 256,  // Or 512.
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int StateBits = 2 * Bits, BlockBits = 2048 - StateBits, SwapBytes = 1;
  localparam int Marker = 'h80, LeastBytes = 19, TrailerBits = 160;
  localparam bit HoldsLast = 0;
  localparam int Steps = (Bits == 256 ? 8 : 10) + 2, FinalPasses = 0, FinalSteps = 2;
`include "candidate_wiring.svh"

  function automatic logic [StateBits-1:0] folded(logic [2047:0] square);
    folded = '0;
    for (int i = 0; i < 2048; i += StateBits) folded = folded ^ square[i+:StateBits];
  endfunction

  logic [2047:0] square_q, substituted, mixed;
  logic [64:0] key_q;

  assign trailer = {64'b0, bits, 16'(Bits), 16'b0};

  for (genvar i = 0; i < 16; i++) begin : g_word
    logic [127:0] once;
    aes_round u_first (.state_i(square_q[128*i+:128]), .state_o(once));
    // The result goes to its place after the shift of rows.
    aes_round u_second (.state_i(once ^ {63'b0, key_q + 65'(i)}), .state_o(substituted[128*((i+12*(i%4))%16)+:128]));
  end

  // Each column mixes its four words' first bytes, then their second bytes, and so on.
  for (genvar i = 0; i < 64; i++) begin : g_column
    localparam int At = i / 16 * 512 + i % 16 * 8;
    circulant u_mix (
      .column_i({substituted[At+384+:8], substituted[At+256+:8], substituted[At+128+:8], substituted[At+:8]}),
      .column_o({mixed[At+384+:8], mixed[At+256+:8], mixed[At+128+:8], mixed[At+:8]})
    );
  end

  always_ff @(posedge clk_i) begin
    if (busy) square_q <= start ? {block, state_q} : mixed;
    key_q <= start ? (empty ? '0 : 65'(bits)) : key_q + 65'd16;
    if (start) state_q <= folded({block, state_q});
    else if (last_step) state_q <= state_q ^ folded(square_q);
    else if (shift) state_q <= shifted;
  end
endmodule
