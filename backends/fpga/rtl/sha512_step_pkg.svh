`ifndef SHA512_STEP_SVH
`define SHA512_STEP_SVH
package sha512_step_pkg;
  // What one slot of the interleaved core does in one turn.
  typedef struct packed {
    // The word of the block, of the chaining value or of the result.
    logic [3:0] index;
    // For the schedule and the round.
    logic from_message, save_chain, add_chain, round, rotate, unload;
    // For the control itself: the buffer's last word is read; the program branches.
    logic empties, chooses, idles;
  } step_t;
endpackage
`endif
