// Puts a core that takes whole blocks, of one message at a time, behind the interface of words.
// It fills with the next block while the core works on this one.
module block_buffer #(
  parameter  int Word        = 64,
  parameter  int StateWords  = 8,
  parameter  int BlockWords  = 16,
  // Blocks may be shorter, and then end in zeros.
  parameter  bit ShortBlocks = 0,
  localparam int Words       = StateWords > BlockWords ? StateWords : BlockWords,
  parameter  int IndexBits   = $clog2(Words)
) (
  input  logic                       clk_i,
  input  logic                       rst_i,
  input  logic                       word_valid_i,
  input  logic [IndexBits-1:0]       word_index_i,
  input  logic [Word-1:0]            word_i,
  input  logic                       word_ends_unit_i,
  input  logic                       word_ends_job_i,
  output logic                       emptied_o,
  // The first word of each is on the left.
  output logic                       state_valid_o,
  input  logic                       state_ready_i,
  output logic [StateWords*Word-1:0] state_o,
  output logic                       block_valid_o,
  input  logic                       block_ready_i,
  output logic [BlockWords*Word-1:0] block_o,
  output logic                       block_last_o
);
  logic [Words*Word-1:0] words_q;
  logic has_job_q, clears_q;

  assign emptied_o = state_valid_o && state_ready_i || block_valid_o && block_ready_i;
  assign state_o = words_q[Words*Word-1-:StateWords*Word];
  assign block_o = words_q[Words*Word-1-:BlockWords*Word];

  always_ff @(posedge clk_i) begin
    if (word_valid_i) begin
      for (int i = 0; i < Words; i++) begin
        if (word_index_i == IndexBits'(i)) words_q[(Words-1-i)*Word+:Word] <= word_i;
      end
      block_last_o <= word_ends_job_i;
    end
    // The next unit's first word takes longer than this to come.
    clears_q <= ShortBlocks && emptied_o;
    if (clears_q) words_q <= '0;

    if (word_valid_i && word_ends_unit_i) begin
      state_valid_o <= !has_job_q;
      block_valid_o <= has_job_q;
      has_job_q     <= !word_ends_job_i;
    end
    if (emptied_o || rst_i) begin
      state_valid_o <= 1'b0;
      block_valid_o <= 1'b0;
    end
    if (rst_i) has_job_q <= 1'b0;
  end
endmodule
