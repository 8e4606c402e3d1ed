// x + y in logarithmic depth, and a big sigma function of that sum.
//
// The sum is the half sum XOR the carries, and sigma is linear. So sigma of the half sum, which is
// ready early, leaves one level of XOR fewer after the carries.
module kogge_stone_adder #(
  parameter int Word = 32,
  // Σ1 or Σ0.
  parameter bit One  = 0
) (
  input  logic [Word-1:0] x_i, y_i,
  output logic [Word-1:0] sum_o, sigma_o
);
  logic [Word-1:0] half_sum, generates, propagates, carries, sigma_of_half_sum, sigma_of_carries;

  always_comb begin
    generates  = x_i & y_i;
    propagates = half_sum;
    for (int span = 1; span < Word; span *= 2) begin
      generates  = generates | propagates & generates << span;
      propagates = propagates & propagates << span;
    end
  end
  assign half_sum = x_i ^ y_i;
  assign carries  = generates << 1;

  sha2_sigma #(.Word(Word), .Big(1), .One(One)) u_early (.x_i(half_sum), .y_o(sigma_of_half_sum));
  sha2_sigma #(.Word(Word), .Big(1), .One(One)) u_late (.x_i(carries), .y_o(sigma_of_carries));
  assign sum_o   = half_sum ^ carries;
  assign sigma_o = sigma_of_half_sum ^ sigma_of_carries;
endmodule
