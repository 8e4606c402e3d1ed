// Fugue. A word takes one cycle to enter. Each mix then takes three: one to turn the ring, one for
// the S-boxes, and one for the linear map.
module fugue_axis #(
  parameter  int Bits     = 256,  // Or 512.
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int Mixes = Bits / 128, Columns = Bits == 256 ? 30 : 36, BlankMixes = Bits == 256 ? 10 : 32;
  localparam int StateBits = 32 * Columns, BlockBits = 32, SwapBytes = 4;
  localparam int Marker = 0, LeastBytes = 8, TrailerBits = 64;
  localparam bit HoldsLast = 0;
  localparam int Steps = 1 + 3 * Mixes, FinalPasses = 1, FinalSteps = 3 * (BlankMixes + 13 * Mixes) + 1;
`include "candidate_wiring.svh"
`include "aes_field.svh"

  localparam int Part = Columns / Mixes;
  localparam logic [15:0] Row = 16'h1471;

  function automatic logic [StateBits-1:0] added(logic [StateBits-1:0] ring, int to, int from);
    added = ring;
    added[32*to+:32] = ring[32*to+:32] ^ ring[32*from+:32];
  endfunction

  function automatic logic [StateBits-1:0] turned(logic [StateBits-1:0] ring, int columns);
    turned = ring << 32 * columns | ring >> StateBits - 32 * columns;
  endfunction

  logic [StateBits-1:0] entered, column_mixed, spread;
  logic [127:0] bytes, substituted_q, mixed, super_mixed;
  logic [2:0] phase_q;
  logic [1:0] turn_q;
  logic closes_q;

  assign trailer = {bits[31:0], bits[63:32]};

  always_comb begin
    entered = added(state_q, 6 * Mixes - 2, 0);
    entered[31:0] = block;
    entered = added(entered, 8, 0);
    for (int i = 0; i < Mixes - 1; i++) entered = added(entered, 1 + 3 * i, Columns - 3 * (Mixes - i));

    column_mixed = turned(state_q, 3);
    for (int i = 0; i < 3; i++) column_mixed = added(added(column_mixed, i, 4 + i), Columns / 2 + i, 4 + i);

    // The closing rounds add column 0 to each part of the ring.
    spread = added(state_q, 4, 0);
    for (int i = 1; i < Mixes; i++) begin
      spread = turn_q >= 2'(i) ? added(spread, i * Part + 1, 0) : added(spread, i * Part, 0);
    end
  end

  // In `bytes`, `substituted_q` and `mixed`, a column's first row is on the right.
  for (genvar column = 0; column < 4; column++) begin : g_column
    circulant #(.Row(32'(Row))) u_mix (.column_i(substituted_q[32*column+:32]), .column_o(mixed[32*column+:32]));
    for (genvar row = 0; row < 4; row++) begin : g_row
      logic [7:0] off_diagonal;
      aes_sbox u_sbox (.byte_i(state_q[32*column+24-8*row+:8]), .byte_o(bytes[32*column+8*row+:8]));
      assign off_diagonal = substituted_q[(row+1)%4*32+8*row+:8] ^ substituted_q[(row+2)%4*32+8*row+:8] ^
          substituted_q[(row+3)%4*32+8*row+:8];
      assign super_mixed[32*column+24-8*row+:8] =
          mixed[(column+row)%4*32+8*row+:8] ^ times(Row[12-(4-column)%4*4+:3], off_diagonal);
    end
  end

  always_ff @(posedge clk_i) begin
    substituted_q <= bytes;
    if (!busy || last_step) phase_q <= {2'b0, last_step && last && pass == 0};
    else phase_q <= {phase_q[1:0], start || phase_q[2]};
    closes_q <= pass != 0 && step >= 8'(3 * BlankMixes - 1) && !last_step;
    if (!closes_q) turn_q <= '0;
    else if (phase_q[0]) turn_q <= (turn_q + 1'b1) & 2'(Mixes - 1);

    if (start) state_q <= entered;
    else if (phase_q[0] && !closes_q) state_q <= column_mixed;
    else if (phase_q[0]) state_q <= last_step ? spread : turn_q == 2'(Mixes - 1) ? turned(spread, Part - 1) : turned(spread, Part);
    else if (phase_q[2]) state_q[127:0] <= super_mixed;
    else if (shift) state_q <= shifted;
  end
endmodule
