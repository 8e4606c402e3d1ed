// One of the four sigma functions of FIPS 180-4, sections 4.1.2 and 4.1.3.
module sha2_sigma #(
  parameter int Word = 64,
  // The round's functions are the big ones, and the schedule's the small ones.
  parameter bit Big  = 1,
  parameter bit One  = 0
) (
  input  logic [Word-1:0] x_i,
  output logic [Word-1:0] y_o
);
  localparam logic [23:0] Amounts = Word == 64 ?
      (Big ? (One ? {8'd14, 8'd18, 8'd41} : {8'd28, 8'd34, 8'd39})
           : (One ? {8'd19, 8'd61, 8'd6} : {8'd1, 8'd8, 8'd7})) :
      (Big ? (One ? {8'd6, 8'd11, 8'd25} : {8'd2, 8'd13, 8'd22})
           : (One ? {8'd17, 8'd19, 8'd10} : {8'd7, 8'd18, 8'd3}));
  localparam int First = 32'(Amounts[23:16]);
  localparam int Second = 32'(Amounts[15:8]);
  localparam int Third = 32'(Amounts[7:0]);

  assign y_o = (x_i >> First | x_i << Word - First) ^ (x_i >> Second | x_i << Word - Second) ^
      (Big ? x_i >> Third | x_i << Word - Third : x_i >> Third);
endmodule
