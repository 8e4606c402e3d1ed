// One round. A tree brings each sum down to two words, so that only one carry chain lies in it.
module sha2_round_tree #(
  parameter int Word     = 64,
  // 2: K and W. 1: their sum.
  parameter int Inputs   = 1,
  // 1: `addend_i` is added to the result. 0: it must be zero.
  parameter int Folded   = 1,
  parameter int Counters = 0
) (
  input  logic [8*Word-1:0]      state_i,
  input  logic [Inputs*Word-1:0] inputs_i,
  input  logic [8*Word-1:0]      addend_i,
  output logic [8*Word-1:0]      state_o
);
  localparam int Early = Folded + 1 + Inputs;

  logic [Word-1:0] a, b, c, d, e, f, g, h, add_a, add_b, add_c, add_d, add_e, add_f, add_g, add_h;
  logic [Word-1:0] sigma0, majority, sigma1, choice, a_sum, a_carry, e_sum, e_carry;
  logic [Early*Word-1:0] early_a, early_e;

  assign {a, b, c, d, e, f, g, h} = state_i;
  assign {add_a, add_b, add_c, add_d, add_e, add_f, add_g, add_h} = addend_i;
  assign early_a = (Early * Word)'({add_a, h, inputs_i});
  assign early_e = (Early * Word)'({add_e, h, inputs_i});

  sha2_round_functions #(Word) u_functions (
    .a_i(a), .b_i(b), .c_i(c), .e_i(e), .f_i(f), .g_i(g),
    .sigma0_o(sigma0), .majority_o(majority), .sigma1_o(sigma1), .choice_o(choice)
  );
  adder_tree #(Word, Early + 4, Counters) u_a ({sigma1, sigma0, choice, majority, early_a}, a_sum, a_carry);
  adder_tree #(Word, Early + 3, Counters) u_e ({sigma1, choice, d, early_e}, e_sum, e_carry);

  assign state_o = {
    a_sum + a_carry, a + add_b, b + add_c, c + add_d, e_sum + e_carry, e + add_f, f + add_g, g + add_h
  };
endmodule
