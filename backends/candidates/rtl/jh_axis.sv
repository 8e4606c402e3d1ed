// JH of round two, at a round a cycle, with its constants computed alongside. One circuit serves
// every size.
module jh_axis #(
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int StateBits = 1024, BlockBits = 512, SwapBytes = 8;
  localparam int Marker = 'h80, LeastBytes = 64, TrailerBits = 64;
  localparam bit HoldsLast = 0;
  localparam int Steps = 37, FinalPasses = 0, FinalSteps = 2;
`include "candidate_wiring.svh"

  // The first round's constant: the fraction of the square root of 2.
  localparam logic [255:0] Root = 256'h6a09e667f3bcc908_b2fb1366ea957d3e_3adec17512775099_da2f590b0667322a;

  logic [1023:0] elements, substituted_elements, mixed_elements, substituted, mixed;
  logic [511:0] message_q;
  logic [255:0] constant_q, first_constant, next_constant, choices, unused_constant;

  assign trailer = bits;

  // An element has one bit from each quarter of the state. JH counts bits from the left of a word.
  // These are loops because Verilator takes a minute over as many separate wires.
  `define JH_PLACE(i) (256 * (3 - i % 4) + ((128 * (i / 4 % 2) + i / 8) ^ 63))
  always_comb for (int i = 0; i < 1024; i++) elements[i] = state_q[`JH_PLACE(i)];
  always_comb for (int i = 0; i < 1024; i++) mixed[`JH_PLACE(i)] = mixed_elements[i];
  always_comb for (int i = 0; i < 1024; i++) substituted[`JH_PLACE(i)] = substituted_elements[i];
  always_comb for (int i = 0; i < 256; i++) {choices[i], first_constant[i^3]} = {constant_q[i^3], Root[255-i]};
  `undef JH_PLACE

  jh_round u_round (
    .elements_i(elements), .choices_i(choices), .substituted_o(substituted_elements), .elements_o(mixed_elements)
  );
  jh_round #(.Elements(64)) u_constants (
    .elements_i(constant_q), .choices_i(64'b0), .substituted_o(unused_constant), .elements_o(next_constant)
  );

  always_ff @(posedge clk_i) begin
    constant_q <= start ? first_constant : next_constant;
    if (start) message_q <= block;
    if (start) state_q <= state_q ^ {512'b0, block};
    else if (last_step) state_q <= substituted ^ {message_q, 512'b0};
    else if (busy) state_q <= mixed;
    else if (shift) state_q <= shifted;
  end
endmodule
