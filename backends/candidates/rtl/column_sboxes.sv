// A 4-bit S-box on each column of four words. The word on the right has the lowest bit of each.
module column_sboxes #(
  parameter logic [63:0] Table = 64'h0123456789abcdef  // Entry 0 is on the left.
) (
  input  logic [127:0] words_i,
  output logic [127:0] words_o
);
  always_comb begin : substitute
    logic [31:0] matching;
    words_o = '0;
    for (int entry = 0; entry < 16; entry++) begin
      matching = '1;
      for (int i = 0; i < 4; i++) matching = matching & (entry[i] ? words_i[32*i+:32] : ~words_i[32*i+:32]);
      for (int i = 0; i < 4; i++) begin
        if (Table[60-4*entry+i]) words_o[32*i+:32] = words_o[32*i+:32] | matching;
      end
    end
  end
endmodule
