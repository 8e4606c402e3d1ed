// One round plus `addend_i`, after Opritoiu et al. a and e each stay two words, whose sum is taken
// at the start of the next round, by an adder that is merged with their sigma function.
//
// A state is ten words: the second words of a and e, and then a to h.
module sha2_round_fused #(
  parameter int Word = 32
) (
  input  logic [10*Word-1:0] state_i,
  input  logic [Word-1:0]    constant_i, word_i,
  input  logic [10*Word-1:0] addend_i,
  output logic [10*Word-1:0] state_o
);
  logic [Word-1:0] a1, a2, b, c, d, e1, e2, f, g, h;
  logic [Word-1:0] add_a1, add_a2, add_b, add_c, add_d, add_e1, add_e2, add_f, add_g, add_h;
  logic [Word-1:0] a, e, sigma0, sigma1, majority, choice, unused_b, unused_f, next_b, next_f;
  logic [Word-1:0] early_a1, early_a2, early_e1, early_e2, next_a1, next_a2, next_e1, next_e2;
  logic [Word-1:0] b1, b2, f1, f2;

  assign {a2, e2, a1, b, c, d, e1, f, g, h} = state_i;
  assign {add_a2, add_e2, add_a1, add_b, add_c, add_d, add_e1, add_f, add_g, add_h} = addend_i;

  kogge_stone_adder #(Word, 0) u_a (a1, a2, a, sigma0);
  kogge_stone_adder #(Word, 1) u_e (e1, e2, e, sigma1);
  assign majority = a & (b | c) | b & c;
  assign choice   = e & f | ~e & g;

  // These run beside the adders above.
  adder_tree #(Word, 5) u_early_a ({add_a2, add_a1, h, constant_i, word_i}, early_a1, early_a2);
  adder_tree #(Word, 6) u_early_e ({add_e2, add_e1, d, h, constant_i, word_i}, early_e1, early_e2);
  adder_tree #(Word, 6) u_next_a ({sigma1, sigma0, choice, majority, early_a2, early_a1}, next_a1, next_a2);
  adder_tree #(Word, 4) u_next_e ({sigma1, choice, early_e2, early_e1}, next_e1, next_e2);

  carry_save_adder #(Word) u_three_b (a1, a2, add_b, b1, b2);
  carry_save_adder #(Word) u_three_f (e1, e2, add_f, f1, f2);
  kogge_stone_adder #(Word, 0) u_b (b1, b2, next_b, unused_b);
  kogge_stone_adder #(Word, 1) u_f (f1, f2, next_f, unused_f);

  assign state_o = {
    next_a2, next_e2, next_a1, next_b, b + add_c, c + add_d, next_e1, next_f, f + add_g, g + add_h
  };
endmodule
