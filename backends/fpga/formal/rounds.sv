// Each restructured round, for every state, constant, word and chaining value, gives what the plain
// round gives.

module equals_plain_round #(parameter int Word = 64) (
  input logic [8*Word-1:0] state, addend, result,
  input logic [Word-1:0]   constant, word
);
  logic [8*Word-1:0] plain;
  sha2_round_plain #(Word) u_plain (state, constant, word, plain);
  for (genvar at = 0; at < 8 * Word; at += Word) begin : g_word
    always_comb assert (result[at+:Word] == plain[at+:Word] + addend[at+:Word]);
  end
endmodule

module tree_round #(parameter int Word = 64, Inputs = 1, Folded = 0, Counters = 0) (
  input logic [8*Word-1:0] state, chain,
  input logic [Word-1:0]   constant, word
);
  logic [8*Word-1:0] addend, result;
  logic [Inputs*Word-1:0] inputs;
  assign addend = Folded ? chain : '0;
  assign inputs = Inputs == 2 ? {word, constant} : {word, constant + word};
  sha2_round_tree #(Word, Inputs, Folded, Counters) u_round (state, inputs, addend, result);
  equals_plain_round #(Word) u_check (.*);
endmodule

module fused_round (
  input logic [319:0] state, addend,
  input logic [31:0]  constant, word
);
  function automatic logic [255:0] value(logic [319:0] ten);
    value = {ten[319:288] + ten[255:224], ten[223:128], ten[287:256] + ten[127:96], ten[95:0]};
  endfunction

  logic [319:0] result;
  sha2_round_fused u_round (state, constant, word, addend, result);
  equals_plain_round #(32) u_check (value(state), value(addend), value(result), constant, word);
endmodule

// From any state of its registers, over the four cycles of one slot's round.
module interleaved_round (
  input logic        clk_i, save_chain_i, add_chain_i,
  input logic [3:0]  chain_address_i,
  input logic [63:0] constant, word, word_i
);
  (* hierconn *) wire [63:0] \u_round.abcd_q[0] , \u_round.abcd_q[4] , \u_round.abcd_q[8] , \u_round.abcd_q[12] ;
  (* hierconn *) wire [63:0] \u_round.efgh_q[0] , \u_round.efgh_q[4] , \u_round.efgh_q[8] , \u_round.efgh_q[12] ;
  logic [511:0] state;
  logic [639:0] past1, past2, past3, past4;

  sha512_interleaved_round u_round (
    .constant_plus_word_i(constant + word), .h_o(), .round_i(1'b1), .rotate_i(1'b0), .*
  );
  assign state = {
    \u_round.abcd_q[0] , \u_round.abcd_q[4] , \u_round.abcd_q[8] , \u_round.abcd_q[12] ,
    \u_round.efgh_q[0] , \u_round.efgh_q[4] , \u_round.efgh_q[8] , \u_round.efgh_q[12]
  };
  always_ff @(posedge clk_i) {past1, past2, past3, past4} <= {state, constant, word, past1, past2, past3};
  equals_plain_round u_check (past4[639:128], 512'b0, state, past4[127:64], past4[63:0]);
endmodule

module sha1_tree_round #(parameter int Folded = 0, Counters = 0) (
  input logic [31:0]  a, b, c, d, e, constant, word,
  input logic [1:0]   quarter,
  input logic [159:0] chain
);
  logic [159:0] addend, result, plain;
  logic [31:0] mixed;

  assign addend = Folded ? chain : '0;
  sha1_round #(Folded, Counters) u_round ({a, b, c, d, e}, quarter, constant + word, addend, result);

  // FIPS 180-4, sections 4.1.1 and 6.1.2.
  assign mixed = quarter == 0 ? b & c ^ ~b & d : quarter == 2 ? b & c ^ b & d ^ c & d : b ^ c ^ d;
  assign plain = {{a[26:0], a[31:27]} + mixed + e + constant + word, a, b[1:0], b[31:2], c, d};
  for (genvar at = 0; at < 160; at += 32) begin : g_word
    always_comb assert (result[at+:32] == plain[at+:32] + addend[at+:32]);
  end
endmodule
