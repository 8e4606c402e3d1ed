// The padding of SHA-1 and SHA-2: a one bit, zeros, and the message's length in bits as two words.
// A job's header ends with the length so far.
module sha_padder #(
  parameter int Word       = 64,
  parameter int StateWords = 8,
  parameter int SlotBits   = 2
) (
  input  logic                clk_i,
  input  logic                rst_i,
  // From job_receiver.
  input  logic                valid_i,
  input  logic [SlotBits-1:0] slot_i,
  input  logic [3:0]          index_i,
  input  logic [Word-1:0]     word_i,
  input  logic                in_header_i,
  input  logic                ends_unit_i,
  input  logic                ends_job_i,
  input  logic [Word/8-1:0]   marker_i,
  input  logic                all_data_i,
  input  logic                in_trailer_i,
  // To the core.
  output logic                word_valid_o,
  output logic [SlotBits-1:0] word_slot_o,
  output logic [3:0]          word_index_o,
  output logic [Word-1:0]     word_o,
  output logic                word_ends_unit_o,
  output logic                word_ends_job_o
);
  localparam int Bytes = Word / 8;

  logic [Word-1:0] length;
  // The bytes of the message beyond its whole blocks.
  logic [$clog2(16*Bytes)-1:0] tail_bytes_q;

  // Each word of the length is read during the word before it.
  sha_length #(.Word(Word), .SlotBits(SlotBits)) u_length (
    .clk_i, .slot_i, .read_i(valid_i), .read_low_i(in_trailer_i), .word_o(length),
    .preset_i(valid_i && in_header_i && index_i >= 4'(StateWords)), .preset_low_i(ends_unit_i), .word_i,
    .count_i(valid_i && ends_unit_i && all_data_i && !in_header_i)
  );

  always_ff @(posedge clk_i) begin
    word_valid_o <= !rst_i && valid_i;
    if (valid_i) begin : pad
      logic [Word-1:0] one_bit;
      logic [$clog2(Bytes)-1:0] data_bytes;
      one_bit    = '0;
      data_bytes = '0;
      if (!all_data_i) begin
        for (int i = 0; i < Bytes; i++) begin
          one_bit[8*i+7] = marker_i[i];
          data_bytes |= marker_i[i] ? $clog2(Bytes)'(Bytes - 1 - i) : '0;
        end
      end
      if (marker_i != 0) tail_bytes_q <= {index_i, data_bytes};

      word_o <= in_trailer_i ? length | (ends_unit_i ? Word'({tail_bytes_q, 3'b0}) : '0) : word_i | one_bit;
      word_slot_o      <= slot_i;
      word_index_o     <= index_i;
      word_ends_unit_o <= ends_unit_i;
      word_ends_job_o  <= ends_job_i;
    end
  end
endmodule
