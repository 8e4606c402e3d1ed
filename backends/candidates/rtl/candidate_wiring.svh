// Puts a candidate's core behind the transport. The including module defines Bus, SlotBits,
//   StateBits, BlockBits, and SwapBytes: 1 if its words are little-endian, or else their size;
//   Marker, LeastBytes, TrailerBits and HoldsLast, for candidate_padder;
//   Steps, FinalPasses and FinalSteps, for candidate_sequencer.
// It drives `trailer` and `state_q`. While it is not busy, it takes `shifted` whenever `shift` is
// set, which is how a state comes and goes. The first word of a state or a block is on the right.
  logic [StateBits-1:0] state_q, shifted;
  logic [TrailerBits-1:0] trailer;
  logic shift, spills;
  // These hold only while `start` is set, which is the first step of a block's first pass.
  logic [BlockBits-1:0] block;
  logic [63:0] bits;
  logic empty;
  // `last` holds for every pass of a message's last block.
  logic busy, start, first_step, last_step, last;
  logic [7:0] step;
  logic [1:0] pass;

  logic unused_by_some;
  assign unused_by_some = ^{spills, bits, empty, busy, start, first_step, last_step, last, step, pass};

  candidate_wrapper #(
    .StateBits(StateBits), .BlockBits(BlockBits), .SwapBytes(SwapBytes),
    .Marker(Marker), .LeastBytes(LeastBytes), .TrailerBits(TrailerBits), .HoldsLast(HoldsLast),
    .Steps(Steps), .FinalPasses(FinalPasses), .FinalSteps(FinalSteps)
  ) u_wrapper (
    .state_i(state_q), .shifted_o(shifted), .shift_o(shift), .trailer_i(trailer), .spills_o(spills),
    .block_o(block), .bits_o(bits), .empty_o(empty), .busy_o(busy), .start_o(start),
    .first_step_o(first_step), .last_step_o(last_step), .last_o(last), .step_o(step), .pass_o(pass), .*
  );
