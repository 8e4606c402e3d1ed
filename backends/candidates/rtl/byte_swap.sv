// Reverses the bytes of each word.
module byte_swap #(
  parameter int Bits  = 32,
  parameter int Bytes = 4  // Of a word.
) (
  input  logic [Bits-1:0] words_i,
  output logic [Bits-1:0] words_o
);
  if (Bytes == 1) begin : g_unchanged
    assign words_o = words_i;
  end else begin : g_swapped
    for (genvar i = 0; i < Bits / 8; i++) begin : g_byte
      assign words_o[8*i+:8] = words_i[8*(i^(Bytes-1))+:8];
    end
  end
endmodule
