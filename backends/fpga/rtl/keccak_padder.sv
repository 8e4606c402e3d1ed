// Keccak's padding: a suffix byte that tells the functions apart, zeros, and a one bit at the end
// of the block. A job's header ends with a word whose first two bytes are the rate and the suffix.
module keccak_padder (
  input  logic        clk_i,
  input  logic        rst_i,
  // To and from job_receiver.
  output logic [4:0]  block_end_o,
  input  logic        valid_i,
  input  logic [4:0]  index_i,
  input  logic [63:0] word_i,
  input  logic        in_header_i,
  input  logic        ends_unit_i,
  input  logic        ends_job_i,
  input  logic [7:0]  marker_i,
  input  logic        in_trailer_i,
  // To the core. These words are lanes, whose first byte is on the right.
  output logic        word_valid_o,
  output logic [4:0]  word_index_o,
  output logic [63:0] word_o,
  output logic        word_ends_unit_o,
  output logic        word_ends_job_o
);
  logic [7:0] suffix_q;

  always_ff @(posedge clk_i) begin
    word_valid_o <= !rst_i && valid_i;
    if (valid_i) begin
      if (in_header_i) begin
        block_end_o <= word_i[63:59] - 1'b1;
        suffix_q    <= word_i[55:48];
      end
      for (int i = 0; i < 8; i++) begin
        word_o[8*i+:8] <= word_i[63-8*i-:8] | (marker_i[7-i] ? suffix_q : '0) | {i == 7 && in_trailer_i, 7'b0};
      end
      word_index_o     <= index_i;
      word_ends_unit_o <= ends_unit_i;
      word_ends_job_o  <= ends_job_i;
    end
  end
endmodule
