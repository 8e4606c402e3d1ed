// One round of SHA-1, built like sha2_round_tree. It is here only to be compared with SHA-512.
module sha1_round #(
  // 1: `addend_i` is added to the result. 0: it must be zero.
  parameter int Folded   = 1,
  parameter int Counters = 0
) (
  input  logic [159:0] state_i,
  // The round's number over 20.
  input  logic [1:0]   quarter_i,
  input  logic [31:0]  constant_plus_word_i,
  input  logic [159:0] addend_i,
  output logic [159:0] state_o
);
  localparam int Early = Folded + 2;

  logic [31:0] a, b, c, d, e, add_a, add_b, add_c, add_d, add_e, mixed, sum, carry;
  logic [Early*32-1:0] early;

  assign {a, b, c, d, e} = state_i;
  assign {add_a, add_b, add_c, add_d, add_e} = addend_i;
  assign early = (Early * 32)'({add_a, e, constant_plus_word_i});
  assign mixed = quarter_i[0] ? b ^ c ^ d : quarter_i[1] ? b & c | d & (b | c) : b & c | ~b & d;

  adder_tree #(32, Early + 2, Counters) u_a ({a[26:0], a[31:27], mixed, early}, sum, carry);
  assign state_o = {sum + carry, a + add_b, {b[1:0], b[31:2]} + add_c, c + add_d, d + add_e};
endmodule
