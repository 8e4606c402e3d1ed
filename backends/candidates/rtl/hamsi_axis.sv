// Hamsi. A round takes one cycle for its S-boxes, and one for its diffusion.
module hamsi_axis #(
  parameter  int Bits     = 256,  // Or 512.
  parameter  int Bus      = 32,
  localparam int SlotBits = 1
) (
`include "axis_ports.svh"
);
  localparam int Word = 32, StateBits = Bits, BlockBits = Bits / 8, SwapBytes = 4;
  localparam int Marker = 'h80, LeastBytes = 9, TrailerBits = 64;
  localparam bit HoldsLast = 0;
  // The last block has twice the rounds.
  localparam int Steps = 6 * Bits / 256, FinalPasses = 1, FinalSteps = Steps;
`include "candidate_wiring.svh"
`include "rotate_left.svh"
`include "hamsi_code.svh"

  localparam int Width = Bits / 64;
  localparam logic [32*512-1:0] Code = Bits == 256 ? {SmallCode, 12288'b0} : LargeCode;
  // Each constant is two of four halves. A digit here has the two indices.
  localparam logic [127:0] Constants = 128'h1b63b4e4_6c8dd293_b1364b4e_c6d82d39;

  // Serpent's linear transformation.
  function automatic logic [2*Bits-1:0] diffused(logic [2*Bits-1:0] words, int a, int b, int c, int d);
    logic [31:0] w, x, y, z;
    w = rotl(words[32*a+:32], 13);
    y = rotl(words[32*c+:32], 3);
    x = rotl(words[32*b+:32] ^ w ^ y, 1);
    z = rotl(words[32*d+:32] ^ y ^ w << 3, 7);
    diffused = words;
    diffused[32*a+:32] = rotl(w ^ x ^ z, 5);
    diffused[32*b+:32] = x;
    diffused[32*c+:32] = rotl(y ^ z ^ x << 7, 22);
    diffused[32*d+:32] = z;
  endfunction

  logic [2*Bits-1:0] words_q, joined, taken, substituted, spread;
  logic [Bits-1:0] codeword;  // With its first word on the left.
  logic [63:0] halves;
  logic [3:0] round;

  assign trailer = {bits[31:0], bits[63:32]};
  assign halves = last ? 64'hf9c0_0ff0_639c_caf9 : 64'haaaa_cccc_f0f0_ff00;
  assign round = step[4:1] + (pass[0] ? 4'(Steps / 2) : '0);
  assign taken = (start ? joined : words_q) ^ (2 * Bits)'({round, 32'b0});

  // Each two bits are an element of GF(4), and so are the bits in one place of a codeword's halves.
  always_comb begin : expand
    logic [Bits/2-1:0] left, right;
    codeword = '0;
    for (int i = 0; i < BlockBits / 2; i++) begin
      {left, right} = Code[32*512-1-i*Bits-:Bits];
      codeword = codeword ^ {Bits{block[2*i^24]}} & {left, right} ^ {Bits{block[2*i+1^24]}} & {right, left ^ right};
    end
  end

  // There are four rows, in which pairs of words of the codeword and of the state alternate.
  for (genvar column = 0; column < Width; column++) begin : g_column
    logic [127:0] inputs, outputs;
    column_sboxes #(.Table(64'h86793cafd1e40b52)) u_sboxes (.words_i(inputs), .words_o(outputs));
    for (genvar row = 0; row < 4; row++) begin : g_row
      localparam int At = row * Width + column, From = At / 4 * 2 + At % 2;
      localparam logic [3:0] Digit = Constants[124-32*row-4*column+:4];
      assign joined[32*At+:32] = (column / 2 + row) % 2 == 0 ? codeword[Bits-1-32*From-:32] : state_q[32*From+:32];
      assign inputs[32*row+:32] = taken[32*At+:32] ^ {halves[16*Digit[3:2]+:16], halves[16*Digit[1:0]+:16]};
      assign substituted[32*At+:32] = outputs[32*row+:32];
    end
  end

  always_comb begin
    spread = words_q;
    for (int i = 0; i < Width; i++) begin
      spread = diffused(spread, i, Width + (i + 1) % Width, 2 * Width + (i + 2) % Width, 3 * Width + (i + 3) % Width);
    end
    if (Width == 8) begin
      spread = diffused(spread, 0, 2, 5, 7);
      spread = diffused(spread, 9, 11, 12, 14);
      spread = diffused(spread, 2 * Width, 2 * Width + 3, 2 * Width + 5, 2 * Width + 6);
      spread = diffused(spread, 4 * Width - 7, 4 * Width - 6, 4 * Width - 4, 4 * Width - 1);
    end
  end

  always_ff @(posedge clk_i) begin
    words_q <= step[0] ? spread : substituted;
    if (last_step && last == pass[0]) state_q <= state_q ^ {spread[Bits+:Bits/2], spread[0+:Bits/2]};
    else if (shift) state_q <= shifted;
  end
endmodule
