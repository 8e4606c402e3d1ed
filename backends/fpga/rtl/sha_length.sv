// Each slot's message length in bits: two words, of which only whole blocks are counted here.
// One word-wide adder serves all slots, since a count is due at most once in sixteen cycles.
module sha_length #(
  parameter int Word     = 64,
  parameter int SlotBits = 2
) (
  input  logic                clk_i,
  input  logic [SlotBits-1:0] slot_i,
  // The word asked for comes in the next cycle.
  input  logic                read_i,
  input  logic                read_low_i,
  output logic [Word-1:0]     word_o,
  // Sets a word of the slot that `slot_i` named in the cycle before.
  input  logic                preset_i,
  input  logic                preset_low_i,
  input  logic [Word-1:0]     word_i,
  // Adds one block. The other ports are of no use for the next four cycles.
  input  logic                count_i
);
  // One bit above these and the carry is the length of a block.
  localparam logic [$clog2(16*Word)-2:0] Zeros = '0;

  (* ram_style = "distributed" *) logic [Word-1:0] lengths[2**(SlotBits+1)];
  logic [SlotBits-1:0] slot_q;
  // Bit 0: the low word is read. 1: it is added, and the high word read. 2 and 3: they are written.
  logic [3:0] stage_q;
  logic [Word-1:0] sum_q;
  logic carry_q;

  always_ff @(posedge clk_i) begin
    stage_q <= {stage_q[2:0], count_i};
    if (stage_q[2:0] == 0) slot_q <= slot_i;
    if (read_i || stage_q[1:0] != 0) begin
      word_o <= lengths[{slot_q, stage_q[0] || !stage_q[1] && read_low_i}];
    end
    if (stage_q[2:1] != 0) begin
      {carry_q, sum_q} <= {1'b0, word_o} + (Word + 1)'({stage_q[1], Zeros, !stage_q[1] && carry_q});
    end
    if (preset_i || stage_q[3:2] != 0) begin
      lengths[{slot_q, preset_i ? preset_low_i : stage_q[2]}] <= preset_i ? word_i : sum_q;
    end
  end
endmodule
