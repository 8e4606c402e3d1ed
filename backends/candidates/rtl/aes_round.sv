// One round of AES, without its key. The first byte is on the right.
module aes_round (
  input  logic [127:0] state_i,
  output logic [127:0] state_o
);
  /* verilator no_inline_module */
  for (genvar column = 0; column < 4; column++) begin : g_column
    logic [31:0] bytes;
    for (genvar row = 0; row < 4; row++) begin : g_row
      aes_sbox u_sbox (.byte_i(state_i[32*((column+row)%4)+8*row+:8]), .byte_o(bytes[8*row+:8]));
    end
    circulant u_mix (.column_i(bytes), .column_o(state_o[32*column+:32]));
  end
endmodule
