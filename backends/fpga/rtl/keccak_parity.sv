// The parity of each of Keccak's 320 columns. Synthesized apart, or each of the ten bits that
// need it would get a part of it again.
(* keep_hierarchy *)
module keccak_parity (
  input  logic [1599:0] state_i,
  output logic [319:0]  parities_o
);
  assign parities_o =
      state_i[0+:320] ^ state_i[320+:320] ^ state_i[640+:320] ^ state_i[960+:320] ^ state_i[1280+:320];
endmodule
