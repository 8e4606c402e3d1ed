// The adder cells again, with one output of each written as arithmetic. A solver cannot finish two
// different trees of gates, but it can cancel terms. `cells_agree` proves each equal to the real
// cell, which prove.py renames to real_NAME.

module carry_save_adder #(parameter int Word = 64) (
  input  logic [Word-1:0] x_i, y_i, z_i,
  output logic [Word-1:0] sum_o, carry_o
);
  real_carry_save_adder #(Word) u_real (.x_i, .y_i, .z_i, .sum_o(), .carry_o);
  assign sum_o = x_i + y_i + z_i - carry_o;
endmodule

module parallel_counter #(parameter int Word = 64) (
  input  logic [5*Word-1:0] operands_i,
  output logic [Word-1:0]   ones_o, twos_o, fours_o
);
  logic [Word-1:0] v, w, x, y, z, odd, first, second;
  assign {v, w, x, y, z} = operands_i;
  carry_save_adder #(Word) u_first (v, w, x, odd, first);
  carry_save_adder #(Word) u_second (odd, y, z, ones_o, second);
  carry_save_adder #(Word) u_third (first, second, Word'(0), twos_o, fours_o);
endmodule

module kogge_stone_adder #(parameter int Word = 32, parameter bit One = 0) (
  input  logic [Word-1:0] x_i, y_i,
  output logic [Word-1:0] sum_o, sigma_o
);
  assign sum_o = x_i + y_i;
  sha2_sigma #(.Word(Word), .Big(1), .One(One)) u_sigma (.x_i(sum_o), .y_o(sigma_o));
endmodule

module cells_agree #(parameter int Word = 64, parameter int Cell = 0) (
  input logic [Word-1:0] v, w, x, y, z
);
  logic [Word-1:0] a1, a2, a3, b1, b2, b3, odd, first, second;

  if (Cell == 3) begin : g_three
    real_carry_save_adder #(Word) u_real (x, y, z, a1, a2);
    carry_save_adder #(Word) u_arithmetic (x, y, z, b1, b2);
    assign {a3, b3} = '0;
  end else if (Cell == 5) begin : g_five
    real_parallel_counter #(Word) u_real ({v, w, x, y, z}, a1, a2, a3);
    // The three adders above, in the gates that they are proved equal to.
    real_carry_save_adder #(Word) u_first (v, w, x, odd, first);
    real_carry_save_adder #(Word) u_second (odd, y, z, b1, second);
    real_carry_save_adder #(Word) u_third (first, second, Word'(0), b2, b3);
  end else begin : g_kogge_stone
    real_kogge_stone_adder #(Word, Cell) u_real (x, y, a1, a2);
    kogge_stone_adder #(Word, Cell) u_arithmetic (x, y, b1, b2);
    assign {a3, b3} = '0;
  end
  always_comb assert ({a1, a2, a3} == {b1, b2, b3});
endmodule
