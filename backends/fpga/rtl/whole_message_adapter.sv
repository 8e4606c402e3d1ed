// Puts a SHA core that cannot load a state behind our ports. Such a core takes a padded block with
// a pulse of `init_o` if it starts a message, and of `next_o` otherwise. It lowers `ready_i` in the
// next cycle, and raises it when `digest_i` is that of the blocks so far.
module whole_message_adapter #(
  parameter  int Word       = 32,  // 32 for SHA-256 and SHA-1, and 64 for SHA-512.
  parameter  int Bus        = Word,
  parameter  int StateWords = 8,
  // The core reads `block_o` until it is ready again, so the next block cannot load meanwhile.
  parameter  bit HoldsBlock = 0,
  localparam int SlotBits   = 1
) (
  output logic                       init_o,
  output logic                       next_o,
  // The message's algorithm, as its place in `whole_messages`. It is for a core that has modes.
  output logic [7:0]                 algorithm_o,
  // The first byte of each is on the left.
  output logic [16*Word-1:0]         block_o,
  input  logic                       ready_i,
  input  logic [StateWords*Word-1:0] digest_i,
`include "axis_ports.svh"
);
  logic state_valid, block_valid, block_ready, block_last, result_ready, starts, ends, unused_state;
  logic is_first_q, is_last_q, busy_q, result_valid_q;
  logic [StateWords*Word-1:0] state;

  sha_wide_wrapper #(.Word(Word), .Bus(Bus), .StateWords(StateWords)) u_wrapper (
    .state_valid_o(state_valid), .state_ready_i(1'b1), .state_o(state),
    .block_valid_o(block_valid), .block_ready_i(block_ready), .block_last_o(block_last),
    .result_valid_i(result_valid_q), .result_ready_o(result_ready), .result_i(digest_i), .*
  );

  assign ends = busy_q && ready_i;
  assign starts = block_valid && ready_i && !(HoldsBlock && busy_q);
  assign block_ready = HoldsBlock ? ends : starts;
  assign init_o = starts && is_first_q;
  assign next_o = starts && !is_first_q;
  assign unused_state = ^state;

  always_ff @(posedge clk_i) begin
    if (state_valid) {is_first_q, algorithm_o} <= {1'b1, state[StateWords*Word-1-:8]};
    if (ends) {busy_q, result_valid_q} <= {1'b0, is_last_q};
    if (starts) {busy_q, is_first_q, is_last_q} <= {2'b10, block_last};
    if (result_ready) result_valid_q <= 1'b0;
    if (rst_i) {busy_q, result_valid_q} <= '0;
  end
endmodule
