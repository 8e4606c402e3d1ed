// SIMD's transform of a block, at one stage a cycle. Every stage has the same wiring.
module simd_transform #(
  parameter int Values = 128
) (
  input  logic                clk_i,
  input  logic                start_i,
  input  logic [4*Values-1:0] block_i,
  input  logic                last_i,
  input  logic                advance_i,
  output logic [9*Values-1:0] values_o
);
  localparam int Stages = $clog2(Values);

  // The factors of one butterfly in each stage. 41 has order 256, and 139 is its square.
  function automatic logic [63:0] factors(int butterfly);
    int power, square;
    factors = '0;
    power   = 1;
    for (int stage = Stages - 1; stage >= 0; stage--) begin
      square = Values == 256 ? 41 : 139;
      for (int i = 0; i < stage; i++) square = square * square % 257;
      if (butterfly[stage]) power = power * square % 257;
      factors[8*stage+:8] = power[7:0];
    end
  endfunction

  function automatic int reversed(int index);
    reversed = 0;
    for (int i = 0; i < Stages; i++) reversed[i] = index[Stages-1-i];
  endfunction

  logic [9*Values-1:0] values_q, first, next;
  logic [2:0] stage_q;

  for (genvar i = 0; i < Values / 2; i++) begin : g_butterfly
    localparam logic [63:0] Factors = factors(i);
    localparam int Even = reversed(2 * i), Odd = reversed(2 * i + 1);
    // The bytes are the low half of a polynomial, whose top term is 1. A last block has one more.
    assign first[9*i+:9] = 9'(block_i[8*i+:8]);
    assign first[9*(Values/2+i)+:9] = 9'(i == Values / 2 - 1 || i == Values / 2 - 3 && last_i);
    simd_butterfly u_butterfly (
      .x_i(values_q[9*i+:9]), .y_i(values_q[9*(Values/2+i)+:9]), .factor_i(Factors[8*stage_q+:8]),
      .sum_o(next[18*i+:9]), .product_o(next[18*i+9+:9])
    );
    assign {values_o[9*Odd+:9], values_o[9*Even+:9]} = values_q[18*i+:18];
  end

  always_ff @(posedge clk_i) begin
    if (start_i) {stage_q, values_q} <= {3'b0, first};
    else if (advance_i) {stage_q, values_q} <= {stage_q + 1'b1, next};
  end
endmodule
