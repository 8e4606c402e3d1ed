// One butterfly of SIMD's transform, on numbers from 0 to 256 and modulo 257. Synthesized apart, so
// that it is mapped once for all its uses.
(* keep_hierarchy *)
module simd_butterfly (
  input  logic [8:0] x_i,
  input  logic [8:0] y_i,
  input  logic [7:0] factor_i,
  output logic [8:0] sum_o,
  output logic [8:0] product_o  // Of the factor and the difference.
);
  // For a number from -257 to 256.
  function automatic logic [8:0] reduced(logic [9:0] value);
    reduced = value[8:0] + (value[9] ? 9'd257 : 9'd0);
  endfunction

  logic [15:0] difference, product;

  assign sum_o = reduced(10'(x_i) + 10'(y_i) - 10'd257);
  assign difference = 16'(reduced(10'(x_i) - 10'(y_i)));
  // 256 is -1.
  assign product_o = reduced(10'(product[7:0]) - 10'(product[15:8]));

  // As sums, because the comparison allows no multiplier blocks.
  always_comb begin
    product = '0;
    for (int i = 0; i < 8; i++) product = product + ({16{factor_i[i]}} & difference << i);
  end
endmodule
