// Three words to two with the same sum, in the time of one gate and with no carry chain.
// Left to itself, synthesis would merge a tree of these into one with more levels.
(* keep_hierarchy *)
module carry_save_adder #(
  parameter int Word = 64
) (
  input  logic [Word-1:0] x_i, y_i, z_i,
  output logic [Word-1:0] sum_o, carry_o
);
  assign sum_o   = x_i ^ y_i ^ z_i;
  assign carry_o = (x_i & y_i | z_i & (x_i | y_i)) << 1;
endmodule
