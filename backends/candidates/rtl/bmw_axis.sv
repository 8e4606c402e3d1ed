// Blue Midnight Wish. Each of its three functions takes one cycle, after one to take the block.
module bmw_axis #(
  parameter  int Bits     = 256,  // Or 512.
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int Word = Bits / 8, StateBits = 2 * Bits, BlockBits = 2 * Bits, SwapBytes = 1;
  localparam int Marker = 'h80, LeastBytes = 9, TrailerBits = 64;
  localparam bit HoldsLast = 0;
  localparam int Steps = 4, FinalPasses = 1, FinalSteps = 4;
`include "candidate_wiring.svh"
`include "rotate_left.svh"

  // The matrix of f0: for each of its sums, the words that it adds and those that it subtracts.
  localparam logic [255:0] Added = 256'h3000_0108_0c94_040a_0300_8100_4041_2004_0002_2010_8408_0206_2101_8281_4840_6420;
  localparam logic [255:0] Taken = 256'h0250_1820_0000_0240_0025_0092_0088_8060_5030_0809_1004_4800_0402_1000_8100_0080;
  // These have a byte for each entry, and entry 0 on the left. The rotations of s0 to s3:
  localparam logic [63:0] Turns = Word == 32 ? 64'h0413_0817_0c19_0f1d : 64'h0425_0d2b_1335_1c3b;
  // r1 to r7:
  localparam logic [55:0] Rotations = Word == 32 ? 56'h03_07_0d_10_13_17_1b : 56'h05_0b_1b_20_25_2b_35;
  // The shifts of f2, to the left and signed: of XH, of a word of the expansion, and of XL.
  localparam logic [191:0] Shifts = {64'h05_f9_fb_ff_fd_06_fc_f5, 64'hfb_08_05_05_00_fa_06_02, 64'h08_fa_06_04_fd_fc_f9_fe};

  function automatic logic [Word-1:0] s(int index, logic [Word-1:0] x);
    if (index > 3) s = x ^ x >> index - 3;
    else begin
      s = x >> 1 + index / 2 ^ x << (index == 3 ? 2 : 3 - index);
      s = s ^ rotl(x, 32'(Turns[56-16*(index%4)+:8])) ^ rotl(x, 32'(Turns[48-16*(index%4)+:8]));
    end
  endfunction

  function automatic logic [Word-1:0] f2_shift(int index, logic [Word-1:0] x);
    f2_shift = Shifts[191-8*index] ? x >> 8'(-Shifts[184-8*index+:8]) : x << Shifts[184-8*index+:8];
  endfunction

  logic [BlockBits-1:0] message_q, first_q, second_q, mixed, folded, closing;
  logic [Word-1:0] q[32] /* verilator split_var */;
  logic [Word-1:0] half[8], rotated[16], low, high;

  assign trailer = bits;
  assign mixed = message_q ^ state_q;

  for (genvar j = 0; j < 16; j++) begin : g_word
    localparam logic [63:0] Constant = (16 + j) * (64'h0555555555555555 >> 64 - Word);
    logic [Word-1:0] sum, element, terms[16];

    always_comb begin
      sum = '0;
      for (int i = 0; i < 16; i++) begin
        if (Added[16*j+i]) sum = sum + mixed[i*Word+:Word];
        if (Taken[16*j+i]) sum = sum - mixed[i*Word+:Word];
      end
    end

    for (genvar i = 0; i < 16; i++) begin : g_term
      if (j < 2) begin : g_first_kind
        assign terms[i] = s((i + 1) % 4, q[j+i]);
      end else if (i > 13) begin : g_newest
        assign terms[i] = s(i - 10, q[j+i]);
      end else begin : g_second_kind
        assign terms[i] = rotl(q[j+i], i % 2 * Rotations[48-i/2*8+:8]);
      end
    end

    assign rotated[j] = rotl(message_q[j*Word+:Word], j + 1);
    assign element = (rotated[j] + rotated[(j+3)%16] - rotated[(j+10)%16] + Constant[Word-1:0]) ^ state_q[(j+7)%16*Word+:Word];
    assign q[j] = first_q[j*Word+:Word];
    assign q[16+j] = element + terms[0] + terms[1] + terms[2] + terms[3] + terms[4] + terms[5] + terms[6] + terms[7] +
        terms[8] + terms[9] + terms[10] + terms[11] + terms[12] + terms[13] + terms[14] + terms[15];
    assign closing[j*Word+:Word] = {{Word / 4 - 1{4'ha}}, 4'(j)};

    always_ff @(posedge clk_i) begin
      if (step == 1) first_q[j*Word+:Word] <= s(j % 5, sum) + state_q[(j+1)%16*Word+:Word];
      second_q[j*Word+:Word] <= q[16+j];
    end
  end

  always_comb begin
    low = '0;
    for (int i = 0; i < 8; i++) low = low ^ second_q[i*Word+:Word];
    high = low;
    for (int i = 8; i < 16; i++) high = high ^ second_q[i*Word+:Word];
  end

  for (genvar i = 0; i < 8; i++) begin : g_fold
    assign half[i] = (f2_shift(i, high) ^ f2_shift(8 + i, second_q[i*Word+:Word]) ^ message_q[i*Word+:Word]) +
        (low ^ second_q[(8+i)*Word+:Word] ^ q[i]);
    assign folded[i*Word+:Word] = half[i];
    assign folded[(8+i)*Word+:Word] = rotl(half[(i+4)%8], 9 + i) +
        (high ^ second_q[(8+i)*Word+:Word] ^ message_q[(8+i)*Word+:Word]) +
        (f2_shift(16 + i, low) ^ second_q[(i+7)%8*Word+:Word] ^ q[8+i]);
  end

  // The final pass takes the state as its block, and a constant as its state.
  always_ff @(posedge clk_i) begin
    if (first_step) message_q <= start ? block : state_q;
    if (first_step && !start) state_q <= closing;
    else if (last_step) state_q <= folded;
    else if (shift) state_q <= shifted;
  end
endmodule
