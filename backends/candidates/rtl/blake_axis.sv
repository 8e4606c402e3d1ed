// BLAKE of round two. Four halves of G work side by side, so a round takes four cycles.
module blake_axis #(
  parameter  int Bits     = 256,  // Or 512.
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int Word = Bits / 8, StateBits = Bits, BlockBits = 2 * Bits, SwapBytes = Word / 8;
  localparam int Marker = 'h80, LeastBytes = 1 + Word / 4, TrailerBits = 3 * Word;
  localparam bit HoldsLast = 0;
  localparam int Steps = 4 * (Bits == 256 ? 10 : 14) + 2, FinalPasses = 0, FinalSteps = 2;
`include "candidate_wiring.svh"
`include "rotate_left.svh"

  // The first 1,024 bits of pi's fraction.
  localparam logic [1023:0] Pi = {
    256'h243f6a8885a308d3_13198a2e03707344_a4093822299f31d0_082efa98ec4e6c89,
    256'h452821e638d01377_be5466cf34e90c6c_c0ac29b7c97c50dd_3f84d5b5b5470917,
    256'h9216d5d98979fb1b_d1310ba698dfb5ac_2ffd72dbd01adfb7_b8e1afed6a267e96,
    256'hba7c9045f12c7f99_24a19947b3916cf7_0801f2e2858efc16_636920d871574e69
  };
  // The order in which each round takes the block's words.
  localparam logic [639:0] Sigma = {
    64'h0123456789abcdef, 64'hea489fd61c02b753, 64'hb8c052fdae367194, 64'h7931dcbe265a40f8, 64'h905724afe1bc683d,
    64'h2c6a0b834d75fe19, 64'hc51fed4a0763928b, 64'hdb7ec13950f4862a, 64'h6fe9b308c2d714a5, 64'ha2847615fb9e3cd0
  };

  // The word of the block that one half of G takes in a cycle. Its constant is the other half's.
  function automatic logic [3:0] word_index(int cycle, int g);
    word_index = Sigma[636-64*(cycle/4%10)-4*(cycle/2%2*8+2*g+cycle%2)+:4];
  endfunction

  logic [BlockBits-1:0] message_q;
  logic [4*Word-1:0] a_q, b_q, c_q, d_q, a, b, c, d;
  logic [Word-1:0] constants[16];
  logic [2*Word-1:0] length;

  assign length = (2 * Word)'(bits);
  assign trailer = {length[0+:Word], length[Word+:Word], Word'(1)};

  for (genvar i = 0; i < 16; i++) begin : g_constant
    assign constants[i] = Pi[1023-Word*i-:Word];
  end

  for (genvar g = 0; g < 4; g++) begin : g_half
    logic [Word-1:0] addend_q, mixed_b, mixed_d, counter;
    logic [3:0] word_q, constant_q;
    logic [255:0] words, others;

    for (genvar cycle = 0; cycle < 64; cycle++) begin : g_cycle
      assign words[4*cycle+:4]  = word_index(cycle + 1, g);
      assign others[4*cycle+:4] = word_index((cycle + 1) ^ 1, g);
    end

    // Odd steps are the first half of G.
    assign a[g*Word+:Word] = a_q[g*Word+:Word] + b_q[g*Word+:Word] + addend_q;
    assign mixed_d = d_q[g*Word+:Word] ^ a[g*Word+:Word];
    assign d[g*Word+:Word] = step[0] ? rotl(mixed_d, Word / 2) : rotl(mixed_d, 3 * Word / 4);
    assign c[g*Word+:Word] = c_q[g*Word+:Word] + d[g*Word+:Word];
    assign mixed_b = b_q[g*Word+:Word] ^ c[g*Word+:Word];
    assign b[g*Word+:Word] = step[0] ? rotl(mixed_b, Word == 32 ? 20 : 39) : rotl(mixed_b, Word == 32 ? 25 : 53);
    assign counter = empty ? '0 : length[g/2*Word+:Word];

    // After each whole G the rows turn, so that the diagonals stand in columns, or back again.
    always_ff @(posedge clk_i) begin
      word_q     <= words[4*step[5:0]+:4];
      constant_q <= others[4*step[5:0]+:4];
      if (start) begin
        addend_q          <= block[2*g*Word+:Word] ^ constants[2*g+1];
        a_q[g*Word+:Word] <= state_q[g*Word+:Word];
        b_q[g*Word+:Word] <= state_q[(4+g)*Word+:Word];
        c_q[g*Word+:Word] <= constants[g];
        d_q[g*Word+:Word] <= constants[4+g] ^ counter;
      end else begin
        addend_q          <= message_q[Word*word_q+:Word] ^ constants[constant_q];
        a_q[g*Word+:Word] <= a[g*Word+:Word];
        b_q[g*Word+:Word] <= step[0] ? b[g*Word+:Word] : step[1] ? b[(g+1)%4*Word+:Word] : b[(g+3)%4*Word+:Word];
        c_q[g*Word+:Word] <= step[0] ? c[g*Word+:Word] : c[(g+2)%4*Word+:Word];
        d_q[g*Word+:Word] <= step[0] ? d[g*Word+:Word] : step[1] ? d[(g+3)%4*Word+:Word] : d[(g+1)%4*Word+:Word];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (start) message_q <= block;
    if (last_step) state_q <= state_q ^ {b_q, a_q} ^ {d_q, c_q};
    else if (shift) state_q <= shifted;
  end
endmodule
