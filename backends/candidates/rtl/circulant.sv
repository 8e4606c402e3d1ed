// Multiplies a column of bytes by a matrix over AES's field, whose rows are rotations of the first.
// The column's first byte is on the right. Synthesized apart, since ABC9 inflates wide XORs.
(* keep_hierarchy *)
module circulant #(
  parameter int          Bytes = 4,
  parameter logic [31:0] Row   = 32'h2311  // A digit for each byte, from the left.
) (
  input  logic [8*Bytes-1:0] column_i,
  output logic [8*Bytes-1:0] column_o
);
`include "aes_field.svh"

  // The bytes are summed for each bit of their factors, and those three sums are multiplied.
  for (genvar i = 0; i < Bytes; i++) begin : g_byte
    always_comb begin : multiply
      logic [7:0] ones, twos, fours;
      {ones, twos, fours} = '0;
      for (int j = 0; j < Bytes; j++) begin
        if (Row[4*(Bytes-1-j)]) ones = ones ^ column_i[8*((i+j)%Bytes)+:8];
        if (Row[4*(Bytes-1-j)+1]) twos = twos ^ column_i[8*((i+j)%Bytes)+:8];
        if (Row[4*(Bytes-1-j)+2]) fours = fours ^ column_i[8*((i+j)%Bytes)+:8];
      end
      column_o[8*i+:8] = ones ^ times(2, twos) ^ times(4, fours);
    end
  end
endmodule
