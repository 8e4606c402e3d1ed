// AES's S-box as a table in LUTs. Synthesized apart, so that it is mapped once for all its uses.
(* keep_hierarchy *)
module aes_sbox (
  input  logic [7:0] byte_i,
  output logic [7:0] byte_o
);
  // An affine map of each byte's inverse. The powers of 3 are all the bytes but zero, and the nth is
  // the inverse of the (255 - n)th. The result has one output bit's 256 values after another.
  function automatic logic [2047:0] columns();
    logic [2047:0] powers;
    logic [7:0] x, y;
    x = 8'h01;
    for (int n = 0; n < 256; n++) begin
      powers[8*n+:8] = x;
      x = x ^ {x[6:0], 1'b0} ^ (x[7] ? 8'h1b : 8'h00);
    end
    for (int n = 0; n < 256; n++) begin
      x = n == 255 ? '0 : powers[8*(255-n)+:8];
      y = 8'h63 ^ x ^ {x[6:0], x[7]} ^ {x[5:0], x[7:6]} ^ {x[4:0], x[7:5]} ^ {x[3:0], x[7:4]};
      x = n == 255 ? '0 : powers[8*n+:8];
      for (int i = 0; i < 8; i++) columns[256*i+32'(x)] = y[i];
    end
  endfunction

  localparam logic [2047:0] Columns = columns();

  for (genvar i = 0; i < 8; i++) begin : g_bit
    localparam logic [255:0] Column = Columns[256*i+:256];
    assign byte_o[i] = Column[byte_i];
  end
endmodule
