// Generated from backends/hls/sha512.py by Polyphony 0.4.2. Do not edit: run `make hls`.
// verilator lint_off WIDTH
// verilator lint_off UNUSED
// verilator lint_off CASEINCOMPLETE
module sha512_hls_generated_2
  (
    input wire clk,
    input wire rst,
    input  wire        [1023:0] block_data,
    input  wire                 block_valid,
    input  wire                 last_data,
    input  wire                 last_valid,
    input  wire                 result_ready,
    input  wire        [511:0]  start_data,
    input  wire                 start_valid,
    output reg                  block_ready = 0,
    output reg                  last_ready = 0,
    output reg         [511:0]  result_data = 0,
    output reg                  result_valid = 0,
    output reg                  start_ready = 0
  );

  //localparams
  localparam Core_0_job_0_L1_b11_S1 = 6;
  localparam Core_0_job_0_L1_b11_S1_waiting2 = 7;
  localparam Core_0_job_0_L1_b11_S2 = 8;
  localparam Core_0_job_0_L1_b11_S2_waiting3 = 9;
  localparam Core_0_job_0_L1_b22_S0 = 10;
  localparam Core_0_job_0_L1_while2_S0 = 5;
  localparam Core_0_job_0_L2_fortest72_S0 = 11;
  localparam Core_0_job_0_b152_S1 = 3;
  localparam Core_0_job_0_b152_S1_waiting1 = 4;
  localparam Core_0_job_0_b5_S0 = 0;
  localparam Core_0_job_0_b5_S1 = 1;
  localparam Core_0_job_0_b5_S1_waiting0 = 2;

  //signals
  reg        [63:0] a3_5797;
  reg        [63:0] b3_5798;
  reg        [63:0] c3_5799;
  reg        [63:0] d3_5801;
  reg done2_5742;
  reg        [63:0] e3_5802;
  reg        [63:0] f3_5803;
  reg        [63:0] g3_5804;
  reg        [63:0] h3_5805;
  reg        [3:0] job_0_state;
  reg return_1_4567;
  reg        [1023:0] return_2_4584;
  reg        [511:0] state2_5753;
  reg signed [31:0] t3_5811;
  reg        [63:0] wa3_5812;
  reg        [63:0] wb3_5813;
  reg        [63:0] wc3_5814;
  reg        [63:0] wd3_5815;
  reg        [63:0] we3_5816;
  reg        [63:0] wf3_5817;
  reg        [63:0] wg3_5818;
  reg        [63:0] wh3_5819;
  reg        [63:0] wi3_5820;
  reg        [63:0] wj3_5821;
  reg        [63:0] wk3_5822;
  reg        [63:0] wl3_5823;
  reg        [63:0] wm3_5824;
  reg        [63:0] wn3_5825;
  reg        [63:0] wo3_5826;
  reg        [63:0] wp3_5827;
  wire        [1023:0] bits_5439;
  wire block_valid_eq_1;
  wire c2452_2948;
  wire c2480_5107;
  wire c5714_5714;
  wire c5893_5893;
  wire        [63:0] common3_5830;
  wire        [63:0] common4_5860;
  wire last_valid_eq_1;
  wire        [63:0] new_a3_5831;
  wire        [63:0] new_a4_5861;
  wire        [63:0] new_e3_5832;
  wire        [63:0] new_e4_5862;
  wire result_ready_eq_1;
  wire        [63:0] return_0_0_5108;
  wire        [63:0] return_0_1_5109;
  wire        [63:0] return_0_2_5110;
  wire        [63:0] return_10_5111;
  wire        [63:0] return_11_5112;
  wire        [63:0] return_12_5113;
  wire        [63:0] return_13_5114;
  wire        [63:0] return_14_5115;
  wire        [63:0] return_15_5116;
  wire        [63:0] return_16_5117;
  wire        [63:0] return_17_5118;
  wire        [63:0] return_18_5119;
  wire        [63:0] return_19_5120;
  wire        [63:0] return_1_0_5121;
  wire        [63:0] return_1_1_5122;
  wire        [63:0] return_1_2_5123;
  wire        [63:0] return_20_5124;
  wire        [63:0] return_21_5125;
  wire        [63:0] return_22_5126;
  wire        [63:0] return_23_5127;
  wire        [63:0] return_2_0_5134;
  wire        [63:0] return_2_1_5135;
  wire        [63:0] return_2_2_5136;
  wire        [63:0] return_32_5140;
  wire        [63:0] return_33_5141;
  wire        [63:0] return_34_5142;
  wire        [63:0] return_35_5143;
  wire        [63:0] return_36_5144;
  wire        [63:0] return_37_5145;
  wire        [63:0] return_38_5146;
  wire        [63:0] return_39_5147;
  wire        [63:0] return_3_0_5148;
  wire        [63:0] return_3_1_5149;
  wire        [63:0] return_3_5137;
  wire        [63:0] return_40_5151;
  wire        [63:0] return_41_5152;
  wire        [63:0] return_42_5153;
  wire        [63:0] return_43_5154;
  wire        [511:0] return_44_5155;
  wire        [511:0] return_45_5156;
  wire        [511:0] return_46_5157;
  wire        [511:0] return_47_5158;
  wire        [511:0] return_48_5159;
  wire        [511:0] return_49_5160;
  wire        [63:0] return_4_5150;
  wire        [511:0] return_50_5162;
  wire        [511:0] return_51_5163;
  wire        [63:0] return_52_5164;
  wire        [63:0] return_53_5165;
  wire        [63:0] return_5_5161;
  wire        [63:0] return_6_5167;
  wire        [63:0] return_7_5168;
  wire        [63:0] return_8_5169;
  wire        [63:0] return_9_5170;
  wire        [63:0] sigma_a3_5829;
  wire        [63:0] sigma_a4_5859;
  wire        [63:0] sigma_e3_5828;
  wire        [63:0] sigma_e4_5858;
  wire        [63:0] sigma_x_0_5548;
  wire        [63:0] sigma_x_5547;
  wire        [63:0] sigma_z_0_5550;
  wire        [63:0] sigma_z_5549;
  wire start_valid_eq_1;
  wire        [63:0] t2454_0_5172;
  wire        [63:0] t2454_1_5173;
  wire        [63:0] t2454_2_5174;
  wire        [63:0] t2454_3_5175;
  wire        [63:0] t2454_4_5176;
  wire        [63:0] t2454_5171;
  wire        [63:0] t2454_5_5177;
  wire        [63:0] t2454_6_5178;
  wire signed [511:0] t2455_0_5180;
  wire signed [511:0] t2455_1_5181;
  wire signed [511:0] t2455_2_5182;
  wire signed [511:0] t2455_3_5183;
  wire signed [511:0] t2455_4_5184;
  wire signed [511:0] t2455_5_5185;
  wire signed [511:0] t2455_6_5186;
  wire        [63:0] t2483_5213;
  wire        [63:0] t2487_5217;
  wire signed [63:0] t2490_5220;
  wire signed [63:0] t2491_5221;
  wire signed [63:0] t2492_5222;
  wire        [63:0] t2493_5223;
  wire        [63:0] t2494_5224;
  wire        [63:0] t2495_5225;
  wire signed [63:0] t2496_5226;
  wire signed [63:0] t2497_5227;
  wire        [63:0] t2498_5228;
  wire        [63:0] t2499_5229;
  wire        [63:0] t2500_5230;
  wire        [63:0] t2501_5231;
  wire        [63:0] t2502_5232;
  wire        [63:0] t2503_5233;
  wire        [63:0] t2504_5234;
  wire        [63:0] t2507_5237;
  wire        [63:0] t2511_5241;
  wire signed [31:0] t2513_5243;
  wire signed [63:0] t2514_5244;
  wire signed [63:0] t2515_5245;
  wire signed [63:0] t2516_5246;
  wire        [63:0] t2517_5247;
  wire        [63:0] t2518_5248;
  wire        [63:0] t2519_5249;
  wire signed [63:0] t2520_5250;
  wire signed [63:0] t2521_5251;
  wire        [63:0] t2522_5252;
  wire        [63:0] t2523_5253;
  wire        [63:0] t2524_5254;
  wire        [63:0] t2525_5255;
  wire        [63:0] t2526_5256;
  wire        [63:0] t2527_5257;
  wire        [63:0] t2528_5258;
  wire        [63:0] t2543_0_5276;
  wire        [63:0] t2543_5275;
  wire signed [63:0] t2544_0_5278;
  wire signed [63:0] t2544_5277;
  wire        [63:0] t2547_0_5284;
  wire        [63:0] t2547_5283;
  wire signed [63:0] t2548_0_5286;
  wire signed [63:0] t2548_5285;
  wire        [63:0] t2549_0_5288;
  wire        [63:0] t2549_5287;
  wire        [63:0] t2550_0_5290;
  wire        [63:0] t2550_5289;
  wire        [63:0] t2551_0_5292;
  wire        [63:0] t2551_5291;
  wire signed [63:0] t2552_0_0_5295;
  wire signed [63:0] t2552_0_1_5296;
  wire signed [63:0] t2552_0_5294;
  wire signed [63:0] t2552_10_5298;
  wire signed [63:0] t2552_11_5299;
  wire signed [63:0] t2552_12_5300;
  wire signed [63:0] t2552_1_0_5301;
  wire signed [63:0] t2552_1_1_5302;
  wire signed [63:0] t2552_1_5297;
  wire signed [63:0] t2552_2_0_5304;
  wire signed [63:0] t2552_2_1_5305;
  wire signed [63:0] t2552_2_5303;
  wire signed [63:0] t2552_3_5306;
  wire signed [63:0] t2552_4_5307;
  wire signed [63:0] t2552_5293;
  wire signed [63:0] t2552_5_5308;
  wire signed [63:0] t2552_6_5309;
  wire signed [63:0] t2552_7_5310;
  wire signed [63:0] t2552_8_5311;
  wire signed [63:0] t2552_9_5312;
  wire signed [63:0] t2554_0_0_5335;
  wire signed [63:0] t2554_0_1_5336;
  wire signed [63:0] t2554_0_5334;
  wire signed [63:0] t2554_10_5338;
  wire signed [63:0] t2554_11_5339;
  wire signed [63:0] t2554_12_5340;
  wire signed [63:0] t2554_1_0_5341;
  wire signed [63:0] t2554_1_1_5342;
  wire signed [63:0] t2554_1_5337;
  wire signed [63:0] t2554_2_0_5344;
  wire signed [63:0] t2554_2_1_5345;
  wire signed [63:0] t2554_2_5343;
  wire signed [63:0] t2554_3_5346;
  wire signed [63:0] t2554_4_5347;
  wire signed [63:0] t2554_5333;
  wire signed [63:0] t2554_5_5348;
  wire signed [63:0] t2554_6_5349;
  wire signed [63:0] t2554_7_5350;
  wire signed [63:0] t2554_8_5351;
  wire signed [63:0] t2554_9_5352;
  wire signed [63:0] t2555_0_0_5355;
  wire signed [63:0] t2555_0_1_5356;
  wire signed [63:0] t2555_0_5354;
  wire signed [63:0] t2555_10_5358;
  wire signed [63:0] t2555_11_5359;
  wire signed [63:0] t2555_12_5360;
  wire signed [63:0] t2555_1_0_5361;
  wire signed [63:0] t2555_1_1_5362;
  wire signed [63:0] t2555_1_5357;
  wire signed [63:0] t2555_2_0_5364;
  wire signed [63:0] t2555_2_1_5365;
  wire signed [63:0] t2555_2_5363;
  wire signed [63:0] t2555_3_5366;
  wire signed [63:0] t2555_4_5367;
  wire signed [63:0] t2555_5353;
  wire signed [63:0] t2555_5_5368;
  wire signed [63:0] t2555_6_5369;
  wire signed [63:0] t2555_7_5370;
  wire signed [63:0] t2555_8_5371;
  wire signed [63:0] t2555_9_5372;
  wire signed [1023:0] t2557_0_5406;
  wire signed [1023:0] t2557_10_5408;
  wire signed [1023:0] t2557_11_5409;
  wire signed [1023:0] t2557_12_5410;
  wire signed [1023:0] t2557_13_5411;
  wire signed [1023:0] t2557_14_5412;
  wire signed [1023:0] t2557_15_5413;
  wire signed [1023:0] t2557_16_5414;
  wire signed [1023:0] t2557_17_5415;
  wire signed [1023:0] t2557_18_5416;
  wire signed [1023:0] t2557_19_5417;
  wire signed [1023:0] t2557_1_5407;
  wire signed [1023:0] t2557_20_5419;
  wire signed [1023:0] t2557_21_5420;
  wire signed [1023:0] t2557_22_5421;
  wire signed [1023:0] t2557_2_5418;
  wire signed [1023:0] t2557_3_5429;
  wire signed [1023:0] t2557_4_5431;
  wire signed [1023:0] t2557_5405;
  wire signed [1023:0] t2557_5_5432;
  wire signed [1023:0] t2557_6_5433;
  wire signed [1023:0] t2557_7_5434;
  wire signed [1023:0] t2557_8_5435;
  wire signed [1023:0] t2557_9_5436;
  wire signed [31:0] t4_5888;
  wire        [63:0] total_0_5554;
  wire        [63:0] total_1_5555;
  wire        [63:0] total_2_5556;
  wire        [63:0] total_3_5557;
  wire        [63:0] total_4_5558;
  wire        [63:0] total_5553;
  wire        [63:0] total_5_5559;
  wire        [63:0] total_6_5560;
  //combinations:
  assign bits_5439 = state2_5753;
  assign block_valid_eq_1 = (block_valid == 1);
  assign c2452_2948 = (!done2_5742 != 0);
  assign c2480_5107 = (t3_5811 < 80);
  assign common3_5830 = (t2497_5227 & 64'd18446744073709551615);
  assign common4_5860 = (t2521_5251 & 64'd18446744073709551615);
  assign last_valid_eq_1 = (last_valid == 1);
  assign new_a3_5831 = (t2503_5233 & 64'd18446744073709551615);
  assign new_a4_5861 = (t2527_5257 & 64'd18446744073709551615);
  assign new_e3_5832 = (t2504_5234 & 64'd18446744073709551615);
  assign new_e4_5862 = (t2528_5258 & 64'd18446744073709551615);
  assign result_ready_eq_1 = (result_ready == 1);
  assign return_0_0_5108 = (t2555_11_5359 & 64'd18446744073709551615);
  assign return_0_1_5109 = (t2555_12_5360 & 64'd18446744073709551615);
  assign return_0_2_5110 = (t2557_5405 & 64'd18446744073709551615);
  assign return_10_5111 = (t2557_9_5436 & 64'd18446744073709551615);
  assign return_11_5112 = (t2557_10_5408 & 64'd18446744073709551615);
  assign return_12_5113 = (t2557_11_5409 & 64'd18446744073709551615);
  assign return_13_5114 = (t2557_12_5410 & 64'd18446744073709551615);
  assign return_14_5115 = (t2557_13_5411 & 64'd18446744073709551615);
  assign return_15_5116 = (t2557_14_5412 & 64'd18446744073709551615);
  assign return_16_5117 = (t2557_15_5413 & 64'd18446744073709551615);
  assign return_17_5118 = (t2557_16_5414 & 64'd18446744073709551615);
  assign return_18_5119 = (t2557_17_5415 & 64'd18446744073709551615);
  assign return_19_5120 = (t2557_18_5416 & 64'd18446744073709551615);
  assign return_1_0_5121 = (t2555_0_0_5355 & 64'd18446744073709551615);
  assign return_1_1_5122 = (t2555_0_1_5356 & 64'd18446744073709551615);
  assign return_1_2_5123 = (t2557_0_5406 & 64'd18446744073709551615);
  assign return_20_5124 = (t2557_19_5417 & 64'd18446744073709551615);
  assign return_21_5125 = (t2557_20_5419 & 64'd18446744073709551615);
  assign return_22_5126 = (t2557_21_5420 & 64'd18446744073709551615);
  assign return_23_5127 = (t2557_22_5421 & 64'd18446744073709551615);
  assign return_2_0_5134 = (t2555_1_0_5361 & 64'd18446744073709551615);
  assign return_2_1_5135 = (t2555_1_1_5362 & 64'd18446744073709551615);
  assign return_2_2_5136 = (t2557_1_5407 & 64'd18446744073709551615);
  assign return_32_5140 = (t2555_5353 & 64'd18446744073709551615);
  assign return_33_5141 = (t2555_0_5354 & 64'd18446744073709551615);
  assign return_34_5142 = (t2555_1_5357 & 64'd18446744073709551615);
  assign return_35_5143 = (t2555_2_5363 & 64'd18446744073709551615);
  assign return_36_5144 = (t2555_3_5366 & 64'd18446744073709551615);
  assign return_37_5145 = (t2555_4_5367 & 64'd18446744073709551615);
  assign return_38_5146 = (t2555_5_5368 & 64'd18446744073709551615);
  assign return_39_5147 = (t2555_6_5369 & 64'd18446744073709551615);
  assign return_3_0_5148 = (t2555_2_0_5364 & 64'd18446744073709551615);
  assign return_3_1_5149 = (t2555_2_1_5365 & 64'd18446744073709551615);
  assign return_3_5137 = (t2557_2_5418 & 64'd18446744073709551615);
  assign return_40_5151 = (t2555_7_5370 & 64'd18446744073709551615);
  assign return_41_5152 = (t2555_8_5371 & 64'd18446744073709551615);
  assign return_42_5153 = (t2555_9_5372 & 64'd18446744073709551615);
  assign return_43_5154 = (t2555_10_5358 & 64'd18446744073709551615);
  assign return_44_5155 = (0 | total_5553);
  assign return_45_5156 = (t2455_0_5180 | total_0_5554);
  assign return_46_5157 = (t2455_1_5181 | total_1_5555);
  assign return_47_5158 = (t2455_2_5182 | total_2_5556);
  assign return_48_5159 = (t2455_3_5183 | total_3_5557);
  assign return_49_5160 = (t2455_4_5184 | total_4_5558);
  assign return_4_5150 = (t2557_3_5429 & 64'd18446744073709551615);
  assign return_50_5162 = (t2455_5_5185 | total_5_5559);
  assign return_51_5163 = (t2455_6_5186 | total_6_5560);
  assign return_52_5164 = (t2551_5291 & 64'd18446744073709551615);
  assign return_53_5165 = (t2551_0_5292 & 64'd18446744073709551615);
  assign return_5_5161 = (t2557_4_5431 & 64'd18446744073709551615);
  assign return_6_5167 = (t2557_5_5432 & 64'd18446744073709551615);
  assign return_7_5168 = (t2557_6_5433 & 64'd18446744073709551615);
  assign return_8_5169 = (t2557_7_5434 & 64'd18446744073709551615);
  assign return_9_5170 = (t2557_8_5435 & 64'd18446744073709551615);
  assign sigma_a3_5829 = (t2487_5217 ^ return_37_5145);
  assign sigma_a4_5859 = (t2511_5241 ^ return_43_5154);
  assign sigma_e3_5828 = (t2483_5213 ^ return_34_5142);
  assign sigma_e4_5858 = (t2507_5237 ^ return_40_5151);
  assign sigma_x_0_5548 = (t2543_0_5276 ^ t2544_0_5278);
  assign sigma_x_5547 = (t2543_5275 ^ t2544_5277);
  assign sigma_z_0_5550 = (t2547_0_5284 ^ t2548_0_5286);
  assign sigma_z_5549 = (t2547_5283 ^ t2548_5285);
  assign start_valid_eq_1 = (start_valid == 1);
  assign t2454_0_5172 = (b3_5798 + return_1_2_5123);
  assign t2454_1_5173 = (c3_5799 + return_2_2_5136);
  assign t2454_2_5174 = (d3_5801 + return_3_5137);
  assign t2454_3_5175 = (e3_5802 + return_4_5150);
  assign t2454_4_5176 = (f3_5803 + return_5_5161);
  assign t2454_5171 = (a3_5797 + return_0_2_5110);
  assign t2454_5_5177 = (g3_5804 + return_6_5167);
  assign t2454_6_5178 = (h3_5805 + return_7_5168);
  assign t2455_0_5180 = (return_44_5155 << 64);
  assign t2455_1_5181 = (return_45_5156 << 64);
  assign t2455_2_5182 = (return_46_5157 << 64);
  assign t2455_3_5183 = (return_47_5158 << 64);
  assign t2455_4_5184 = (return_48_5159 << 64);
  assign t2455_5_5185 = (return_49_5160 << 64);
  assign t2455_6_5186 = (return_50_5162 << 64);
  assign t2483_5213 = (return_32_5140 ^ return_33_5141);
  assign t2487_5217 = (return_35_5143 ^ return_36_5144);
  assign t2490_5220 = K(t3_5811);
  assign t2491_5221 = (t2490_5220 + wa3_5812);
  assign t2492_5222 = (t2491_5221 + h3_5805);
  assign t2493_5223 = (f3_5803 ^ g3_5804);
  assign t2494_5224 = (e3_5802 & t2493_5223);
  assign t2495_5225 = (g3_5804 ^ t2494_5224);
  assign t2496_5226 = (t2492_5222 + t2495_5225);
  assign t2497_5227 = (t2496_5226 + sigma_e3_5828);
  assign t2498_5228 = (common3_5830 + sigma_a3_5829);
  assign t2499_5229 = (a3_5797 & b3_5798);
  assign t2500_5230 = (a3_5797 | b3_5798);
  assign t2501_5231 = (c3_5799 & t2500_5230);
  assign t2502_5232 = (t2499_5229 | t2501_5231);
  assign t2503_5233 = (t2498_5228 + t2502_5232);
  assign t2504_5234 = (common3_5830 + d3_5801);
  assign t2507_5237 = (return_38_5146 ^ return_39_5147);
  assign t2511_5241 = (return_41_5152 ^ return_42_5153);
  assign t2513_5243 = (t3_5811 + 1);
  assign t2514_5244 = K(t2513_5243);
  assign t2515_5245 = (t2514_5244 + wb3_5813);
  assign t2516_5246 = (t2515_5245 + g3_5804);
  assign t2517_5247 = (e3_5802 ^ f3_5803);
  assign t2518_5248 = (new_e3_5832 & t2517_5247);
  assign t2519_5249 = (f3_5803 ^ t2518_5248);
  assign t2520_5250 = (t2516_5246 + t2519_5249);
  assign t2521_5251 = (t2520_5250 + sigma_e4_5858);
  assign t2522_5252 = (common4_5860 + sigma_a4_5859);
  assign t2523_5253 = (new_a3_5831 & a3_5797);
  assign t2524_5254 = (new_a3_5831 | a3_5797);
  assign t2525_5255 = (b3_5798 & t2524_5254);
  assign t2526_5256 = (t2523_5253 | t2525_5255);
  assign t2527_5257 = (t2522_5252 + t2526_5256);
  assign t2528_5258 = (common4_5860 + c3_5799);
  assign t2543_0_5276 = (return_0_1_5109 ^ return_1_1_5122);
  assign t2543_5275 = (return_0_0_5108 ^ return_1_0_5121);
  assign t2544_0_5278 = (wc3_5814 >>> 7);
  assign t2544_5277 = (wb3_5813 >>> 7);
  assign t2547_0_5284 = (return_2_1_5135 ^ return_3_1_5149);
  assign t2547_5283 = (return_2_0_5134 ^ return_3_0_5148);
  assign t2548_0_5286 = (wp3_5827 >>> 6);
  assign t2548_5285 = (wo3_5826 >>> 6);
  assign t2549_0_5288 = (wb3_5813 + sigma_x_0_5548);
  assign t2549_5287 = (wa3_5812 + sigma_x_5547);
  assign t2550_0_5290 = (t2549_0_5288 + wk3_5822);
  assign t2550_5289 = (t2549_5287 + wj3_5821);
  assign t2551_0_5292 = (t2550_0_5290 + sigma_z_0_5550);
  assign t2551_5291 = (t2550_5289 + sigma_z_5549);
  assign t2552_0_0_5295 = (wb3_5813 >>> 8);
  assign t2552_0_1_5296 = (wc3_5814 >>> 8);
  assign t2552_0_5294 = (e3_5802 >>> 18);
  assign t2552_10_5298 = (new_a3_5831 >>> 39);
  assign t2552_11_5299 = (wb3_5813 >>> 1);
  assign t2552_12_5300 = (wc3_5814 >>> 1);
  assign t2552_1_0_5301 = (wo3_5826 >>> 19);
  assign t2552_1_1_5302 = (wp3_5827 >>> 19);
  assign t2552_1_5297 = (e3_5802 >>> 41);
  assign t2552_2_0_5304 = (wo3_5826 >>> 61);
  assign t2552_2_1_5305 = (wp3_5827 >>> 61);
  assign t2552_2_5303 = (a3_5797 >>> 28);
  assign t2552_3_5306 = (a3_5797 >>> 34);
  assign t2552_4_5307 = (a3_5797 >>> 39);
  assign t2552_5293 = (e3_5802 >>> 14);
  assign t2552_5_5308 = (new_e3_5832 >>> 14);
  assign t2552_6_5309 = (new_e3_5832 >>> 18);
  assign t2552_7_5310 = (new_e3_5832 >>> 41);
  assign t2552_8_5311 = (new_a3_5831 >>> 28);
  assign t2552_9_5312 = (new_a3_5831 >>> 34);
  assign t2554_0_0_5335 = (wb3_5813 << 56);
  assign t2554_0_1_5336 = (wc3_5814 << 56);
  assign t2554_0_5334 = (e3_5802 << 46);
  assign t2554_10_5338 = (new_a3_5831 << 25);
  assign t2554_11_5339 = (wb3_5813 << 63);
  assign t2554_12_5340 = (wc3_5814 << 63);
  assign t2554_1_0_5341 = (wo3_5826 << 45);
  assign t2554_1_1_5342 = (wp3_5827 << 45);
  assign t2554_1_5337 = (e3_5802 << 23);
  assign t2554_2_0_5344 = (wo3_5826 << 3);
  assign t2554_2_1_5345 = (wp3_5827 << 3);
  assign t2554_2_5343 = (a3_5797 << 36);
  assign t2554_3_5346 = (a3_5797 << 30);
  assign t2554_4_5347 = (a3_5797 << 25);
  assign t2554_5333 = (e3_5802 << 50);
  assign t2554_5_5348 = (new_e3_5832 << 50);
  assign t2554_6_5349 = (new_e3_5832 << 46);
  assign t2554_7_5350 = (new_e3_5832 << 23);
  assign t2554_8_5351 = (new_a3_5831 << 36);
  assign t2554_9_5352 = (new_a3_5831 << 30);
  assign t2555_0_0_5355 = (t2552_0_0_5295 | t2554_0_0_5335);
  assign t2555_0_1_5356 = (t2552_0_1_5296 | t2554_0_1_5336);
  assign t2555_0_5354 = (t2552_0_5294 | t2554_0_5334);
  assign t2555_10_5358 = (t2552_10_5298 | t2554_10_5338);
  assign t2555_11_5359 = (t2552_11_5299 | t2554_11_5339);
  assign t2555_12_5360 = (t2552_12_5300 | t2554_12_5340);
  assign t2555_1_0_5361 = (t2552_1_0_5301 | t2554_1_0_5341);
  assign t2555_1_1_5362 = (t2552_1_1_5302 | t2554_1_1_5342);
  assign t2555_1_5357 = (t2552_1_5297 | t2554_1_5337);
  assign t2555_2_0_5364 = (t2552_2_0_5304 | t2554_2_0_5344);
  assign t2555_2_1_5365 = (t2552_2_1_5305 | t2554_2_1_5345);
  assign t2555_2_5363 = (t2552_2_5303 | t2554_2_5343);
  assign t2555_3_5366 = (t2552_3_5306 | t2554_3_5346);
  assign t2555_4_5367 = (t2552_4_5307 | t2554_4_5347);
  assign t2555_5353 = (t2552_5293 | t2554_5333);
  assign t2555_5_5368 = (t2552_5_5308 | t2554_5_5348);
  assign t2555_6_5369 = (t2552_6_5309 | t2554_6_5349);
  assign t2555_7_5370 = (t2552_7_5310 | t2554_7_5350);
  assign t2555_8_5371 = (t2552_8_5311 | t2554_8_5351);
  assign t2555_9_5372 = (t2552_9_5312 | t2554_9_5352);
  assign t2557_0_5406 = (bits_5439 >>> 384);
  assign t2557_10_5408 = (return_2_4584 >>> 768);
  assign t2557_11_5409 = (return_2_4584 >>> 704);
  assign t2557_12_5410 = (return_2_4584 >>> 640);
  assign t2557_13_5411 = (return_2_4584 >>> 576);
  assign t2557_14_5412 = (return_2_4584 >>> 512);
  assign t2557_15_5413 = (return_2_4584 >>> 448);
  assign t2557_16_5414 = (return_2_4584 >>> 384);
  assign t2557_17_5415 = (return_2_4584 >>> 320);
  assign t2557_18_5416 = (return_2_4584 >>> 256);
  assign t2557_19_5417 = (return_2_4584 >>> 192);
  assign t2557_1_5407 = (bits_5439 >>> 320);
  assign t2557_20_5419 = (return_2_4584 >>> 128);
  assign t2557_21_5420 = (return_2_4584 >>> 64);
  assign t2557_22_5421 = (return_2_4584 >>> 0);
  assign t2557_2_5418 = (bits_5439 >>> 256);
  assign t2557_3_5429 = (bits_5439 >>> 192);
  assign t2557_4_5431 = (bits_5439 >>> 128);
  assign t2557_5405 = (bits_5439 >>> 448);
  assign t2557_5_5432 = (bits_5439 >>> 64);
  assign t2557_6_5433 = (bits_5439 >>> 0);
  assign t2557_7_5434 = (return_2_4584 >>> 960);
  assign t2557_8_5435 = (return_2_4584 >>> 896);
  assign t2557_9_5436 = (return_2_4584 >>> 832);
  assign t4_5888 = (t3_5811 + 2);
  assign total_0_5554 = (t2454_0_5172 & 64'd18446744073709551615);
  assign total_1_5555 = (t2454_1_5173 & 64'd18446744073709551615);
  assign total_2_5556 = (t2454_2_5174 & 64'd18446744073709551615);
  assign total_3_5557 = (t2454_3_5175 & 64'd18446744073709551615);
  assign total_4_5558 = (t2454_4_5176 & 64'd18446744073709551615);
  assign total_5553 = (t2454_5171 & 64'd18446744073709551615);
  assign total_5_5559 = (t2454_5_5177 & 64'd18446744073709551615);
  assign total_6_5560 = (t2454_6_5178 & 64'd18446744073709551615);
  function [63:0] K (
    input [7:0] K_in
  );
  begin
    case (K_in)
      0: begin
        K = 64'd4794697086780616226;
      end
      1: begin
        K = 64'd8158064640168781261;
      end
      2: begin
        K = 64'd13096744586834688815;
      end
      3: begin
        K = 64'd16840607885511220156;
      end
      4: begin
        K = 64'd4131703408338449720;
      end
      5: begin
        K = 64'd6480981068601479193;
      end
      6: begin
        K = 64'd10538285296894168987;
      end
      7: begin
        K = 64'd12329834152419229976;
      end
      8: begin
        K = 64'd15566598209576043074;
      end
      9: begin
        K = 64'd1334009975649890238;
      end
      10: begin
        K = 64'd2608012711638119052;
      end
      11: begin
        K = 64'd6128411473006802146;
      end
      12: begin
        K = 64'd8268148722764581231;
      end
      13: begin
        K = 64'd9286055187155687089;
      end
      14: begin
        K = 64'd11230858885718282805;
      end
      15: begin
        K = 64'd13951009754708518548;
      end
      16: begin
        K = 64'd16472876342353939154;
      end
      17: begin
        K = 64'd17275323862435702243;
      end
      18: begin
        K = 64'd1135362057144423861;
      end
      19: begin
        K = 64'd2597628984639134821;
      end
      20: begin
        K = 64'd3308224258029322869;
      end
      21: begin
        K = 64'd5365058923640841347;
      end
      22: begin
        K = 64'd6679025012923562964;
      end
      23: begin
        K = 64'd8573033837759648693;
      end
      24: begin
        K = 64'd10970295158949994411;
      end
      25: begin
        K = 64'd12119686244451234320;
      end
      26: begin
        K = 64'd12683024718118986047;
      end
      27: begin
        K = 64'd13788192230050041572;
      end
      28: begin
        K = 64'd14330467153632333762;
      end
      29: begin
        K = 64'd15395433587784984357;
      end
      30: begin
        K = 64'd489312712824947311;
      end
      31: begin
        K = 64'd1452737877330783856;
      end
      32: begin
        K = 64'd2861767655752347644;
      end
      33: begin
        K = 64'd3322285676063803686;
      end
      34: begin
        K = 64'd5560940570517711597;
      end
      35: begin
        K = 64'd5996557281743188959;
      end
      36: begin
        K = 64'd7280758554555802590;
      end
      37: begin
        K = 64'd8532644243296465576;
      end
      38: begin
        K = 64'd9350256976987008742;
      end
      39: begin
        K = 64'd10552545826968843579;
      end
      40: begin
        K = 64'd11727347734174303076;
      end
      41: begin
        K = 64'd12113106623233404929;
      end
      42: begin
        K = 64'd14000437183269869457;
      end
      43: begin
        K = 64'd14369950271660146224;
      end
      44: begin
        K = 64'd15101387698204529176;
      end
      45: begin
        K = 64'd15463397548674623760;
      end
      46: begin
        K = 64'd17586052441742319658;
      end
      47: begin
        K = 64'd1182934255886127544;
      end
      48: begin
        K = 64'd1847814050463011016;
      end
      49: begin
        K = 64'd2177327727835720531;
      end
      50: begin
        K = 64'd2830643537854262169;
      end
      51: begin
        K = 64'd3796741975233480872;
      end
      52: begin
        K = 64'd4115178125766777443;
      end
      53: begin
        K = 64'd5681478168544905931;
      end
      54: begin
        K = 64'd6601373596472566643;
      end
      55: begin
        K = 64'd7507060721942968483;
      end
      56: begin
        K = 64'd8399075790359081724;
      end
      57: begin
        K = 64'd8693463985226723168;
      end
      58: begin
        K = 64'd9568029438360202098;
      end
      59: begin
        K = 64'd10144078919501101548;
      end
      60: begin
        K = 64'd10430055236837252648;
      end
      61: begin
        K = 64'd11840083180663258601;
      end
      62: begin
        K = 64'd13761210420658862357;
      end
      63: begin
        K = 64'd14299343276471374635;
      end
      64: begin
        K = 64'd14566680578165727644;
      end
      65: begin
        K = 64'd15097957966210449927;
      end
      66: begin
        K = 64'd16922976911328602910;
      end
      67: begin
        K = 64'd17689382322260857208;
      end
      68: begin
        K = 64'd500013540394364858;
      end
      69: begin
        K = 64'd748580250866718886;
      end
      70: begin
        K = 64'd1242879168328830382;
      end
      71: begin
        K = 64'd1977374033974150939;
      end
      72: begin
        K = 64'd2944078676154940804;
      end
      73: begin
        K = 64'd3659926193048069267;
      end
      74: begin
        K = 64'd4368137639120453308;
      end
      75: begin
        K = 64'd4836135668995329356;
      end
      76: begin
        K = 64'd5532061633213252278;
      end
      77: begin
        K = 64'd6448918945643986474;
      end
      78: begin
        K = 64'd6902733635092675308;
      end
      79: begin
        K = 64'd7801388544844847127;
      end
    endcase
  end
  endfunction

  always @(posedge clk) begin
    if (rst) begin
      a3_5797 <= 0;
      b3_5798 <= 0;
      block_ready <= 0;
      c3_5799 <= 0;
      d3_5801 <= 0;
      done2_5742 <= 0;
      e3_5802 <= 0;
      f3_5803 <= 0;
      g3_5804 <= 0;
      h3_5805 <= 0;
      last_ready <= 0;
      result_data <= 0;
      result_valid <= 0;
      return_1_4567 <= 0;
      return_2_4584 <= 0;
      start_ready <= 0;
      state2_5753 <= 0;
      t3_5811 <= 0;
      wa3_5812 <= 0;
      wb3_5813 <= 0;
      wc3_5814 <= 0;
      wd3_5815 <= 0;
      we3_5816 <= 0;
      wf3_5817 <= 0;
      wg3_5818 <= 0;
      wh3_5819 <= 0;
      wi3_5820 <= 0;
      wj3_5821 <= 0;
      wk3_5822 <= 0;
      wl3_5823 <= 0;
      wm3_5824 <= 0;
      wn3_5825 <= 0;
      wo3_5826 <= 0;
      wp3_5827 <= 0;
      job_0_state <= Core_0_job_0_b5_S0;
    end else begin
      case (job_0_state)
        Core_0_job_0_b5_S0: begin
          start_ready <= 1;
          /*wait a cycle*/
          job_0_state <= Core_0_job_0_b5_S1;
        end
        Core_0_job_0_b5_S1: begin
          if (start_valid_eq_1 != 0) begin
            start_ready <= 0;
            done2_5742 <= 0;
            state2_5753 <= start_data;
            job_0_state <= Core_0_job_0_L1_while2_S0;
          end else begin
            job_0_state <= Core_0_job_0_b5_S1_waiting0;
          end
        end
        Core_0_job_0_b5_S1_waiting0: begin
          if (start_valid_eq_1 != 0) begin
            start_ready <= 0;
            done2_5742 <= 0;
            state2_5753 <= start_data;
            job_0_state <= Core_0_job_0_L1_while2_S0;
          end else begin
            job_0_state <= Core_0_job_0_b5_S1_waiting0;
          end
        end
        Core_0_job_0_b152_S1: begin
          if (result_ready_eq_1 != 0) begin
            result_valid <= 0;
            job_0_state <= Core_0_job_0_b5_S0;
          end else begin
            job_0_state <= Core_0_job_0_b152_S1_waiting1;
          end
        end
        Core_0_job_0_b152_S1_waiting1: begin
          if (result_ready_eq_1 != 0) begin
            result_valid <= 0;
            job_0_state <= Core_0_job_0_b5_S0;
          end else begin
            job_0_state <= Core_0_job_0_b152_S1_waiting1;
          end
        end
        Core_0_job_0_L1_while2_S0: begin
          if (c2452_2948) begin
            last_ready <= 1;
            /*wait a cycle*/
            job_0_state <= Core_0_job_0_L1_b11_S1;
          end else begin
            result_valid <= 1;
            result_data <= state2_5753;
            /*wait a cycle*/
            job_0_state <= Core_0_job_0_b152_S1;
          end
        end
        Core_0_job_0_L1_b11_S1: begin
          if (last_valid_eq_1 != 0) begin
            last_ready <= 0;
            return_1_4567 <= last_data;
            block_ready <= 1;
            /*wait a cycle*/
            job_0_state <= Core_0_job_0_L1_b11_S2;
          end else begin
            job_0_state <= Core_0_job_0_L1_b11_S1_waiting2;
          end
        end
        Core_0_job_0_L1_b11_S1_waiting2: begin
          if (last_valid_eq_1 != 0) begin
            last_ready <= 0;
            return_1_4567 <= last_data;
            block_ready <= 1;
            /*wait a cycle*/
            job_0_state <= Core_0_job_0_L1_b11_S2;
          end else begin
            job_0_state <= Core_0_job_0_L1_b11_S1_waiting2;
          end
        end
        Core_0_job_0_L1_b11_S2: begin
          if (block_valid_eq_1 != 0) begin
            block_ready <= 0;
            return_2_4584 <= block_data;
            job_0_state <= Core_0_job_0_L1_b22_S0;
          end else begin
            job_0_state <= Core_0_job_0_L1_b11_S2_waiting3;
          end
        end
        Core_0_job_0_L1_b11_S2_waiting3: begin
          if (block_valid_eq_1 != 0) begin
            block_ready <= 0;
            return_2_4584 <= block_data;
            job_0_state <= Core_0_job_0_L1_b22_S0;
          end else begin
            job_0_state <= Core_0_job_0_L1_b11_S2_waiting3;
          end
        end
        Core_0_job_0_L1_b22_S0: begin
          t3_5811 <= 0;
          a3_5797 <= return_0_2_5110;
          b3_5798 <= return_1_2_5123;
          c3_5799 <= return_2_2_5136;
          d3_5801 <= return_3_5137;
          e3_5802 <= return_4_5150;
          f3_5803 <= return_5_5161;
          g3_5804 <= return_6_5167;
          h3_5805 <= return_7_5168;
          wa3_5812 <= return_8_5169;
          wb3_5813 <= return_9_5170;
          wc3_5814 <= return_10_5111;
          wd3_5815 <= return_11_5112;
          we3_5816 <= return_12_5113;
          wf3_5817 <= return_13_5114;
          wg3_5818 <= return_14_5115;
          wh3_5819 <= return_15_5116;
          wi3_5820 <= return_16_5117;
          wj3_5821 <= return_17_5118;
          wk3_5822 <= return_18_5119;
          wl3_5823 <= return_19_5120;
          wm3_5824 <= return_20_5124;
          wn3_5825 <= return_21_5125;
          wo3_5826 <= return_22_5126;
          wp3_5827 <= return_23_5127;
          job_0_state <= Core_0_job_0_L2_fortest72_S0;
        end
        Core_0_job_0_L2_fortest72_S0: begin
          if (c2480_5107) begin
            wd3_5815 <= wf3_5817;
            we3_5816 <= wg3_5818;
            wf3_5817 <= wh3_5819;
            wg3_5818 <= wi3_5820;
            wh3_5819 <= wj3_5821;
            wi3_5820 <= wk3_5822;
            wl3_5823 <= wn3_5825;
            wm3_5824 <= wo3_5826;
            wn3_5825 <= wp3_5827;
            wc3_5814 <= we3_5816;
            wj3_5821 <= wl3_5823;
            wk3_5822 <= wm3_5824;
            wo3_5826 <= return_52_5164;
            wp3_5827 <= return_53_5165;
            a3_5797 <= new_a4_5861;
            b3_5798 <= new_a3_5831;
            c3_5799 <= a3_5797;
            d3_5801 <= b3_5798;
            e3_5802 <= new_e4_5862;
            f3_5803 <= new_e3_5832;
            g3_5804 <= e3_5802;
            h3_5805 <= f3_5803;
            t3_5811 <= t4_5888;
            wa3_5812 <= wc3_5814;
            wb3_5813 <= wd3_5815;
            job_0_state <= Core_0_job_0_L2_fortest72_S0;
          end else begin
            done2_5742 <= return_1_4567;
            state2_5753 <= return_51_5163;
            job_0_state <= Core_0_job_0_L1_while2_S0;
          end
        end
      endcase
    end
  end
endmodule
