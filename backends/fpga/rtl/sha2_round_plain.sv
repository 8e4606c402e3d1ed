// One round, as FIPS 180-4 writes it. The other rounds are proved equal to this one.
module sha2_round_plain #(
  parameter int Word = 64
) (
  input  logic [8*Word-1:0] state_i,
  input  logic [Word-1:0]   constant_i, word_i,
  output logic [8*Word-1:0] state_o
);
  logic [Word-1:0] a, b, c, d, e, f, g, h, sigma0, majority, sigma1, choice, t1, t2;

  assign {a, b, c, d, e, f, g, h} = state_i;
  sha2_round_functions #(Word) u_functions (
    .a_i(a), .b_i(b), .c_i(c), .e_i(e), .f_i(f), .g_i(g),
    .sigma0_o(sigma0), .majority_o(majority), .sigma1_o(sigma1), .choice_o(choice)
  );
  assign t1 = h + sigma1 + choice + constant_i + word_i;
  assign t2 = sigma0 + majority;
  assign state_o = {t1 + t2, a, b, c, d + t1, e, f, g};
endmodule
