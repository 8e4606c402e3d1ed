// Groestl of round two. P and Q work side by side, at a round a cycle.
module groestl_axis #(
  parameter  int Bits     = 256,  // Or 512.
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int Columns = Bits / 32, StateBits = 2 * Bits, BlockBits = 2 * Bits, SwapBytes = 1;
  localparam int Marker = 'h80, LeastBytes = 9, TrailerBits = 64;
  localparam bit HoldsLast = 0;
  localparam int Steps = (Bits == 256 ? 10 : 14) + 2, FinalPasses = 1, FinalSteps = Steps;
`include "candidate_wiring.svh"

  // P is on the right. Each holds the input of its S-boxes, with the round's constant already added.
  logic [2*StateBits-1:0] pair_q, mixed, constants;
  logic [63:0] blocks_q;
  logic [7:0] round;

  byte_swap #(.Bits(64), .Bytes(8)) u_count (.words_i(blocks_q), .words_o(trailer));

  assign round = step < 8'(Steps - 2) ? step : '0;
  assign constants = {StateBits'({step < 8'(Steps - 2) ? ~step : 8'b0, 56'b0}), StateBits'(round)};

  for (genvar i = 0; i < 2 * Columns; i++) begin : g_column
    logic [63:0] bytes;
    for (genvar row = 0; row < 8; row++) begin : g_row
      localparam int From = i / Columns * Columns + (i + (row == 7 && Columns == 16 ? 11 : row)) % Columns;
      aes_sbox u_sbox (.byte_i(pair_q[64*From+8*row+:8]), .byte_o(bytes[8*row+:8]));
    end
    circulant #(.Bytes(8), .Row(32'h22345357)) u_mix (.column_i(bytes), .column_o(mixed[64*i+:64]));
  end

  // The final pass permutes the state alone, and leaves Q out.
  always_ff @(posedge clk_i) begin
    blocks_q <= (bits >> $clog2(BlockBits)) + (spills ? 64'd2 : 64'd1);
    if (busy) pair_q <= constants ^ (first_step ? {block, start ? state_q ^ block : state_q} : mixed);
    if (last_step) state_q <= state_q ^ pair_q[0+:StateBits] ^ (pass[0] ? '0 : pair_q[StateBits+:StateBits]);
    else if (shift) state_q <= shifted;
  end
endmodule
