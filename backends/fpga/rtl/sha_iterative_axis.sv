// A one-message core behind AXI4-Stream, with padding. It has one slot, so TID is always 0.
module sha_iterative_axis #(
`include "sha_iterative_parameters.svh"
  , parameter  int Bus      = Word  // Or 32.
  , localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  logic state_valid, state_ready, block_valid, block_ready, block_last, result_valid, result_ready;
  logic [StateWords*Word-1:0] state, result;
  logic [16*Word-1:0] block;

  sha_wide_wrapper #(.Word(Word), .Bus(Bus), .StateWords(StateWords)) u_wrapper (
    .state_valid_o(state_valid), .state_ready_i(state_ready), .state_o(state),
    .block_valid_o(block_valid), .block_ready_i(block_ready), .block_o(block),
    .block_last_o(block_last),
    .result_valid_i(result_valid), .result_ready_o(result_ready), .result_i(result), .*
  );
  sha_iterative #(Family, Unroll, Precomputed, Folded, Tree, Counters, Fused) u_core (
    .state_valid_i(state_valid), .state_ready_o(state_ready), .state_i(state),
    .block_valid_i(block_valid), .block_ready_o(block_ready), .block_i(block),
    .block_last_i(block_last),
    .result_valid_o(result_valid), .result_ready_i(result_ready), .result_o(result), .*
  );
endmodule
