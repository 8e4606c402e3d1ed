// All that the candidates' circuits share: the transport with a 32-bit bus, a padder, and the count
// of steps. candidate_wiring.svh describes the core's side.
module candidate_wrapper #(
  parameter  int          StateBits   = 256,
  parameter  int          BlockBits   = 512,
  parameter  int          SwapBytes   = 1,
  parameter  logic [31:0] Marker      = 32'h80,
  parameter  int          LeastBytes  = 9,
  parameter  int          TrailerBits = 64,
  parameter  bit          HoldsLast   = 0,
  parameter  int          Steps       = 2,
  parameter  int          FinalPasses = 0,
  parameter  int          FinalSteps  = 2,
  localparam int          Bus         = 32,
  localparam int          SlotBits    = 1
) (
  input  logic [StateBits-1:0]   state_i,
  output logic [StateBits-1:0]   shifted_o,
  output logic                   shift_o,
  input  logic [TrailerBits-1:0] trailer_i,  // In the same words as a block.
  output logic                   spills_o,
  output logic [BlockBits-1:0]   block_o,
  output logic [63:0]            bits_o,
  output logic                   empty_o,
  output logic                   busy_o,
  output logic                   start_o,
  output logic                   first_step_o,
  output logic                   last_step_o,
  output logic                   last_o,
  output logic [7:0]             step_o,
  output logic [1:0]             pass_o,
`include "axis_ports.svh"
);
  localparam int StateWords = StateBits / 32;

  logic is_state, is_count, is_data, is_rest, ends_job, pads_ready;
  logic block_valid, block_last, block_ends_job, ended_job, loads;
  logic [1:0] rest_bytes;
  logic [31:0] word;
  // These have their bytes in the order of the stream.
  logic [StateBits-1:0] state_bytes, shifted_bytes;
  logic [BlockBits-1:0] block_bytes;
  logic [TrailerBits-1:0] trailer_bytes;

  byte_swap #(.Bits(StateBits), .Bytes(SwapBytes)) u_state (.words_i(state_i), .words_o(state_bytes));
  byte_swap #(.Bits(StateBits), .Bytes(SwapBytes)) u_shifted (.words_i(shifted_bytes), .words_o(shifted_o));
  byte_swap #(.Bits(BlockBits), .Bytes(SwapBytes)) u_block (.words_i(block_bytes), .words_o(block_o));
  byte_swap #(.Bits(TrailerBits), .Bytes(SwapBytes)) u_trailer (.words_i(trailer_i), .words_o(trailer_bytes));

  candidate_queue #(.StateWords(StateWords), .BlockWords(BlockBits / 32)) u_queue (
    .is_state_o(is_state), .is_count_o(is_count), .is_data_o(is_data), .is_rest_o(is_rest),
    .ready_i(is_state ? loads : pads_ready), .word_o(word), .rest_bytes_o(rest_bytes), .ends_job_o(ends_job), .*
  );
  candidate_padder #(
    .BlockWords(BlockBits / 32), .Marker(Marker), .LeastBytes(LeastBytes), .TrailerWords(TrailerBits / 32),
    .HoldsLast(HoldsLast)
  ) u_padder (
    .is_count_i(is_count), .is_data_i(is_data), .is_rest_i(is_rest), .ready_o(pads_ready), .word_i(word),
    .rest_bytes_i(rest_bytes), .ends_job_i(ends_job), .trailer_i(trailer_bytes), .valid_o(block_valid),
    .taken_i(start_o), .block_o(block_bytes), .last_o(block_last), .ends_job_o(block_ends_job), .*
  );
  candidate_sequencer #(.Steps(Steps), .FinalPasses(FinalPasses), .FinalSteps(FinalSteps)) u_sequencer (
    .valid_i(block_valid), .last_i(block_last), .ends_job_i(block_ends_job), .ended_job_o(ended_job), .*
  );
  state_shifter #(.StateWords(StateWords)) u_shifter (
    .is_state_i(is_state), .is_count_i(is_count), .ready_o(loads), .word_i(word),
    .state_i(state_bytes), .shifted_o(shifted_bytes), .ended_job_i(ended_job), .*
  );
endmodule
