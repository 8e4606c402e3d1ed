// The four functions that a round takes of its working variables.
module sha2_round_functions #(
  parameter int Word = 64
) (
  input  logic [Word-1:0] a_i, b_i, c_i, e_i, f_i, g_i,
  output logic [Word-1:0] sigma0_o, majority_o, sigma1_o, choice_o
);
  sha2_sigma #(.Word(Word), .Big(1), .One(0)) u_sigma0 (.x_i(a_i), .y_o(sigma0_o));
  sha2_sigma #(.Word(Word), .Big(1), .One(1)) u_sigma1 (.x_i(e_i), .y_o(sigma1_o));
  assign majority_o = a_i & b_i | c_i & (a_i | b_i);
  assign choice_o   = g_i ^ e_i & (f_i ^ g_i);
endmodule
