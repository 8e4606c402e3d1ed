// Generated from backends/hls/sha2.py by Polyphony 0.4.2. Do not edit: run `make hls`.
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
  localparam Core_0_job_0_L2_while72_S0 = 11;
  localparam Core_0_job_0_b152_S1 = 3;
  localparam Core_0_job_0_b152_S1_waiting1 = 4;
  localparam Core_0_job_0_b5_S0 = 0;
  localparam Core_0_job_0_b5_S1 = 1;
  localparam Core_0_job_0_b5_S1_waiting0 = 2;

  //signals
  reg        [63:0] a3_5841;
  reg        [6:0] ahead3_5842;
  reg        [63:0] b3_5843;
  reg        [63:0] c3_5844;
  reg        [63:0] constant3_5846;
  reg        [63:0] d3_5847;
  reg done2_5781;
  reg        [63:0] e3_5848;
  reg        [63:0] early3_5849;
  reg        [63:0] f3_5850;
  reg        [63:0] g3_5851;
  reg goes_on3_5852;
  reg        [63:0] h3_5853;
  reg        [3:0] job_0_state;
  reg return_1_4594;
  reg        [1023:0] return_2_4611;
  reg        [511:0] state2_5795;
  reg        [63:0] wa3_5860;
  reg        [63:0] wb3_5861;
  reg        [63:0] wc3_5862;
  reg        [63:0] wd3_5863;
  reg        [63:0] we3_5864;
  reg        [63:0] wf3_5865;
  reg        [63:0] wg3_5866;
  reg        [63:0] wh3_5867;
  reg        [63:0] wi3_5868;
  reg        [63:0] wj3_5869;
  reg        [63:0] wk3_5870;
  reg        [63:0] wl3_5871;
  reg        [63:0] wm3_5872;
  reg        [63:0] wn3_5873;
  reg        [63:0] wo3_5874;
  reg        [63:0] wp3_5875;
  wire        [6:0] ahead4_5885;
  wire        [6:0] ahead5_5920;
  wire        [1023:0] bits_5472;
  wire block_valid_eq_1;
  wire c2474_2975;
  wire c2504_5139;
  wire c5751_5751;
  wire c5950_5950;
  wire        [63:0] choice3_5878;
  wire        [63:0] choice4_5913;
  wire        [63:0] constant4_5883;
  wire        [63:0] constant5_5918;
  wire        [63:0] early2_5837;
  wire        [63:0] early4_5882;
  wire        [63:0] early5_5917;
  wire goes_on5_5919;
  wire last_valid_eq_1;
  wire        [63:0] majority3_5879;
  wire        [63:0] majority4_5914;
  wire        [63:0] new_a3_5880;
  wire        [63:0] new_a4_5915;
  wire        [63:0] new_e3_5881;
  wire        [63:0] new_e4_5916;
  wire result_ready_eq_1;
  wire        [63:0] return_0_0_5140;
  wire        [63:0] return_0_1_5141;
  wire        [63:0] return_0_2_5142;
  wire        [63:0] return_10_5143;
  wire        [63:0] return_11_5144;
  wire        [63:0] return_12_5145;
  wire        [63:0] return_13_5146;
  wire        [63:0] return_14_5147;
  wire        [63:0] return_15_5148;
  wire        [63:0] return_16_5149;
  wire        [63:0] return_17_5150;
  wire        [63:0] return_18_5151;
  wire        [63:0] return_19_5152;
  wire        [63:0] return_1_0_5153;
  wire        [63:0] return_1_1_5154;
  wire        [63:0] return_1_2_5155;
  wire        [63:0] return_20_5156;
  wire        [63:0] return_21_5157;
  wire        [63:0] return_22_5158;
  wire        [63:0] return_23_5159;
  wire        [63:0] return_2_0_5166;
  wire        [63:0] return_2_1_5167;
  wire        [63:0] return_2_2_5168;
  wire        [63:0] return_32_5172;
  wire        [63:0] return_33_5173;
  wire        [63:0] return_34_5174;
  wire        [63:0] return_35_5175;
  wire        [63:0] return_36_5176;
  wire        [63:0] return_37_5177;
  wire        [63:0] return_38_5178;
  wire        [63:0] return_39_5179;
  wire        [63:0] return_3_0_5180;
  wire        [63:0] return_3_1_5181;
  wire        [63:0] return_3_5169;
  wire        [63:0] return_40_5183;
  wire        [63:0] return_41_5184;
  wire        [63:0] return_42_5185;
  wire        [63:0] return_43_5186;
  wire        [63:0] return_44_5187;
  wire        [63:0] return_45_5188;
  wire        [511:0] return_46_5189;
  wire        [511:0] return_47_5190;
  wire        [511:0] return_48_5191;
  wire        [511:0] return_49_5192;
  wire        [63:0] return_4_5182;
  wire        [511:0] return_50_5194;
  wire        [511:0] return_51_5195;
  wire        [511:0] return_52_5196;
  wire        [511:0] return_53_5197;
  wire        [63:0] return_5_5193;
  wire        [63:0] return_6_5199;
  wire        [63:0] return_7_5200;
  wire        [63:0] return_8_5201;
  wire        [63:0] return_9_5202;
  wire        [63:0] sigma_a3_5876;
  wire        [63:0] sigma_a4_5911;
  wire        [63:0] sigma_e3_5877;
  wire        [63:0] sigma_e4_5912;
  wire        [63:0] sigma_x_0_5586;
  wire        [63:0] sigma_x_5585;
  wire        [63:0] sigma_z_0_5588;
  wire        [63:0] sigma_z_5587;
  wire start_valid_eq_1;
  wire        [63:0] t2476_0_5204;
  wire        [63:0] t2476_1_5205;
  wire        [63:0] t2476_2_5206;
  wire        [63:0] t2476_3_5207;
  wire        [63:0] t2476_4_5208;
  wire        [63:0] t2476_5203;
  wire        [63:0] t2476_5_5209;
  wire        [63:0] t2476_6_5210;
  wire signed [511:0] t2477_0_5212;
  wire signed [511:0] t2477_1_5213;
  wire signed [511:0] t2477_2_5214;
  wire signed [511:0] t2477_3_5215;
  wire signed [511:0] t2477_4_5216;
  wire signed [511:0] t2477_5_5217;
  wire signed [511:0] t2477_6_5218;
  wire signed [63:0] t2502_5243;
  wire signed [63:0] t2503_5244;
  wire        [63:0] t2507_5247;
  wire        [63:0] t2511_5251;
  wire        [63:0] t2513_5253;
  wire        [63:0] t2514_5254;
  wire        [63:0] t2515_5255;
  wire        [63:0] t2516_5256;
  wire        [63:0] t2517_5257;
  wire        [63:0] t2518_5258;
  wire        [63:0] t2519_5259;
  wire        [63:0] t2520_5260;
  wire        [63:0] t2521_5261;
  wire        [63:0] t2522_5262;
  wire        [63:0] t2523_5263;
  wire        [63:0] t2524_5264;
  wire        [63:0] t2525_5265;
  wire        [63:0] t2526_5266;
  wire        [63:0] t2530_5270;
  wire        [63:0] t2534_5274;
  wire        [63:0] t2536_5276;
  wire        [63:0] t2537_5277;
  wire        [63:0] t2538_5278;
  wire        [63:0] t2539_5279;
  wire        [63:0] t2540_5280;
  wire        [63:0] t2541_5281;
  wire        [63:0] t2542_5282;
  wire        [63:0] t2543_5283;
  wire        [63:0] t2544_5284;
  wire        [63:0] t2545_5285;
  wire        [63:0] t2546_5286;
  wire        [63:0] t2547_5287;
  wire        [63:0] t2548_5288;
  wire        [63:0] t2549_5289;
  wire        [63:0] t2565_0_5308;
  wire        [63:0] t2565_5307;
  wire signed [63:0] t2566_0_5310;
  wire signed [63:0] t2566_5309;
  wire        [63:0] t2569_0_5316;
  wire        [63:0] t2569_5315;
  wire signed [63:0] t2570_0_5318;
  wire signed [63:0] t2570_5317;
  wire        [63:0] t2571_0_5320;
  wire        [63:0] t2571_5319;
  wire        [63:0] t2572_0_5322;
  wire        [63:0] t2572_5321;
  wire        [63:0] t2573_0_5324;
  wire        [63:0] t2573_5323;
  wire signed [63:0] t2574_0_0_5327;
  wire signed [63:0] t2574_0_1_5328;
  wire signed [63:0] t2574_0_5326;
  wire signed [63:0] t2574_10_5330;
  wire signed [63:0] t2574_11_5331;
  wire signed [63:0] t2574_12_5332;
  wire signed [63:0] t2574_1_0_5333;
  wire signed [63:0] t2574_1_1_5334;
  wire signed [63:0] t2574_1_5329;
  wire signed [63:0] t2574_2_0_5336;
  wire signed [63:0] t2574_2_1_5337;
  wire signed [63:0] t2574_2_5335;
  wire signed [63:0] t2574_3_5338;
  wire signed [63:0] t2574_4_5339;
  wire signed [63:0] t2574_5325;
  wire signed [63:0] t2574_5_5340;
  wire signed [63:0] t2574_6_5341;
  wire signed [63:0] t2574_7_5342;
  wire signed [63:0] t2574_8_5343;
  wire signed [63:0] t2574_9_5344;
  wire signed [63:0] t2576_0_0_5367;
  wire signed [63:0] t2576_0_1_5368;
  wire signed [63:0] t2576_0_5366;
  wire signed [63:0] t2576_10_5370;
  wire signed [63:0] t2576_11_5371;
  wire signed [63:0] t2576_12_5372;
  wire signed [63:0] t2576_1_0_5373;
  wire signed [63:0] t2576_1_1_5374;
  wire signed [63:0] t2576_1_5369;
  wire signed [63:0] t2576_2_0_5376;
  wire signed [63:0] t2576_2_1_5377;
  wire signed [63:0] t2576_2_5375;
  wire signed [63:0] t2576_3_5378;
  wire signed [63:0] t2576_4_5379;
  wire signed [63:0] t2576_5365;
  wire signed [63:0] t2576_5_5380;
  wire signed [63:0] t2576_6_5381;
  wire signed [63:0] t2576_7_5382;
  wire signed [63:0] t2576_8_5383;
  wire signed [63:0] t2576_9_5384;
  wire signed [63:0] t2577_0_0_5387;
  wire signed [63:0] t2577_0_1_5388;
  wire signed [63:0] t2577_0_5386;
  wire signed [63:0] t2577_10_5390;
  wire signed [63:0] t2577_11_5391;
  wire signed [63:0] t2577_12_5392;
  wire signed [63:0] t2577_1_0_5393;
  wire signed [63:0] t2577_1_1_5394;
  wire signed [63:0] t2577_1_5389;
  wire signed [63:0] t2577_2_0_5396;
  wire signed [63:0] t2577_2_1_5397;
  wire signed [63:0] t2577_2_5395;
  wire signed [63:0] t2577_3_5398;
  wire signed [63:0] t2577_4_5399;
  wire signed [63:0] t2577_5385;
  wire signed [63:0] t2577_5_5400;
  wire signed [63:0] t2577_6_5401;
  wire signed [63:0] t2577_7_5402;
  wire signed [63:0] t2577_8_5403;
  wire signed [63:0] t2577_9_5404;
  wire signed [1023:0] t2579_0_5438;
  wire signed [1023:0] t2579_10_5440;
  wire signed [1023:0] t2579_11_5441;
  wire signed [1023:0] t2579_12_5442;
  wire signed [1023:0] t2579_13_5443;
  wire signed [1023:0] t2579_14_5444;
  wire signed [1023:0] t2579_15_5445;
  wire signed [1023:0] t2579_16_5446;
  wire signed [1023:0] t2579_17_5447;
  wire signed [1023:0] t2579_18_5448;
  wire signed [1023:0] t2579_19_5449;
  wire signed [1023:0] t2579_1_5439;
  wire signed [1023:0] t2579_20_5451;
  wire signed [1023:0] t2579_21_5452;
  wire signed [1023:0] t2579_22_5453;
  wire signed [1023:0] t2579_2_5450;
  wire signed [1023:0] t2579_3_5461;
  wire signed [1023:0] t2579_4_5463;
  wire signed [1023:0] t2579_5437;
  wire signed [1023:0] t2579_5_5464;
  wire signed [1023:0] t2579_6_5465;
  wire signed [1023:0] t2579_7_5466;
  wire signed [1023:0] t2579_8_5467;
  wire signed [1023:0] t2579_9_5468;
  wire        [63:0] total_0_5591;
  wire        [63:0] total_1_5592;
  wire        [63:0] total_2_5593;
  wire        [63:0] total_3_5594;
  wire        [63:0] total_4_5595;
  wire        [63:0] total_5590;
  wire        [63:0] total_5_5596;
  wire        [63:0] total_6_5597;
  //combinations:
  assign ahead4_5885 = (ahead3_5842 + 1);
  assign ahead5_5920 = (ahead4_5885 + 1);
  assign bits_5472 = state2_5795;
  assign block_valid_eq_1 = (block_valid == 1);
  assign c2474_2975 = (!done2_5781 != 0);
  assign c2504_5139 = (goes_on3_5852 != 0);
  assign choice3_5878 = (g3_5851 ^ t2514_5254);
  assign choice4_5913 = (f3_5850 ^ t2537_5277);
  assign constant4_5883 = sha_K(ahead3_5842);
  assign constant5_5918 = sha_K(ahead4_5885);
  assign early2_5837 = (t2503_5244 & 64'd18446744073709551615);
  assign early4_5882 = (t2526_5266 & 64'd18446744073709551615);
  assign early5_5917 = (t2549_5289 & 64'd18446744073709551615);
  assign goes_on5_5919 = (ahead4_5885 != 81);
  assign last_valid_eq_1 = (last_valid == 1);
  assign majority3_5879 = (t2515_5255 | t2517_5257);
  assign majority4_5914 = (t2538_5278 | t2540_5280);
  assign new_a3_5880 = (t2521_5261 & 64'd18446744073709551615);
  assign new_a4_5915 = (t2544_5284 & 64'd18446744073709551615);
  assign new_e3_5881 = (t2524_5264 & 64'd18446744073709551615);
  assign new_e4_5916 = (t2547_5287 & 64'd18446744073709551615);
  assign result_ready_eq_1 = (result_ready == 1);
  assign return_0_0_5140 = (t2577_11_5391 & 64'd18446744073709551615);
  assign return_0_1_5141 = (t2577_12_5392 & 64'd18446744073709551615);
  assign return_0_2_5142 = (t2579_5437 & 64'd18446744073709551615);
  assign return_10_5143 = (t2579_9_5468 & 64'd18446744073709551615);
  assign return_11_5144 = (t2579_10_5440 & 64'd18446744073709551615);
  assign return_12_5145 = (t2579_11_5441 & 64'd18446744073709551615);
  assign return_13_5146 = (t2579_12_5442 & 64'd18446744073709551615);
  assign return_14_5147 = (t2579_13_5443 & 64'd18446744073709551615);
  assign return_15_5148 = (t2579_14_5444 & 64'd18446744073709551615);
  assign return_16_5149 = (t2579_15_5445 & 64'd18446744073709551615);
  assign return_17_5150 = (t2579_16_5446 & 64'd18446744073709551615);
  assign return_18_5151 = (t2579_17_5447 & 64'd18446744073709551615);
  assign return_19_5152 = (t2579_18_5448 & 64'd18446744073709551615);
  assign return_1_0_5153 = (t2577_0_0_5387 & 64'd18446744073709551615);
  assign return_1_1_5154 = (t2577_0_1_5388 & 64'd18446744073709551615);
  assign return_1_2_5155 = (t2579_0_5438 & 64'd18446744073709551615);
  assign return_20_5156 = (t2579_19_5449 & 64'd18446744073709551615);
  assign return_21_5157 = (t2579_20_5451 & 64'd18446744073709551615);
  assign return_22_5158 = (t2579_21_5452 & 64'd18446744073709551615);
  assign return_23_5159 = (t2579_22_5453 & 64'd18446744073709551615);
  assign return_2_0_5166 = (t2577_1_0_5393 & 64'd18446744073709551615);
  assign return_2_1_5167 = (t2577_1_1_5394 & 64'd18446744073709551615);
  assign return_2_2_5168 = (t2579_1_5439 & 64'd18446744073709551615);
  assign return_32_5172 = (t2577_5385 & 64'd18446744073709551615);
  assign return_33_5173 = (t2577_0_5386 & 64'd18446744073709551615);
  assign return_34_5174 = (t2577_1_5389 & 64'd18446744073709551615);
  assign return_35_5175 = (t2577_2_5395 & 64'd18446744073709551615);
  assign return_36_5176 = (t2577_3_5398 & 64'd18446744073709551615);
  assign return_37_5177 = (t2577_4_5399 & 64'd18446744073709551615);
  assign return_38_5178 = (t2577_5_5400 & 64'd18446744073709551615);
  assign return_39_5179 = (t2577_6_5401 & 64'd18446744073709551615);
  assign return_3_0_5180 = (t2577_2_0_5396 & 64'd18446744073709551615);
  assign return_3_1_5181 = (t2577_2_1_5397 & 64'd18446744073709551615);
  assign return_3_5169 = (t2579_2_5450 & 64'd18446744073709551615);
  assign return_40_5183 = (t2577_7_5402 & 64'd18446744073709551615);
  assign return_41_5184 = (t2577_8_5403 & 64'd18446744073709551615);
  assign return_42_5185 = (t2577_9_5404 & 64'd18446744073709551615);
  assign return_43_5186 = (t2577_10_5390 & 64'd18446744073709551615);
  assign return_44_5187 = (t2573_5323 & 64'd18446744073709551615);
  assign return_45_5188 = (t2573_0_5324 & 64'd18446744073709551615);
  assign return_46_5189 = (0 | total_5590);
  assign return_47_5190 = (t2477_0_5212 | total_0_5591);
  assign return_48_5191 = (t2477_1_5213 | total_1_5592);
  assign return_49_5192 = (t2477_2_5214 | total_2_5593);
  assign return_4_5182 = (t2579_3_5461 & 64'd18446744073709551615);
  assign return_50_5194 = (t2477_3_5215 | total_3_5594);
  assign return_51_5195 = (t2477_4_5216 | total_4_5595);
  assign return_52_5196 = (t2477_5_5217 | total_5_5596);
  assign return_53_5197 = (t2477_6_5218 | total_6_5597);
  assign return_5_5193 = (t2579_4_5463 & 64'd18446744073709551615);
  assign return_6_5199 = (t2579_5_5464 & 64'd18446744073709551615);
  assign return_7_5200 = (t2579_6_5465 & 64'd18446744073709551615);
  assign return_8_5201 = (t2579_7_5466 & 64'd18446744073709551615);
  assign return_9_5202 = (t2579_8_5467 & 64'd18446744073709551615);
  assign sigma_a3_5876 = (t2507_5247 ^ return_34_5174);
  assign sigma_a4_5911 = (t2530_5270 ^ return_40_5183);
  assign sigma_e3_5877 = (t2511_5251 ^ return_37_5177);
  assign sigma_e4_5912 = (t2534_5274 ^ return_43_5186);
  assign sigma_x_0_5586 = (t2565_0_5308 ^ t2566_0_5310);
  assign sigma_x_5585 = (t2565_5307 ^ t2566_5309);
  assign sigma_z_0_5588 = (t2569_0_5316 ^ t2570_0_5318);
  assign sigma_z_5587 = (t2569_5315 ^ t2570_5317);
  assign start_valid_eq_1 = (start_valid == 1);
  assign t2476_0_5204 = (b3_5843 + return_1_2_5155);
  assign t2476_1_5205 = (c3_5844 + return_2_2_5168);
  assign t2476_2_5206 = (d3_5847 + return_3_5169);
  assign t2476_3_5207 = (e3_5848 + return_4_5182);
  assign t2476_4_5208 = (f3_5850 + return_5_5193);
  assign t2476_5203 = (a3_5841 + return_0_2_5142);
  assign t2476_5_5209 = (g3_5851 + return_6_5199);
  assign t2476_6_5210 = (h3_5853 + return_7_5200);
  assign t2477_0_5212 = (return_46_5189 << 64);
  assign t2477_1_5213 = (return_47_5190 << 64);
  assign t2477_2_5214 = (return_48_5191 << 64);
  assign t2477_3_5215 = (return_49_5192 << 64);
  assign t2477_4_5216 = (return_50_5194 << 64);
  assign t2477_5_5217 = (return_51_5195 << 64);
  assign t2477_6_5218 = (return_52_5196 << 64);
  assign t2502_5243 = (64'd4794697086780616226 + return_8_5201);
  assign t2503_5244 = (t2502_5243 + return_7_5200);
  assign t2507_5247 = (return_32_5172 ^ return_33_5173);
  assign t2511_5251 = (return_35_5175 ^ return_36_5176);
  assign t2513_5253 = (f3_5850 ^ g3_5851);
  assign t2514_5254 = (e3_5848 & t2513_5253);
  assign t2515_5255 = (a3_5841 & b3_5843);
  assign t2516_5256 = (a3_5841 | b3_5843);
  assign t2517_5257 = (c3_5844 & t2516_5256);
  assign t2518_5258 = (early3_5849 + majority3_5879);
  assign t2519_5259 = (t2518_5258 + sigma_a3_5876);
  assign t2520_5260 = (t2519_5259 + choice3_5878);
  assign t2521_5261 = (t2520_5260 + sigma_e3_5877);
  assign t2522_5262 = (early3_5849 + d3_5847);
  assign t2523_5263 = (t2522_5262 + choice3_5878);
  assign t2524_5264 = (t2523_5263 + sigma_e3_5877);
  assign t2525_5265 = (constant3_5846 + wb3_5861);
  assign t2526_5266 = (t2525_5265 + g3_5851);
  assign t2530_5270 = (return_38_5178 ^ return_39_5179);
  assign t2534_5274 = (return_41_5184 ^ return_42_5185);
  assign t2536_5276 = (e3_5848 ^ f3_5850);
  assign t2537_5277 = (new_e3_5881 & t2536_5276);
  assign t2538_5278 = (new_a3_5880 & a3_5841);
  assign t2539_5279 = (new_a3_5880 | a3_5841);
  assign t2540_5280 = (b3_5843 & t2539_5279);
  assign t2541_5281 = (early4_5882 + majority4_5914);
  assign t2542_5282 = (t2541_5281 + sigma_a4_5911);
  assign t2543_5283 = (t2542_5282 + choice4_5913);
  assign t2544_5284 = (t2543_5283 + sigma_e4_5912);
  assign t2545_5285 = (early4_5882 + c3_5844);
  assign t2546_5286 = (t2545_5285 + choice4_5913);
  assign t2547_5287 = (t2546_5286 + sigma_e4_5912);
  assign t2548_5288 = (constant4_5883 + wc3_5862);
  assign t2549_5289 = (t2548_5288 + f3_5850);
  assign t2565_0_5308 = (return_0_1_5141 ^ return_1_1_5154);
  assign t2565_5307 = (return_0_0_5140 ^ return_1_0_5153);
  assign t2566_0_5310 = (wc3_5862 >>> 7);
  assign t2566_5309 = (wb3_5861 >>> 7);
  assign t2569_0_5316 = (return_2_1_5167 ^ return_3_1_5181);
  assign t2569_5315 = (return_2_0_5166 ^ return_3_0_5180);
  assign t2570_0_5318 = (wp3_5875 >>> 6);
  assign t2570_5317 = (wo3_5874 >>> 6);
  assign t2571_0_5320 = (wb3_5861 + sigma_x_0_5586);
  assign t2571_5319 = (wa3_5860 + sigma_x_5585);
  assign t2572_0_5322 = (t2571_0_5320 + wk3_5870);
  assign t2572_5321 = (t2571_5319 + wj3_5869);
  assign t2573_0_5324 = (t2572_0_5322 + sigma_z_0_5588);
  assign t2573_5323 = (t2572_5321 + sigma_z_5587);
  assign t2574_0_0_5327 = (wb3_5861 >>> 8);
  assign t2574_0_1_5328 = (wc3_5862 >>> 8);
  assign t2574_0_5326 = (a3_5841 >>> 34);
  assign t2574_10_5330 = (new_e3_5881 >>> 41);
  assign t2574_11_5331 = (wb3_5861 >>> 1);
  assign t2574_12_5332 = (wc3_5862 >>> 1);
  assign t2574_1_0_5333 = (wo3_5874 >>> 19);
  assign t2574_1_1_5334 = (wp3_5875 >>> 19);
  assign t2574_1_5329 = (a3_5841 >>> 39);
  assign t2574_2_0_5336 = (wo3_5874 >>> 61);
  assign t2574_2_1_5337 = (wp3_5875 >>> 61);
  assign t2574_2_5335 = (e3_5848 >>> 14);
  assign t2574_3_5338 = (e3_5848 >>> 18);
  assign t2574_4_5339 = (e3_5848 >>> 41);
  assign t2574_5325 = (a3_5841 >>> 28);
  assign t2574_5_5340 = (new_a3_5880 >>> 28);
  assign t2574_6_5341 = (new_a3_5880 >>> 34);
  assign t2574_7_5342 = (new_a3_5880 >>> 39);
  assign t2574_8_5343 = (new_e3_5881 >>> 14);
  assign t2574_9_5344 = (new_e3_5881 >>> 18);
  assign t2576_0_0_5367 = (wb3_5861 << 56);
  assign t2576_0_1_5368 = (wc3_5862 << 56);
  assign t2576_0_5366 = (a3_5841 << 30);
  assign t2576_10_5370 = (new_e3_5881 << 23);
  assign t2576_11_5371 = (wb3_5861 << 63);
  assign t2576_12_5372 = (wc3_5862 << 63);
  assign t2576_1_0_5373 = (wo3_5874 << 45);
  assign t2576_1_1_5374 = (wp3_5875 << 45);
  assign t2576_1_5369 = (a3_5841 << 25);
  assign t2576_2_0_5376 = (wo3_5874 << 3);
  assign t2576_2_1_5377 = (wp3_5875 << 3);
  assign t2576_2_5375 = (e3_5848 << 50);
  assign t2576_3_5378 = (e3_5848 << 46);
  assign t2576_4_5379 = (e3_5848 << 23);
  assign t2576_5365 = (a3_5841 << 36);
  assign t2576_5_5380 = (new_a3_5880 << 36);
  assign t2576_6_5381 = (new_a3_5880 << 30);
  assign t2576_7_5382 = (new_a3_5880 << 25);
  assign t2576_8_5383 = (new_e3_5881 << 50);
  assign t2576_9_5384 = (new_e3_5881 << 46);
  assign t2577_0_0_5387 = (t2574_0_0_5327 | t2576_0_0_5367);
  assign t2577_0_1_5388 = (t2574_0_1_5328 | t2576_0_1_5368);
  assign t2577_0_5386 = (t2574_0_5326 | t2576_0_5366);
  assign t2577_10_5390 = (t2574_10_5330 | t2576_10_5370);
  assign t2577_11_5391 = (t2574_11_5331 | t2576_11_5371);
  assign t2577_12_5392 = (t2574_12_5332 | t2576_12_5372);
  assign t2577_1_0_5393 = (t2574_1_0_5333 | t2576_1_0_5373);
  assign t2577_1_1_5394 = (t2574_1_1_5334 | t2576_1_1_5374);
  assign t2577_1_5389 = (t2574_1_5329 | t2576_1_5369);
  assign t2577_2_0_5396 = (t2574_2_0_5336 | t2576_2_0_5376);
  assign t2577_2_1_5397 = (t2574_2_1_5337 | t2576_2_1_5377);
  assign t2577_2_5395 = (t2574_2_5335 | t2576_2_5375);
  assign t2577_3_5398 = (t2574_3_5338 | t2576_3_5378);
  assign t2577_4_5399 = (t2574_4_5339 | t2576_4_5379);
  assign t2577_5385 = (t2574_5325 | t2576_5365);
  assign t2577_5_5400 = (t2574_5_5340 | t2576_5_5380);
  assign t2577_6_5401 = (t2574_6_5341 | t2576_6_5381);
  assign t2577_7_5402 = (t2574_7_5342 | t2576_7_5382);
  assign t2577_8_5403 = (t2574_8_5343 | t2576_8_5383);
  assign t2577_9_5404 = (t2574_9_5344 | t2576_9_5384);
  assign t2579_0_5438 = (bits_5472 >>> 384);
  assign t2579_10_5440 = (return_2_4611 >>> 768);
  assign t2579_11_5441 = (return_2_4611 >>> 704);
  assign t2579_12_5442 = (return_2_4611 >>> 640);
  assign t2579_13_5443 = (return_2_4611 >>> 576);
  assign t2579_14_5444 = (return_2_4611 >>> 512);
  assign t2579_15_5445 = (return_2_4611 >>> 448);
  assign t2579_16_5446 = (return_2_4611 >>> 384);
  assign t2579_17_5447 = (return_2_4611 >>> 320);
  assign t2579_18_5448 = (return_2_4611 >>> 256);
  assign t2579_19_5449 = (return_2_4611 >>> 192);
  assign t2579_1_5439 = (bits_5472 >>> 320);
  assign t2579_20_5451 = (return_2_4611 >>> 128);
  assign t2579_21_5452 = (return_2_4611 >>> 64);
  assign t2579_22_5453 = (return_2_4611 >>> 0);
  assign t2579_2_5450 = (bits_5472 >>> 256);
  assign t2579_3_5461 = (bits_5472 >>> 192);
  assign t2579_4_5463 = (bits_5472 >>> 128);
  assign t2579_5437 = (bits_5472 >>> 448);
  assign t2579_5_5464 = (bits_5472 >>> 64);
  assign t2579_6_5465 = (bits_5472 >>> 0);
  assign t2579_7_5466 = (return_2_4611 >>> 960);
  assign t2579_8_5467 = (return_2_4611 >>> 896);
  assign t2579_9_5468 = (return_2_4611 >>> 832);
  assign total_0_5591 = (t2476_0_5204 & 64'd18446744073709551615);
  assign total_1_5592 = (t2476_1_5205 & 64'd18446744073709551615);
  assign total_2_5593 = (t2476_2_5206 & 64'd18446744073709551615);
  assign total_3_5594 = (t2476_3_5207 & 64'd18446744073709551615);
  assign total_4_5595 = (t2476_4_5208 & 64'd18446744073709551615);
  assign total_5590 = (t2476_5203 & 64'd18446744073709551615);
  assign total_5_5596 = (t2476_5_5209 & 64'd18446744073709551615);
  assign total_6_5597 = (t2476_6_5210 & 64'd18446744073709551615);
  function [63:0] sha_K (
    input [7:0] sha_K_in
  );
  begin
    case (sha_K_in)
      0: begin
        sha_K = 64'd4794697086780616226;
      end
      1: begin
        sha_K = 64'd8158064640168781261;
      end
      2: begin
        sha_K = 64'd13096744586834688815;
      end
      3: begin
        sha_K = 64'd16840607885511220156;
      end
      4: begin
        sha_K = 64'd4131703408338449720;
      end
      5: begin
        sha_K = 64'd6480981068601479193;
      end
      6: begin
        sha_K = 64'd10538285296894168987;
      end
      7: begin
        sha_K = 64'd12329834152419229976;
      end
      8: begin
        sha_K = 64'd15566598209576043074;
      end
      9: begin
        sha_K = 64'd1334009975649890238;
      end
      10: begin
        sha_K = 64'd2608012711638119052;
      end
      11: begin
        sha_K = 64'd6128411473006802146;
      end
      12: begin
        sha_K = 64'd8268148722764581231;
      end
      13: begin
        sha_K = 64'd9286055187155687089;
      end
      14: begin
        sha_K = 64'd11230858885718282805;
      end
      15: begin
        sha_K = 64'd13951009754708518548;
      end
      16: begin
        sha_K = 64'd16472876342353939154;
      end
      17: begin
        sha_K = 64'd17275323862435702243;
      end
      18: begin
        sha_K = 64'd1135362057144423861;
      end
      19: begin
        sha_K = 64'd2597628984639134821;
      end
      20: begin
        sha_K = 64'd3308224258029322869;
      end
      21: begin
        sha_K = 64'd5365058923640841347;
      end
      22: begin
        sha_K = 64'd6679025012923562964;
      end
      23: begin
        sha_K = 64'd8573033837759648693;
      end
      24: begin
        sha_K = 64'd10970295158949994411;
      end
      25: begin
        sha_K = 64'd12119686244451234320;
      end
      26: begin
        sha_K = 64'd12683024718118986047;
      end
      27: begin
        sha_K = 64'd13788192230050041572;
      end
      28: begin
        sha_K = 64'd14330467153632333762;
      end
      29: begin
        sha_K = 64'd15395433587784984357;
      end
      30: begin
        sha_K = 64'd489312712824947311;
      end
      31: begin
        sha_K = 64'd1452737877330783856;
      end
      32: begin
        sha_K = 64'd2861767655752347644;
      end
      33: begin
        sha_K = 64'd3322285676063803686;
      end
      34: begin
        sha_K = 64'd5560940570517711597;
      end
      35: begin
        sha_K = 64'd5996557281743188959;
      end
      36: begin
        sha_K = 64'd7280758554555802590;
      end
      37: begin
        sha_K = 64'd8532644243296465576;
      end
      38: begin
        sha_K = 64'd9350256976987008742;
      end
      39: begin
        sha_K = 64'd10552545826968843579;
      end
      40: begin
        sha_K = 64'd11727347734174303076;
      end
      41: begin
        sha_K = 64'd12113106623233404929;
      end
      42: begin
        sha_K = 64'd14000437183269869457;
      end
      43: begin
        sha_K = 64'd14369950271660146224;
      end
      44: begin
        sha_K = 64'd15101387698204529176;
      end
      45: begin
        sha_K = 64'd15463397548674623760;
      end
      46: begin
        sha_K = 64'd17586052441742319658;
      end
      47: begin
        sha_K = 64'd1182934255886127544;
      end
      48: begin
        sha_K = 64'd1847814050463011016;
      end
      49: begin
        sha_K = 64'd2177327727835720531;
      end
      50: begin
        sha_K = 64'd2830643537854262169;
      end
      51: begin
        sha_K = 64'd3796741975233480872;
      end
      52: begin
        sha_K = 64'd4115178125766777443;
      end
      53: begin
        sha_K = 64'd5681478168544905931;
      end
      54: begin
        sha_K = 64'd6601373596472566643;
      end
      55: begin
        sha_K = 64'd7507060721942968483;
      end
      56: begin
        sha_K = 64'd8399075790359081724;
      end
      57: begin
        sha_K = 64'd8693463985226723168;
      end
      58: begin
        sha_K = 64'd9568029438360202098;
      end
      59: begin
        sha_K = 64'd10144078919501101548;
      end
      60: begin
        sha_K = 64'd10430055236837252648;
      end
      61: begin
        sha_K = 64'd11840083180663258601;
      end
      62: begin
        sha_K = 64'd13761210420658862357;
      end
      63: begin
        sha_K = 64'd14299343276471374635;
      end
      64: begin
        sha_K = 64'd14566680578165727644;
      end
      65: begin
        sha_K = 64'd15097957966210449927;
      end
      66: begin
        sha_K = 64'd16922976911328602910;
      end
      67: begin
        sha_K = 64'd17689382322260857208;
      end
      68: begin
        sha_K = 64'd500013540394364858;
      end
      69: begin
        sha_K = 64'd748580250866718886;
      end
      70: begin
        sha_K = 64'd1242879168328830382;
      end
      71: begin
        sha_K = 64'd1977374033974150939;
      end
      72: begin
        sha_K = 64'd2944078676154940804;
      end
      73: begin
        sha_K = 64'd3659926193048069267;
      end
      74: begin
        sha_K = 64'd4368137639120453308;
      end
      75: begin
        sha_K = 64'd4836135668995329356;
      end
      76: begin
        sha_K = 64'd5532061633213252278;
      end
      77: begin
        sha_K = 64'd6448918945643986474;
      end
      78: begin
        sha_K = 64'd6902733635092675308;
      end
      79: begin
        sha_K = 64'd7801388544844847127;
      end
      80: begin
        sha_K = 0;
      end
      81: begin
        sha_K = 0;
      end
    endcase
  end
  endfunction

  always @(posedge clk) begin
    if (rst) begin
      a3_5841 <= 0;
      ahead3_5842 <= 0;
      b3_5843 <= 0;
      block_ready <= 0;
      c3_5844 <= 0;
      constant3_5846 <= 0;
      d3_5847 <= 0;
      done2_5781 <= 0;
      e3_5848 <= 0;
      early3_5849 <= 0;
      f3_5850 <= 0;
      g3_5851 <= 0;
      goes_on3_5852 <= 0;
      h3_5853 <= 0;
      last_ready <= 0;
      result_data <= 0;
      result_valid <= 0;
      return_1_4594 <= 0;
      return_2_4611 <= 0;
      start_ready <= 0;
      state2_5795 <= 0;
      wa3_5860 <= 0;
      wb3_5861 <= 0;
      wc3_5862 <= 0;
      wd3_5863 <= 0;
      we3_5864 <= 0;
      wf3_5865 <= 0;
      wg3_5866 <= 0;
      wh3_5867 <= 0;
      wi3_5868 <= 0;
      wj3_5869 <= 0;
      wk3_5870 <= 0;
      wl3_5871 <= 0;
      wm3_5872 <= 0;
      wn3_5873 <= 0;
      wo3_5874 <= 0;
      wp3_5875 <= 0;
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
            done2_5781 <= 0;
            state2_5795 <= start_data;
            job_0_state <= Core_0_job_0_L1_while2_S0;
          end else begin
            job_0_state <= Core_0_job_0_b5_S1_waiting0;
          end
        end
        Core_0_job_0_b5_S1_waiting0: begin
          if (start_valid_eq_1 != 0) begin
            start_ready <= 0;
            done2_5781 <= 0;
            state2_5795 <= start_data;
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
          if (c2474_2975) begin
            last_ready <= 1;
            /*wait a cycle*/
            job_0_state <= Core_0_job_0_L1_b11_S1;
          end else begin
            result_valid <= 1;
            result_data <= state2_5795;
            /*wait a cycle*/
            job_0_state <= Core_0_job_0_b152_S1;
          end
        end
        Core_0_job_0_L1_b11_S1: begin
          if (last_valid_eq_1 != 0) begin
            last_ready <= 0;
            return_1_4594 <= last_data;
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
            return_1_4594 <= last_data;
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
            return_2_4611 <= block_data;
            job_0_state <= Core_0_job_0_L1_b22_S0;
          end else begin
            job_0_state <= Core_0_job_0_L1_b11_S2_waiting3;
          end
        end
        Core_0_job_0_L1_b11_S2_waiting3: begin
          if (block_valid_eq_1 != 0) begin
            block_ready <= 0;
            return_2_4611 <= block_data;
            job_0_state <= Core_0_job_0_L1_b22_S0;
          end else begin
            job_0_state <= Core_0_job_0_L1_b11_S2_waiting3;
          end
        end
        Core_0_job_0_L1_b22_S0: begin
          ahead3_5842 <= 2;
          constant3_5846 <= 64'd8158064640168781261;
          goes_on3_5852 <= 1;
          a3_5841 <= return_0_2_5142;
          b3_5843 <= return_1_2_5155;
          c3_5844 <= return_2_2_5168;
          d3_5847 <= return_3_5169;
          e3_5848 <= return_4_5182;
          f3_5850 <= return_5_5193;
          g3_5851 <= return_6_5199;
          h3_5853 <= return_7_5200;
          wa3_5860 <= return_8_5201;
          wb3_5861 <= return_9_5202;
          wc3_5862 <= return_10_5143;
          wd3_5863 <= return_11_5144;
          we3_5864 <= return_12_5145;
          wf3_5865 <= return_13_5146;
          wg3_5866 <= return_14_5147;
          wh3_5867 <= return_15_5148;
          wi3_5868 <= return_16_5149;
          wj3_5869 <= return_17_5150;
          wk3_5870 <= return_18_5151;
          wl3_5871 <= return_19_5152;
          wm3_5872 <= return_20_5156;
          wn3_5873 <= return_21_5157;
          wo3_5874 <= return_22_5158;
          wp3_5875 <= return_23_5159;
          early3_5849 <= early2_5837;
          job_0_state <= Core_0_job_0_L2_while72_S0;
        end
        Core_0_job_0_L2_while72_S0: begin
          if (c2504_5139) begin
            h3_5853 <= f3_5850;
            wd3_5863 <= wf3_5865;
            we3_5864 <= wg3_5866;
            wf3_5865 <= wh3_5867;
            wg3_5866 <= wi3_5868;
            wh3_5867 <= wj3_5869;
            wi3_5868 <= wk3_5870;
            wl3_5871 <= wn3_5873;
            wm3_5872 <= wo3_5874;
            wn3_5873 <= wp3_5875;
            goes_on3_5852 <= goes_on5_5919;
            ahead3_5842 <= ahead5_5920;
            wa3_5860 <= wc3_5862;
            wc3_5862 <= we3_5864;
            wj3_5869 <= wl3_5871;
            wk3_5870 <= wm3_5872;
            wo3_5874 <= return_44_5187;
            wp3_5875 <= return_45_5188;
            a3_5841 <= new_a4_5915;
            b3_5843 <= new_a3_5880;
            c3_5844 <= a3_5841;
            constant3_5846 <= constant5_5918;
            d3_5847 <= b3_5843;
            e3_5848 <= new_e4_5916;
            early3_5849 <= early5_5917;
            f3_5850 <= new_e3_5881;
            g3_5851 <= e3_5848;
            wb3_5861 <= wd3_5863;
            job_0_state <= Core_0_job_0_L2_while72_S0;
          end else begin
            done2_5781 <= return_1_4594;
            state2_5795 <= return_53_5197;
            job_0_state <= Core_0_job_0_L1_while2_S0;
          end
        end
      endcase
    end
  end
endmodule
