// One round of JH on elements of four bits, of which the first is on the right.
module jh_round #(
  parameter int Elements = 256
) (
  input  logic [4*Elements-1:0] elements_i,
  input  logic [Elements-1:0]   choices_i,  // Of one of the two S-boxes.
  output logic [4*Elements-1:0] substituted_o,
  output logic [4*Elements-1:0] elements_o
);
  localparam logic [127:0] Sboxes = 128'h904bdc3f1a26758e_3c6d5719f204bae8;

  function automatic logic [3:0] doubled(logic [3:0] x);
    doubled = {x[2:1], x[0] ^ x[3], x[3]};
  endfunction

  for (genvar i = 0; i < Elements; i++) begin : g_sbox
    assign substituted_o[4*i+:4] = Sboxes[{~{choices_i[i], elements_i[4*i+:4]}, 2'b0}+:4];
  end

  // Each pair is mixed over GF(16), and its two elements go to different halves.
  for (genvar i = 0; i < Elements / 2; i++) begin : g_pair
    logic [3:0] a, b;
    assign b = substituted_o[8*i+4+:4] ^ doubled(substituted_o[8*i+:4]);
    assign a = substituted_o[8*i+:4] ^ doubled(b);
    assign elements_o[4*i+:4] = i % 2 == 0 ? a : b;
    assign elements_o[2*Elements+4*(i^1)+:4] = i % 2 == 0 ? b : a;
  end
endmodule
