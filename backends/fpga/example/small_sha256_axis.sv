// All the glue that the core needs: hashlane's adapter on one side, and the core on the other.
module small_sha256_axis #(
  localparam int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  logic init, next, ready;
  logic [7:0] algorithm;
  logic [511:0] block;
  logic [255:0] digest;

  whole_message_adapter #(.Word(32)) u_adapter (
    .init_o(init), .next_o(next), .algorithm_o(algorithm), .block_o(block),
    .ready_i(ready), .digest_i(digest), .*
  );
  // circuit.json lists sha224 second.
  small_sha256 u_core (.clk(clk_i), .reset_n(!rst_i), .sha224(algorithm == 1), .*);
endmodule
