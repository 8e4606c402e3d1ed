// A hash core for one message at a time, with `Unroll` rounds in each cycle.
//
// A state is loaded by the route that adds the chaining value: the working variables are cleared,
// and a round on zeros gives zeros.
module sha_iterative #(
`include "sha_iterative_parameters.svh"
) (
  input  logic                       clk_i,
  input  logic                       rst_i,
  input  logic                       state_valid_i,
  output logic                       state_ready_o,
  input  logic [StateWords*Word-1:0] state_i,
  input  logic                       block_valid_i,
  output logic                       block_ready_o,
  input  logic [16*Word-1:0]         block_i,
  input  logic                       block_last_i,
  output logic                       result_valid_o,
  input  logic                       result_ready_i,
  output logic [StateWords*Word-1:0] result_o
);
  localparam int RoundSteps = (Family == 256 ? 64 : 80) / Unroll;
  localparam int Steps = RoundSteps + 1 - Folded;
  localparam int Bits = (StateWords + 2 * Fused) * Word;
  localparam int Inputs = 2 - Precomputed;

  logic scheduling, last_step, running, first_step, unused_step;
  logic [$clog2(Steps)-1:0] step;
  logic [Unroll*Word-1:0] words;
  logic [Bits-1:0] working_d, working_q, chain_q, addend;
  // The working variables before each round, and after the last.
  logic [(Unroll+1)*Bits-1:0] states /* verilator split_var */;

  sha_iterative_control #(Steps) u_control (
    .scheduling_o(scheduling), .step_o(step), .last_step_o(last_step),
    .running_o(running), .first_step_o(first_step), .*
  );
  // Loading whenever it may keeps `block_valid_i` away from a thousand multiplexers.
  sha_schedule #(Family, Word, Unroll) u_schedule (.clk_i, .load_i(block_ready_o), .block_i, .words_o(words));

  // The extra step has no constant.
  assign unused_step = step[$clog2(Steps)-1];
  assign states[0+:Bits] = working_q;
  for (genvar i = 0; i < Unroll; i++) begin : g_round
    localparam int Folds = i == Unroll - 1 ? Folded : 0;

    logic [Word-1:0] constant, word;
    logic [Inputs*Word-1:0] inputs, inputs_q;
    logic [Bits-1:0] earlier, later, own_addend;

    assign word = words[(Unroll-1-i)*Word+:Word];
    assign inputs = (Inputs * Word)'(Precomputed != 0 ? {word, constant + word} : {word, constant});
    always_ff @(posedge clk_i) inputs_q <= scheduling ? inputs : '0;

    assign earlier = states[i*Bits+:Bits];
    assign states[(i+1)*Bits+:Bits] = later;
    assign own_addend = Folds != 0 ? addend : '0;

    if (Family == 1) begin : g_sha1
      localparam logic [127:0] Constants = {32'hca62c1d6, 32'h8f1bbcdc, 32'h6ed9eba1, 32'h5a827999};
      logic [1:0] quarter_q, late_quarter_q;
      assign constant = Constants[32*quarter_q+:32];
      always_ff @(posedge clk_i) begin
        for (int n = 1; n < 4; n++) if (32'(step) == n * RoundSteps / 4 - 1) quarter_q <= 2'(n);
        if (block_ready_o) quarter_q <= '0;
        late_quarter_q <= quarter_q;
      end
      sha1_round #(Folds, Counters) u_round (earlier, late_quarter_q, inputs_q, own_addend, later);
    end else begin : g_sha2
      sha2_constant #(Word, Unroll, i) u_constant (.step_i($clog2(RoundSteps)'(step)), .constant_o(constant));
      if (Fused != 0) begin : g_fused
        sha2_round_fused #(Word) u_round (earlier, inputs_q[0+:Word], inputs_q[Word+:Word], own_addend, later);
      end else if (Tree != 0) begin : g_tree
        sha2_round_tree #(Word, Inputs, Folds, Counters) u_round (earlier, inputs_q, own_addend, later);
      end else begin : g_plain
        logic unused_addend;
        assign unused_addend = ^own_addend;
        sha2_round_plain #(Word) u_round (earlier, inputs_q[0+:Word], inputs_q[Word+:Word], later);
      end
    end
  end

  if (Folded != 0) begin : g_folded
    // The chaining value is an operand of every step, and zero in all but the last.
    assign working_d = states[Unroll*Bits+:Bits];
    always_ff @(posedge clk_i) begin
      addend <= state_ready_o ? Bits'(state_i) : last_step ? chain_q : '0;
      if (first_step) chain_q <= working_q;
    end
  end else begin : g_extra_step
    logic adds_q;
    assign addend = '0;
    for (genvar at = 0; at < Bits; at += Word) begin : g_word
      assign working_d[at+:Word] =
          adds_q ? working_q[at+:Word] + chain_q[at+:Word] : states[Unroll*Bits+at+:Word];
    end
    always_ff @(posedge clk_i) begin
      adds_q <= last_step || state_ready_o;
      if (state_ready_o || first_step) chain_q <= state_ready_o ? state_i : working_q;
    end
  end

  always_ff @(posedge clk_i) begin
    if (running) working_q <= working_d;
    if (state_ready_o) working_q <= '0;
  end

  if (Fused != 0) begin : g_resolve
    logic [Word-1:0] a1, a2, e1, e2;
    logic [3*Word-1:0] bcd, fgh;
    assign {a2, e2, a1, bcd, e1, fgh} = working_q;
    assign result_o = {a1 + a2, bcd, e1 + e2, fgh};
  end else begin : g_resolved
    assign result_o = working_q;
  end
endmodule
