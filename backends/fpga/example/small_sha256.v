// SHA-256 and SHA-224 as such cores are usually written. It knows nothing of hashlane: it takes
// padded blocks, has its initial values built in, and cannot load a state.
module small_sha256 (
  input  wire         clk,
  input  wire         reset_n,
  input  wire         init,    // Takes the first block of a message.
  input  wire         next,    // Takes a later one.
  input  wire         sha224,
  input  wire [511:0] block,
  output reg          ready,
  output reg  [255:0] digest
);
  localparam [255:0] INITIAL_256 = 256'h6a09e667_bb67ae85_3c6ef372_a54ff53a_510e527f_9b05688c_1f83d9ab_5be0cd19;
  localparam [255:0] INITIAL_224 = 256'hc1059ed8_367cd507_3070dd17_f70e5939_ffc00b31_68581511_64f98fa7_befa4fa4;
  localparam [2047:0] K = {
    32'h428a2f98, 32'h71374491, 32'hb5c0fbcf, 32'he9b5dba5, 32'h3956c25b, 32'h59f111f1, 32'h923f82a4, 32'hab1c5ed5,
    32'hd807aa98, 32'h12835b01, 32'h243185be, 32'h550c7dc3, 32'h72be5d74, 32'h80deb1fe, 32'h9bdc06a7, 32'hc19bf174,
    32'he49b69c1, 32'hefbe4786, 32'h0fc19dc6, 32'h240ca1cc, 32'h2de92c6f, 32'h4a7484aa, 32'h5cb0a9dc, 32'h76f988da,
    32'h983e5152, 32'ha831c66d, 32'hb00327c8, 32'hbf597fc7, 32'hc6e00bf3, 32'hd5a79147, 32'h06ca6351, 32'h14292967,
    32'h27b70a85, 32'h2e1b2138, 32'h4d2c6dfc, 32'h53380d13, 32'h650a7354, 32'h766a0abb, 32'h81c2c92e, 32'h92722c85,
    32'ha2bfe8a1, 32'ha81a664b, 32'hc24b8b70, 32'hc76c51a3, 32'hd192e819, 32'hd6990624, 32'hf40e3585, 32'h106aa070,
    32'h19a4c116, 32'h1e376c08, 32'h2748774c, 32'h34b0bcb5, 32'h391c0cb3, 32'h4ed8aa4a, 32'h5b9cca4f, 32'h682e6ff3,
    32'h748f82ee, 32'h78a5636f, 32'h84c87814, 32'h8cc70208, 32'h90befffa, 32'ha4506ceb, 32'hbef9a3f7, 32'hc67178f2
  };

  function [31:0] rotr(input [31:0] x, input integer bits);
    rotr = x >> bits | x << 32 - bits;
  endfunction

  reg [31:0] a, b, c, d, e, f, g, h;
  reg [511:0] w;  // The next 16 words of the schedule.
  reg [6:0] round;

  wire [255:0] start = next ? digest : sha224 ? INITIAL_224 : INITIAL_256;
  wire [31:0] w0 = w[511:480], w1 = w[479:448], w9 = w[223:192], w14 = w[63:32];
  wire [31:0] w16 = w0 + (rotr(w1, 7) ^ rotr(w1, 18) ^ w1 >> 3) + w9 + (rotr(w14, 17) ^ rotr(w14, 19) ^ w14 >> 10);
  wire [31:0] k = K[{~round[5:0], 5'b0}+:32];
  wire [31:0] t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + (e & f ^ ~e & g) + k + w0;
  wire [31:0] t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + (a & b ^ a & c ^ b & c);

  always @(posedge clk) begin
    if (!reset_n) begin
      ready <= 1'b1;
    end else if (ready) begin
      if (init || next) begin
        {a, b, c, d, e, f, g, h} <= start;
        digest <= start;
        w      <= block;
        round  <= 7'd0;
        ready  <= 1'b0;
      end
    end else if (round < 64) begin
      {a, b, c, d, e, f, g, h} <= {t1 + t2, a, b, c, d + t1, e, f, g};
      w     <= {w[479:0], w16};
      round <= round + 7'd1;
    end else begin
      digest <= {
        digest[255:224] + a, digest[223:192] + b, digest[191:160] + c, digest[159:128] + d,
        digest[127:96] + e, digest[95:64] + f, digest[63:32] + g, digest[31:0] + h
      };
      ready <= 1'b1;
    end
  end
endmodule
