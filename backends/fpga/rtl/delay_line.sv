// A long shift register, kept in LUT RAM: one word moves in each cycle, instead of all of them.
module delay_line #(
  parameter int Width  = 64,
  parameter int Cycles = 17
) (
  input  logic             clk_i,
  input  logic             rst_i,
  input  logic [Width-1:0] data_i,
  output logic [Width-1:0] data_o
);
  localparam int AddressBits = $clog2(Cycles - 1);

  (* ram_style = "distributed" *) logic [Width-1:0] ring[2**AddressBits];
  logic [AddressBits-1:0] oldest_q;

  always_ff @(posedge clk_i) begin
    data_o         <= ring[oldest_q];
    ring[oldest_q] <= data_i;
    oldest_q       <= rst_i || oldest_q == 0 ? AddressBits'(Cycles - 2) : oldest_q - 1'b1;
  end
endmodule
