// Any number of words down to two with the same sum, as a Wallace tree.
// Put the operands that come latest on the left: they pass the fewest levels.
module adder_tree #(
  parameter int Word     = 64,
  parameter int Count    = 3,
  // 1: 5-to-3 counters wherever they fit. 0: carry-save adders alone.
  parameter int Counters = 0
) (
  input  logic [Count*Word-1:0] operands_i,
  output logic [Word-1:0]       sum_o, carry_o
);
  localparam int Fives = Counters != 0 ? (Count - 3) / 2 : 0;
  localparam int Threes = Count - 2 - 2 * Fives;
  localparam int Nodes = Count + 3 * Fives + 2 * Threes;

  // A queue: each cell takes the oldest words, and appends its own.
  logic [Nodes*Word-1:0] nodes /* verilator split_var */;

  assign nodes[0+:Count*Word] = operands_i;
  for (genvar i = 0; i < Fives; i++) begin : g_five
    localparam int Out = (Count + 3 * i) * Word;
    parallel_counter #(Word) u_cell (
      nodes[5*i*Word+:5*Word], nodes[Out+:Word], nodes[Out+Word+:Word], nodes[Out+2*Word+:Word]
    );
  end
  for (genvar i = 0; i < Threes; i++) begin : g_three
    localparam int In = (5 * Fives + 3 * i) * Word;
    localparam int Out = (Count + 3 * Fives + 2 * i) * Word;
    carry_save_adder #(Word) u_cell (
      nodes[In+:Word], nodes[In+Word+:Word], nodes[In+2*Word+:Word], nodes[Out+:Word], nodes[Out+Word+:Word]
    );
  end
  assign {carry_o, sum_o} = nodes[(Nodes-2)*Word+:2*Word];
endmodule
