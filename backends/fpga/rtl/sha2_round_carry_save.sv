// One round, plus `addend_i`. Carry-save adders bring each sum down to two words, so that only
// one carry chain lies between the registers. The operands that come latest enter last.
module sha2_round_carry_save #(
  parameter int Word = 64
) (
  input  logic [8*Word-1:0] state_i,
  input  logic [Word-1:0]   constant_plus_word_i,
  input  logic [8*Word-1:0] addend_i,
  output logic [8*Word-1:0] state_o
);
  logic [Word-1:0] a, b, c, d, e, f, g, h, add_a, add_b, add_c, add_d, add_e, add_f, add_g, add_h;
  logic [Word-1:0] sigma0, majority, sigma1, choice;
  logic [Word-1:0] a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, e1, e2, e3, e4, e5, e6, e7, e8;

  assign {a, b, c, d, e, f, g, h} = state_i;
  assign {add_a, add_b, add_c, add_d, add_e, add_f, add_g, add_h} = addend_i;

  sha2_round_functions #(Word) u_functions (
    .a_i(a), .b_i(b), .c_i(c), .e_i(e), .f_i(f), .g_i(g),
    .sigma0_o(sigma0), .majority_o(majority), .sigma1_o(sigma1), .choice_o(choice)
  );

  carry_save_adder #(Word) u_a1 (h, constant_plus_word_i, add_a, a1, a2);
  carry_save_adder #(Word) u_a2 (a1, a2, choice, a3, a4);
  carry_save_adder #(Word) u_a3 (sigma0, sigma1, majority, a5, a6);
  carry_save_adder #(Word) u_a4 (a3, a4, a5, a7, a8);
  carry_save_adder #(Word) u_a5 (a6, a7, a8, a9, a10);

  carry_save_adder #(Word) u_e1 (h, constant_plus_word_i, add_e, e1, e2);
  carry_save_adder #(Word) u_e2 (e1, e2, d, e3, e4);
  carry_save_adder #(Word) u_e3 (e3, e4, choice, e5, e6);
  carry_save_adder #(Word) u_e4 (e5, e6, sigma1, e7, e8);

  assign state_o = {a9 + a10, a + add_b, b + add_c, c + add_d, e7 + e8, e + add_f, f + add_g, g + add_h};
endmodule
