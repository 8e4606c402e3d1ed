// SIMD. The block is transformed, and then all the Feistel ladders take one step a cycle.
module simd_axis #(
  parameter  int Bits     = 256,  // Or 512.
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int Word = 32, Ladders = Bits / 64, StateBits = 2 * Bits, BlockBits = 2 * Bits, SwapBytes = 1;
  localparam int Marker = 0, LeastBytes = BlockBits / 8, TrailerBits = BlockBits;
  localparam bit HoldsLast = 0;
  localparam int Values = Bits / 2, Stages = $clog2(Values);
  localparam int Steps = 2 + Stages + 36, FinalPasses = 0, FinalSteps = 2;
`include "candidate_wiring.svh"
`include "rotate_left.svh"

  localparam int Row = 32 * Ladders;
  // In these, entry 0 is on the left. The part of the transform that each step takes, in its eight:
  localparam logic [127:0] Order = 128'h46027531_73401526_12746503_60173542;
  // Four rotations for each eight steps:
  localparam logic [127:0] Rotations = 128'h0317111b_1c131607_1d090f05_040d0a19;
  // A ladder takes a word from the one whose number differs by these bits, in turn.
  localparam logic [27:0] Partners = Ladders == 4 ? 28'h1230000 : 28'h1623574;

  // A value between -128 and 128, times 185 or 233, as sums.
  function automatic logic [15:0] lifted(logic [8:0] value, logic is_late);
    logic [15:0] x;
    x      = 16'(value) - (value > 128 ? 16'd257 : 16'd0);
    lifted = x - (x << 3) + (x << 8) - (is_late ? x << 4 : x << 6);
  endfunction

  logic [9*Values-1:0] values;
  logic [Row-1:0] a_q, b_q, c_q, d_q, words_q, rotated, next_a;
  logic [6:0] fetch;
  logic [4:0] turn_q, next_turn_q;
  logic [2:0] partner_q, place_q;
  logic climbs_q, is_majority_q;

  assign trailer = TrailerBits'(bits);
  // The step whose words are being fetched. The four of feed-forward keep the last rotations.
  assign fetch = step[6:0] - 7'(Stages + 1);

  simd_transform #(.Values(Values)) u_transform (
    .clk_i, .start_i(start), .block_i(block), .last_i(last), .advance_i(busy && fetch[6]), .values_o(values)
  );

  for (genvar i = 0; i < Ladders; i++) begin : g_ladder
    logic [17:0] pairs[32], pair;
    logic [31:0] a, b, c, sum;

    // The first half of the words takes neighbours. The rest take the even values of both halves,
    // and then the odd ones.
    for (genvar j = 0; j < 32; j++) begin : g_pair
      localparam int Index = (j / 8 * 8 + 32'(Order[124-4*j+:4])) * Ladders + i;
      localparam int Low = j < 16 ? 2 * Index : j < 24 ? 2 * Index - Values : 2 * Index - 3 * Values / 2 + 1;
      assign pairs[j] = {values[9*(Low+(j < 16 ? 1 : Values / 2))+:9], values[9*Low+:9]};
    end

    assign pair = pairs[fetch[4:0]];
    assign {a, b, c} = {a_q[32*i+:32], b_q[32*i+:32], c_q[32*i+:32]};
    assign rotated[32*i+:32] = rotl(a, 32'(turn_q));
    assign sum = d_q[32*i+:32] + words_q[32*i+:32] + (is_majority_q ? a & b | (a | b) & c : a & b | ~a & c);
    assign next_a[32*i+:32] = rotl(sum, 32'(next_turn_q)) + rotated[32*((i^32'(partner_q))%Ladders)+:32];

    always_ff @(posedge clk_i) begin
      words_q[32*i+:32] <= fetch[5] ? state_q[Row*fetch[1:0]+32*i+:32] :
          {lifted(pair[17:9], fetch[4]), lifted(pair[8:0], fetch[4])};
    end
  end

  always_ff @(posedge clk_i) begin
    climbs_q      <= busy && !fetch[6];
    is_majority_q <= fetch[2];
    turn_q        <= Rotations[{~{fetch[4:3] | {2{fetch[5]}}, fetch[1:0]}, 3'b0}+:5];
    next_turn_q   <= Rotations[{~{fetch[4:3] | {2{fetch[5]}}, fetch[1:0] + 2'd1}, 3'b0}+:5];
    place_q       <= fetch[6] || place_q == 3'(Ladders - 2) ? '0 : place_q + 1'b1;
    partner_q     <= Partners[24-4*place_q+:3];
    if (start) {d_q, c_q, b_q, a_q} <= state_q ^ block;
    else if (climbs_q) {d_q, c_q, b_q, a_q} <= {c_q, b_q, rotated, next_a};
    if (last_step) state_q <= {c_q, b_q, rotated, next_a};
    else if (shift) state_q <= shifted;
  end
endmodule
