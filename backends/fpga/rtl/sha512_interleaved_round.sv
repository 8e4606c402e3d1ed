// One SHA-512 round in four stages, with at most one adder in each. Four slots fill the stages.
//
// Only a and e are ever computed; b, c, d and f, g, h are their past values. With T1 forced to
// zero the same two shift registers do everything else that a slot needs:
//   shift   a <- word,  e <- d        eight steps load a state, or pass it out through h
//   rotate  a <- d + H, e <- h + H    four steps add the chaining value, or with H = 0 just wait
module sha512_interleaved_round (
  input  logic        clk_i,
  // Stage 0.
  input  logic [63:0] constant_plus_word_i,
  input  logic [3:0]  chain_address_i,
  input  logic        save_chain_i,
  input  logic        add_chain_i,
  output logic [63:0] h_o,
  // Stage 2. Neither `round_i` nor `rotate_i` means a shift.
  input  logic        round_i,
  input  logic        rotate_i,
  input  logic [63:0] word_i
);
  // Index 4n is the nth variable of the slot in stage 0, and 4n + s that of the slot in stage s.
  logic [63:0] abcd_q[15] /* verilator split_var */;
  logic [63:0] efgh_q[14] /* verilator split_var */;
  // For each slot, the values that d and h had in a block's first four rounds: its H.
  (* ram_style = "distributed" *) logic [63:0] chain_abcd[16], chain_efgh[16];

  logic [63:0] sigma0, majority, sigma1, choice;
  logic [63:0] sigma0_q, majority_q, sigma1_q, choice_q, inputs_q, chain_d_q, chain_h_q;
  logic [63:0] t2_q, functions_q, late_inputs_q, rotated_a_q, rotated_e_q;
  logic [63:0] t1_q, rest_of_a_q, rest_of_e_q;

  sha2_round_functions u_functions (
    .a_i(abcd_q[0]), .b_i(abcd_q[4]), .c_i(abcd_q[8]),
    .e_i(efgh_q[0]), .f_i(efgh_q[4]), .g_i(efgh_q[8]),
    .sigma0_o(sigma0), .majority_o(majority), .sigma1_o(sigma1), .choice_o(choice)
  );

  always_ff @(posedge clk_i) begin
    // Stage 0.
    sigma0_q   <= sigma0;
    majority_q <= majority;
    sigma1_q   <= sigma1;
    choice_q   <= choice;
    inputs_q   <= efgh_q[12] + constant_plus_word_i;
    chain_d_q  <= add_chain_i ? chain_abcd[chain_address_i] : '0;
    chain_h_q  <= add_chain_i ? chain_efgh[chain_address_i] : '0;
    if (save_chain_i) begin
      chain_abcd[chain_address_i] <= abcd_q[12];
      chain_efgh[chain_address_i] <= efgh_q[12];
    end

    // Stage 1.
    t2_q          <= sigma0_q + majority_q;
    functions_q   <= sigma1_q + choice_q;
    late_inputs_q <= inputs_q;
    rotated_a_q   <= abcd_q[13] + chain_d_q;
    rotated_e_q   <= efgh_q[13] + chain_h_q;

    // Stage 2.
    t1_q        <= round_i ? functions_q + late_inputs_q : '0;
    rest_of_a_q <= round_i ? t2_q : rotate_i ? rotated_a_q : word_i;
    rest_of_e_q <= rotate_i ? rotated_e_q : abcd_q[14];

    // Stage 3.
    abcd_q[0] <= t1_q + rest_of_a_q;
    efgh_q[0] <= t1_q + rest_of_e_q;
  end

  for (genvar i = 14; i > 0; i--) begin : g_abcd
    always_ff @(posedge clk_i) abcd_q[i] <= abcd_q[i-1];
  end
  for (genvar i = 13; i > 0; i--) begin : g_efgh
    always_ff @(posedge clk_i) efgh_q[i] <= efgh_q[i-1];
  end

  assign h_o = efgh_q[12];
endmodule
