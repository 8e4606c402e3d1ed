// Gathers words into a block, counts the message's bits, and pads. Every candidate's padding is a
// marker, zeros, and a trailer that ends a block. In all three the first byte is on the right.
module candidate_padder #(
  parameter int          BlockWords   = 16,
  parameter logic [31:0] Marker       = 32'h80,
  parameter int          LeastBytes   = 9,  // That the padding adds.
  parameter int          TrailerWords = 2,
  // A message that ends with a full block gets no padding.
  parameter bit          HoldsLast    = 0
) (
  input  logic                       clk_i,
  input  logic                       rst_i,
  // From candidate_queue.
  input  logic                       is_count_i,
  input  logic                       is_data_i,
  input  logic                       is_rest_i,
  output logic                       ready_o,
  input  logic [31:0]                word_i,
  input  logic [1:0]                 rest_bytes_i,
  input  logic                       ends_job_i,
  // The message's bits up to the end of this block. While it pads, that is all of them.
  output logic [63:0]                bits_o,
  output logic                       spills_o,  // The padding takes one block more than its least.
  input  logic [32*TrailerWords-1:0] trailer_i,
  output logic                       valid_o,
  input  logic                       taken_i,
  output logic [32*BlockWords-1:0]   block_o,
  output logic                       empty_o,   // The block is all padding.
  output logic                       last_o,    // It ends the padded message.
  output logic                       ends_job_o
);
  localparam int LeastWords = (LeastBytes + 4 * BlockWords - 1) / (4 * BlockWords) * BlockWords;
  localparam int Bits = $clog2(LeastWords + BlockWords + 1);

  logic full_q, pads_q, more_follows_q, spills, ends_here;
  logic [Bits-1:0] index_q, words_left_q;
  logic [31:0] data, padding;
  logic [63:0] marked_q;

  assign data = {word_i[7:0], word_i[15:8], word_i[23:16], word_i[31:24]};
  assign spills = 32'({index_q, rest_bytes_i}) > 4 * LeastWords - LeastBytes;
  assign ends_here = HoldsLast && full_q && !valid_o && is_rest_i && rest_bytes_i == 0;
  assign ready_o = !full_q && !pads_q || ends_here;
  assign valid_o = full_q && (!HoldsLast || ends_job_o || more_follows_q);

  always_comb begin
    padding = marked_q[31:0];
    for (int i = 0; i < TrailerWords; i++) begin
      if (words_left_q == Bits'(TrailerWords - i)) padding = padding | trailer_i[32*i+:32];
    end
  end

  // These get ready for any word to be the message's end, which keeps the queue out of their enables.
  always_ff @(posedge clk_i) begin
    if (!pads_q) begin
      marked_q     <= 64'(data) | 64'(Marker) << 8 * rest_bytes_i;
      spills_o     <= spills;
      words_left_q <= Bits'(spills ? LeastWords + BlockWords : LeastWords) - index_q;
    end else if (!full_q) begin
      marked_q     <= marked_q >> 32;
      words_left_q <= words_left_q - 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    more_follows_q <= full_q && !taken_i && (is_data_i || is_rest_i && rest_bytes_i != 0);
    if (full_q) begin
      if (ends_here) {last_o, ends_job_o} <= '1;
      if (taken_i) {full_q, empty_o} <= 2'b01;
    end else if (pads_q || is_data_i) begin
      block_o    <= (32 * BlockWords)'({pads_q ? padding : data, block_o} >> 32);
      full_q     <= index_q == Bits'(BlockWords - 1);
      index_q    <= index_q == Bits'(BlockWords - 1) ? '0 : index_q + 1'b1;
      last_o     <= pads_q && words_left_q == 1;
      ends_job_o <= pads_q ? words_left_q == 1 : ends_job_i;
      if (pads_q) begin
        pads_q <= words_left_q != 1;
      end else begin
        bits_o[63:5] <= bits_o[63:5] + 1'b1;
        empty_o      <= 1'b0;
      end
    end else if (is_count_i) begin
      bits_o <= {bits_o[31:0], word_i};
    end else if (is_rest_i) begin
      bits_o[4:3] <= rest_bytes_i;
      empty_o     <= empty_o && rest_bytes_i == 0;
      pads_q      <= 1'b1;
    end
    if (rst_i) begin
      {full_q, pads_q, empty_o} <= 3'b001;
      index_q <= '0;
    end
  end
endmodule
