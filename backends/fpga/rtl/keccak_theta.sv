// Keccak's first step: each bit takes in the parities of two neighbouring columns. Synthesized
// apart, or it is merged with the later steps into wide LUTs that take twice the area.
(* keep_hierarchy *)
module keccak_theta (
  input  logic [1599:0] state_i,
  output logic [1599:0] state_o
);
  logic [319:0] parities;

  keccak_parity u_parity (.state_i, .parities_o(parities));

  for (genvar x = 0; x < 5; x++) begin : g_column
    logic [63:0] left, right;
    assign left = parities[64*(4-(x+4)%5)+:64];
    assign right = parities[64*(4-(x+1)%5)+:64];
    for (genvar y = 0; y < 5; y++) begin : g_lane
      localparam int At = 64 * (24 - x - 5 * y);
      assign state_o[At+:64] = state_i[At+:64] ^ (left ^ {right[62:0], right[63]});
    end
  end
endmodule
