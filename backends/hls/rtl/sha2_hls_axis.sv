// The compiled cores behind the same wrapper as the hand-written iterative ones.
module sha2_hls_axis #(
  parameter  int Family             = 512,  // Or 256.
  localparam int Word               = Family / 8,
  parameter  int Bus                = Word,  // Or 32.
  parameter  int RoundsPerIteration = 1,  // Or, for SHA-512, 2.
  localparam int SlotBits           = 1
) (
`include "axis_ports.svh"
);
  logic clk, rst, start_valid, start_ready, block_valid, block_ready;
  logic last_valid, unused_last_ready, last_data, result_valid, result_ready;
  logic [8*Word-1:0] start_data, result_data;
  logic [16*Word-1:0] block_data;

  assign clk = clk_i;
  assign rst = rst_i;
  // The core looks at the flag of the waiting block, and then takes the block.
  assign last_valid = block_valid;

  sha_wide_wrapper #(.Word(Word), .Bus(Bus)) u_wrapper (
    .state_valid_o(start_valid), .state_ready_i(start_ready), .state_o(start_data),
    .block_valid_o(block_valid), .block_ready_i(block_ready), .block_o(block_data),
    .block_last_o(last_data),
    .result_valid_i(result_valid), .result_ready_o(result_ready), .result_i(result_data), .*
  );
  if (Family == 256) begin : g_sha256
    sha256_hls_generated_1 u_core (.last_ready(unused_last_ready), .*);
  end else if (RoundsPerIteration == 1) begin : g_one
    sha512_hls_generated_1 u_core (.last_ready(unused_last_ready), .*);
  end else begin : g_two
    sha512_hls_generated_2 u_core (.last_ready(unused_last_ready), .*);
  end
endmodule
