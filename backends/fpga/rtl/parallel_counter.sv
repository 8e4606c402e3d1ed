// Five words to three with the same sum: each bit position counts its ones, from 0 to 5.
(* keep_hierarchy *)
module parallel_counter #(
  parameter int Word = 64
) (
  input  logic [5*Word-1:0] operands_i,
  output logic [Word-1:0]   ones_o, twos_o, fours_o
);
  logic [Word-1:0] v, w, x, y, z, odd, first_two, second_two;

  assign {v, w, x, y, z} = operands_i;
  assign odd        = v ^ w ^ x;
  assign first_two  = v & w | x & (v | w);
  assign second_two = y & z | odd & (y | z);

  assign ones_o  = odd ^ y ^ z;
  assign twos_o  = (first_two ^ second_two) << 1;
  assign fours_o = (first_two & second_two) << 2;
endmodule
