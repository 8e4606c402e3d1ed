// One round of Keccak-f[1600], as FIPS 202 defines it. Lane x + 5y is the (x + 5y)th from the left.
module keccak_round (
  input  logic [1599:0] state_i,
  // Bit j is bit 2^j - 1 of the round constant. Its other bits are always zero.
  input  logic [6:0]    constant_i,
  output logic [1599:0] state_o
);
  // The lanes but the first lie on one orbit of pi, and rho turns the tth by the tth triangular number.
  function automatic int rotation(int lane);
    int x, y, next_y;
    x        = 1;
    y        = 0;
    rotation = 0;
    for (int t = 1; t <= 24; t++) begin
      if (x + 5 * y == lane) rotation = t * (t + 1) / 2 % 64;
      next_y = (2 * x + 3 * y) % 5;
      x      = y;
      y      = next_y;
    end
  endfunction

  logic [1599:0] mixed;
  logic [63:0] moved[25] /* verilator split_var */;
  logic [63:0] iota;

  assign iota = {
    constant_i[6], 31'b0, constant_i[5], 15'b0, constant_i[4], 7'b0, constant_i[3], 3'b0, constant_i[2], 1'b0,
    constant_i[1:0]
  };

  keccak_theta u_theta (.state_i, .state_o(mixed));

  for (genvar x = 0; x < 5; x++) begin : g_column
    for (genvar y = 0; y < 5; y++) begin : g_lane
      localparam int Lane = x + 5 * y;
      localparam int Rho = rotation(Lane);
      logic [63:0] lane;
      assign lane = mixed[64*(24-Lane)+:64];
      assign moved[y+5*((2*x+3*y)%5)] = lane << Rho | lane >> 64 - Rho;
      assign state_o[64*(24-Lane)+:64] =
          moved[Lane] ^ ~moved[(x+1)%5+5*y] & moved[(x+2)%5+5*y] ^ (Lane == 0 ? iota : '0);
    end
  end
endmodule
