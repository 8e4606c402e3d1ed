// Generated from backends/hls/sha2.py by Polyphony 0.4.2. Do not edit: run `make hls`.
// verilator lint_off WIDTH
// verilator lint_off UNUSED
// verilator lint_off CASEINCOMPLETE
module sha512_hls_generated_1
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
  localparam Core_0_job_0_b130_S1 = 3;
  localparam Core_0_job_0_b130_S1_waiting1 = 4;
  localparam Core_0_job_0_b5_S0 = 0;
  localparam Core_0_job_0_b5_S1 = 1;
  localparam Core_0_job_0_b5_S1_waiting0 = 2;

  //signals
  reg        [63:0] a3_5271;
  reg        [6:0] ahead3_5272;
  reg        [63:0] b3_5273;
  reg        [63:0] c3_5274;
  reg        [63:0] constant3_5275;
  reg        [63:0] d3_5276;
  reg done2_5217;
  reg        [63:0] e3_5277;
  reg        [63:0] early3_5278;
  reg        [63:0] f3_5279;
  reg        [63:0] g3_5280;
  reg goes_on3_5281;
  reg        [63:0] h3_5282;
  reg        [3:0] job_0_state;
  reg return_1_4261;
  reg        [1023:0] return_2_4278;
  reg        [511:0] state2_5225;
  reg        [63:0] wa3_5283;
  reg        [63:0] wb3_5284;
  reg        [63:0] wc3_5285;
  reg        [63:0] wd3_5286;
  reg        [63:0] we3_5287;
  reg        [63:0] wf3_5288;
  reg        [63:0] wg3_5289;
  reg        [63:0] wh3_5290;
  reg        [63:0] wi3_5291;
  reg        [63:0] wj3_5292;
  reg        [63:0] wk3_5293;
  reg        [63:0] wl3_5294;
  reg        [63:0] wm3_5295;
  reg        [63:0] wn3_5296;
  reg        [63:0] wo3_5297;
  reg        [63:0] wp3_5298;
  wire        [6:0] ahead4_5302;
  wire        [1023:0] bits_4943;
  wire block_valid_eq_1;
  wire c2474_2929;
  wire c2504_4695;
  wire c5196_5196;
  wire c5331_5331;
  wire        [63:0] choice_4985;
  wire        [63:0] constant4_5300;
  wire        [63:0] early2_5267;
  wire        [63:0] early4_5299;
  wire goes_on4_5301;
  wire last_valid_eq_1;
  wire        [63:0] majority_5027;
  wire        [63:0] new_a_5038;
  wire        [63:0] new_e_5039;
  wire result_ready_eq_1;
  wire        [63:0] return_0_0_4696;
  wire        [63:0] return_0_1_4697;
  wire        [63:0] return_10_4698;
  wire        [63:0] return_11_4699;
  wire        [63:0] return_12_4700;
  wire        [63:0] return_13_4701;
  wire        [63:0] return_14_4702;
  wire        [63:0] return_15_4703;
  wire        [63:0] return_16_4704;
  wire        [63:0] return_17_4705;
  wire        [63:0] return_18_4706;
  wire        [63:0] return_19_4707;
  wire        [63:0] return_1_0_4708;
  wire        [63:0] return_1_1_4709;
  wire        [63:0] return_20_4710;
  wire        [63:0] return_21_4711;
  wire        [63:0] return_22_4712;
  wire        [63:0] return_23_4713;
  wire        [63:0] return_2_0_4720;
  wire        [63:0] return_2_1_4721;
  wire        [63:0] return_32_4725;
  wire        [63:0] return_33_4726;
  wire        [63:0] return_34_4727;
  wire        [63:0] return_35_4728;
  wire        [63:0] return_36_4729;
  wire        [63:0] return_37_4730;
  wire        [63:0] return_38_4731;
  wire        [511:0] return_39_4732;
  wire        [63:0] return_3_0_4733;
  wire        [63:0] return_3_4722;
  wire        [511:0] return_40_4735;
  wire        [511:0] return_41_4736;
  wire        [511:0] return_42_4737;
  wire        [511:0] return_43_4738;
  wire        [511:0] return_44_4739;
  wire        [511:0] return_45_4740;
  wire        [511:0] return_46_4741;
  wire        [63:0] return_4_4734;
  wire        [63:0] return_5_4743;
  wire        [63:0] return_6_4744;
  wire        [63:0] return_7_4745;
  wire        [63:0] return_8_4746;
  wire        [63:0] return_9_4747;
  wire        [63:0] sigma_a_5043;
  wire        [63:0] sigma_e_5044;
  wire        [63:0] sigma_x_5045;
  wire        [63:0] sigma_z_5046;
  wire start_valid_eq_1;
  wire        [63:0] t2476_0_4749;
  wire        [63:0] t2476_1_4750;
  wire        [63:0] t2476_2_4751;
  wire        [63:0] t2476_3_4752;
  wire        [63:0] t2476_4748;
  wire        [63:0] t2476_4_4753;
  wire        [63:0] t2476_5_4754;
  wire        [63:0] t2476_6_4755;
  wire signed [511:0] t2477_0_4757;
  wire signed [511:0] t2477_1_4758;
  wire signed [511:0] t2477_2_4759;
  wire signed [511:0] t2477_3_4760;
  wire signed [511:0] t2477_4_4761;
  wire signed [511:0] t2477_5_4762;
  wire signed [511:0] t2477_6_4763;
  wire signed [63:0] t2502_4788;
  wire signed [63:0] t2503_4789;
  wire        [63:0] t2507_4792;
  wire        [63:0] t2511_4796;
  wire        [63:0] t2513_4798;
  wire        [63:0] t2514_4799;
  wire        [63:0] t2515_4800;
  wire        [63:0] t2516_4801;
  wire        [63:0] t2517_4802;
  wire        [63:0] t2518_4803;
  wire        [63:0] t2519_4804;
  wire        [63:0] t2520_4805;
  wire        [63:0] t2521_4806;
  wire        [63:0] t2522_4807;
  wire        [63:0] t2523_4808;
  wire        [63:0] t2524_4809;
  wire        [63:0] t2525_4810;
  wire        [63:0] t2526_4811;
  wire        [63:0] t2542_4827;
  wire signed [63:0] t2543_4828;
  wire        [63:0] t2546_4831;
  wire signed [63:0] t2547_4832;
  wire        [63:0] t2548_4833;
  wire        [63:0] t2549_4834;
  wire        [63:0] t2550_4835;
  wire signed [63:0] t2551_0_0_4838;
  wire signed [63:0] t2551_0_4837;
  wire signed [63:0] t2551_1_0_4840;
  wire signed [63:0] t2551_1_4839;
  wire signed [63:0] t2551_2_0_4842;
  wire signed [63:0] t2551_2_4841;
  wire signed [63:0] t2551_3_4843;
  wire signed [63:0] t2551_4836;
  wire signed [63:0] t2551_4_4844;
  wire signed [63:0] t2551_5_4845;
  wire signed [63:0] t2553_0_0_4858;
  wire signed [63:0] t2553_0_4857;
  wire signed [63:0] t2553_1_0_4860;
  wire signed [63:0] t2553_1_4859;
  wire signed [63:0] t2553_2_0_4862;
  wire signed [63:0] t2553_2_4861;
  wire signed [63:0] t2553_3_4863;
  wire signed [63:0] t2553_4856;
  wire signed [63:0] t2553_4_4864;
  wire signed [63:0] t2553_5_4865;
  wire signed [63:0] t2554_0_0_4868;
  wire signed [63:0] t2554_0_4867;
  wire signed [63:0] t2554_1_0_4870;
  wire signed [63:0] t2554_1_4869;
  wire signed [63:0] t2554_2_0_4872;
  wire signed [63:0] t2554_2_4871;
  wire signed [63:0] t2554_3_4873;
  wire signed [63:0] t2554_4866;
  wire signed [63:0] t2554_4_4874;
  wire signed [63:0] t2554_5_4875;
  wire signed [1023:0] t2556_0_4909;
  wire signed [1023:0] t2556_10_4911;
  wire signed [1023:0] t2556_11_4912;
  wire signed [1023:0] t2556_12_4913;
  wire signed [1023:0] t2556_13_4914;
  wire signed [1023:0] t2556_14_4915;
  wire signed [1023:0] t2556_15_4916;
  wire signed [1023:0] t2556_16_4917;
  wire signed [1023:0] t2556_17_4918;
  wire signed [1023:0] t2556_18_4919;
  wire signed [1023:0] t2556_19_4920;
  wire signed [1023:0] t2556_1_4910;
  wire signed [1023:0] t2556_20_4922;
  wire signed [1023:0] t2556_21_4923;
  wire signed [1023:0] t2556_22_4924;
  wire signed [1023:0] t2556_2_4921;
  wire signed [1023:0] t2556_3_4932;
  wire signed [1023:0] t2556_4908;
  wire signed [1023:0] t2556_4_4934;
  wire signed [1023:0] t2556_5_4935;
  wire signed [1023:0] t2556_6_4936;
  wire signed [1023:0] t2556_7_4937;
  wire signed [1023:0] t2556_8_4938;
  wire signed [1023:0] t2556_9_4939;
  wire        [63:0] total_0_5049;
  wire        [63:0] total_1_5050;
  wire        [63:0] total_2_5051;
  wire        [63:0] total_3_5052;
  wire        [63:0] total_4_5053;
  wire        [63:0] total_5048;
  wire        [63:0] total_5_5054;
  wire        [63:0] total_6_5055;
  //combinations:
  assign ahead4_5302 = (ahead3_5272 + 1);
  assign bits_4943 = state2_5225;
  assign block_valid_eq_1 = (block_valid == 1);
  assign c2474_2929 = (!done2_5217 != 0);
  assign c2504_4695 = (goes_on3_5281 != 0);
  assign choice_4985 = (g3_5280 ^ t2514_4799);
  assign constant4_5300 = sha_K(ahead3_5272);
  assign early2_5267 = (t2503_4789 & 64'd18446744073709551615);
  assign early4_5299 = (t2526_4811 & 64'd18446744073709551615);
  assign goes_on4_5301 = (ahead3_5272 != 81);
  assign last_valid_eq_1 = (last_valid == 1);
  assign majority_5027 = (t2515_4800 | t2517_4802);
  assign new_a_5038 = (t2521_4806 & 64'd18446744073709551615);
  assign new_e_5039 = (t2524_4809 & 64'd18446744073709551615);
  assign result_ready_eq_1 = (result_ready == 1);
  assign return_0_0_4696 = (t2554_5_4875 & 64'd18446744073709551615);
  assign return_0_1_4697 = (t2556_4908 & 64'd18446744073709551615);
  assign return_10_4698 = (t2556_9_4939 & 64'd18446744073709551615);
  assign return_11_4699 = (t2556_10_4911 & 64'd18446744073709551615);
  assign return_12_4700 = (t2556_11_4912 & 64'd18446744073709551615);
  assign return_13_4701 = (t2556_12_4913 & 64'd18446744073709551615);
  assign return_14_4702 = (t2556_13_4914 & 64'd18446744073709551615);
  assign return_15_4703 = (t2556_14_4915 & 64'd18446744073709551615);
  assign return_16_4704 = (t2556_15_4916 & 64'd18446744073709551615);
  assign return_17_4705 = (t2556_16_4917 & 64'd18446744073709551615);
  assign return_18_4706 = (t2556_17_4918 & 64'd18446744073709551615);
  assign return_19_4707 = (t2556_18_4919 & 64'd18446744073709551615);
  assign return_1_0_4708 = (t2554_0_0_4868 & 64'd18446744073709551615);
  assign return_1_1_4709 = (t2556_0_4909 & 64'd18446744073709551615);
  assign return_20_4710 = (t2556_19_4920 & 64'd18446744073709551615);
  assign return_21_4711 = (t2556_20_4922 & 64'd18446744073709551615);
  assign return_22_4712 = (t2556_21_4923 & 64'd18446744073709551615);
  assign return_23_4713 = (t2556_22_4924 & 64'd18446744073709551615);
  assign return_2_0_4720 = (t2554_1_0_4870 & 64'd18446744073709551615);
  assign return_2_1_4721 = (t2556_1_4910 & 64'd18446744073709551615);
  assign return_32_4725 = (t2554_4866 & 64'd18446744073709551615);
  assign return_33_4726 = (t2554_0_4867 & 64'd18446744073709551615);
  assign return_34_4727 = (t2554_1_4869 & 64'd18446744073709551615);
  assign return_35_4728 = (t2554_2_4871 & 64'd18446744073709551615);
  assign return_36_4729 = (t2554_3_4873 & 64'd18446744073709551615);
  assign return_37_4730 = (t2554_4_4874 & 64'd18446744073709551615);
  assign return_38_4731 = (t2550_4835 & 64'd18446744073709551615);
  assign return_39_4732 = (0 | total_5048);
  assign return_3_0_4733 = (t2554_2_0_4872 & 64'd18446744073709551615);
  assign return_3_4722 = (t2556_2_4921 & 64'd18446744073709551615);
  assign return_40_4735 = (t2477_0_4757 | total_0_5049);
  assign return_41_4736 = (t2477_1_4758 | total_1_5050);
  assign return_42_4737 = (t2477_2_4759 | total_2_5051);
  assign return_43_4738 = (t2477_3_4760 | total_3_5052);
  assign return_44_4739 = (t2477_4_4761 | total_4_5053);
  assign return_45_4740 = (t2477_5_4762 | total_5_5054);
  assign return_46_4741 = (t2477_6_4763 | total_6_5055);
  assign return_4_4734 = (t2556_3_4932 & 64'd18446744073709551615);
  assign return_5_4743 = (t2556_4_4934 & 64'd18446744073709551615);
  assign return_6_4744 = (t2556_5_4935 & 64'd18446744073709551615);
  assign return_7_4745 = (t2556_6_4936 & 64'd18446744073709551615);
  assign return_8_4746 = (t2556_7_4937 & 64'd18446744073709551615);
  assign return_9_4747 = (t2556_8_4938 & 64'd18446744073709551615);
  assign sigma_a_5043 = (t2507_4792 ^ return_34_4727);
  assign sigma_e_5044 = (t2511_4796 ^ return_37_4730);
  assign sigma_x_5045 = (t2542_4827 ^ t2543_4828);
  assign sigma_z_5046 = (t2546_4831 ^ t2547_4832);
  assign start_valid_eq_1 = (start_valid == 1);
  assign t2476_0_4749 = (b3_5273 + return_1_1_4709);
  assign t2476_1_4750 = (c3_5274 + return_2_1_4721);
  assign t2476_2_4751 = (d3_5276 + return_3_4722);
  assign t2476_3_4752 = (e3_5277 + return_4_4734);
  assign t2476_4748 = (a3_5271 + return_0_1_4697);
  assign t2476_4_4753 = (f3_5279 + return_5_4743);
  assign t2476_5_4754 = (g3_5280 + return_6_4744);
  assign t2476_6_4755 = (h3_5282 + return_7_4745);
  assign t2477_0_4757 = (return_39_4732 << 64);
  assign t2477_1_4758 = (return_40_4735 << 64);
  assign t2477_2_4759 = (return_41_4736 << 64);
  assign t2477_3_4760 = (return_42_4737 << 64);
  assign t2477_4_4761 = (return_43_4738 << 64);
  assign t2477_5_4762 = (return_44_4739 << 64);
  assign t2477_6_4763 = (return_45_4740 << 64);
  assign t2502_4788 = (64'd4794697086780616226 + return_8_4746);
  assign t2503_4789 = (t2502_4788 + return_7_4745);
  assign t2507_4792 = (return_32_4725 ^ return_33_4726);
  assign t2511_4796 = (return_35_4728 ^ return_36_4729);
  assign t2513_4798 = (f3_5279 ^ g3_5280);
  assign t2514_4799 = (e3_5277 & t2513_4798);
  assign t2515_4800 = (a3_5271 & b3_5273);
  assign t2516_4801 = (a3_5271 | b3_5273);
  assign t2517_4802 = (c3_5274 & t2516_4801);
  assign t2518_4803 = (early3_5278 + majority_5027);
  assign t2519_4804 = (t2518_4803 + sigma_a_5043);
  assign t2520_4805 = (t2519_4804 + choice_4985);
  assign t2521_4806 = (t2520_4805 + sigma_e_5044);
  assign t2522_4807 = (early3_5278 + d3_5276);
  assign t2523_4808 = (t2522_4807 + choice_4985);
  assign t2524_4809 = (t2523_4808 + sigma_e_5044);
  assign t2525_4810 = (constant3_5275 + wb3_5284);
  assign t2526_4811 = (t2525_4810 + g3_5280);
  assign t2542_4827 = (return_0_0_4696 ^ return_1_0_4708);
  assign t2543_4828 = (wb3_5284 >>> 7);
  assign t2546_4831 = (return_2_0_4720 ^ return_3_0_4733);
  assign t2547_4832 = (wo3_5297 >>> 6);
  assign t2548_4833 = (wa3_5283 + sigma_x_5045);
  assign t2549_4834 = (t2548_4833 + wj3_5292);
  assign t2550_4835 = (t2549_4834 + sigma_z_5046);
  assign t2551_0_0_4838 = (wb3_5284 >>> 8);
  assign t2551_0_4837 = (a3_5271 >>> 34);
  assign t2551_1_0_4840 = (wo3_5297 >>> 19);
  assign t2551_1_4839 = (a3_5271 >>> 39);
  assign t2551_2_0_4842 = (wo3_5297 >>> 61);
  assign t2551_2_4841 = (e3_5277 >>> 14);
  assign t2551_3_4843 = (e3_5277 >>> 18);
  assign t2551_4836 = (a3_5271 >>> 28);
  assign t2551_4_4844 = (e3_5277 >>> 41);
  assign t2551_5_4845 = (wb3_5284 >>> 1);
  assign t2553_0_0_4858 = (wb3_5284 << 56);
  assign t2553_0_4857 = (a3_5271 << 30);
  assign t2553_1_0_4860 = (wo3_5297 << 45);
  assign t2553_1_4859 = (a3_5271 << 25);
  assign t2553_2_0_4862 = (wo3_5297 << 3);
  assign t2553_2_4861 = (e3_5277 << 50);
  assign t2553_3_4863 = (e3_5277 << 46);
  assign t2553_4856 = (a3_5271 << 36);
  assign t2553_4_4864 = (e3_5277 << 23);
  assign t2553_5_4865 = (wb3_5284 << 63);
  assign t2554_0_0_4868 = (t2551_0_0_4838 | t2553_0_0_4858);
  assign t2554_0_4867 = (t2551_0_4837 | t2553_0_4857);
  assign t2554_1_0_4870 = (t2551_1_0_4840 | t2553_1_0_4860);
  assign t2554_1_4869 = (t2551_1_4839 | t2553_1_4859);
  assign t2554_2_0_4872 = (t2551_2_0_4842 | t2553_2_0_4862);
  assign t2554_2_4871 = (t2551_2_4841 | t2553_2_4861);
  assign t2554_3_4873 = (t2551_3_4843 | t2553_3_4863);
  assign t2554_4866 = (t2551_4836 | t2553_4856);
  assign t2554_4_4874 = (t2551_4_4844 | t2553_4_4864);
  assign t2554_5_4875 = (t2551_5_4845 | t2553_5_4865);
  assign t2556_0_4909 = (bits_4943 >>> 384);
  assign t2556_10_4911 = (return_2_4278 >>> 768);
  assign t2556_11_4912 = (return_2_4278 >>> 704);
  assign t2556_12_4913 = (return_2_4278 >>> 640);
  assign t2556_13_4914 = (return_2_4278 >>> 576);
  assign t2556_14_4915 = (return_2_4278 >>> 512);
  assign t2556_15_4916 = (return_2_4278 >>> 448);
  assign t2556_16_4917 = (return_2_4278 >>> 384);
  assign t2556_17_4918 = (return_2_4278 >>> 320);
  assign t2556_18_4919 = (return_2_4278 >>> 256);
  assign t2556_19_4920 = (return_2_4278 >>> 192);
  assign t2556_1_4910 = (bits_4943 >>> 320);
  assign t2556_20_4922 = (return_2_4278 >>> 128);
  assign t2556_21_4923 = (return_2_4278 >>> 64);
  assign t2556_22_4924 = (return_2_4278 >>> 0);
  assign t2556_2_4921 = (bits_4943 >>> 256);
  assign t2556_3_4932 = (bits_4943 >>> 192);
  assign t2556_4908 = (bits_4943 >>> 448);
  assign t2556_4_4934 = (bits_4943 >>> 128);
  assign t2556_5_4935 = (bits_4943 >>> 64);
  assign t2556_6_4936 = (bits_4943 >>> 0);
  assign t2556_7_4937 = (return_2_4278 >>> 960);
  assign t2556_8_4938 = (return_2_4278 >>> 896);
  assign t2556_9_4939 = (return_2_4278 >>> 832);
  assign total_0_5049 = (t2476_0_4749 & 64'd18446744073709551615);
  assign total_1_5050 = (t2476_1_4750 & 64'd18446744073709551615);
  assign total_2_5051 = (t2476_2_4751 & 64'd18446744073709551615);
  assign total_3_5052 = (t2476_3_4752 & 64'd18446744073709551615);
  assign total_4_5053 = (t2476_4_4753 & 64'd18446744073709551615);
  assign total_5048 = (t2476_4748 & 64'd18446744073709551615);
  assign total_5_5054 = (t2476_5_4754 & 64'd18446744073709551615);
  assign total_6_5055 = (t2476_6_4755 & 64'd18446744073709551615);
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
      a3_5271 <= 0;
      ahead3_5272 <= 0;
      b3_5273 <= 0;
      block_ready <= 0;
      c3_5274 <= 0;
      constant3_5275 <= 0;
      d3_5276 <= 0;
      done2_5217 <= 0;
      e3_5277 <= 0;
      early3_5278 <= 0;
      f3_5279 <= 0;
      g3_5280 <= 0;
      goes_on3_5281 <= 0;
      h3_5282 <= 0;
      last_ready <= 0;
      result_data <= 0;
      result_valid <= 0;
      return_1_4261 <= 0;
      return_2_4278 <= 0;
      start_ready <= 0;
      state2_5225 <= 0;
      wa3_5283 <= 0;
      wb3_5284 <= 0;
      wc3_5285 <= 0;
      wd3_5286 <= 0;
      we3_5287 <= 0;
      wf3_5288 <= 0;
      wg3_5289 <= 0;
      wh3_5290 <= 0;
      wi3_5291 <= 0;
      wj3_5292 <= 0;
      wk3_5293 <= 0;
      wl3_5294 <= 0;
      wm3_5295 <= 0;
      wn3_5296 <= 0;
      wo3_5297 <= 0;
      wp3_5298 <= 0;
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
            done2_5217 <= 0;
            state2_5225 <= start_data;
            job_0_state <= Core_0_job_0_L1_while2_S0;
          end else begin
            job_0_state <= Core_0_job_0_b5_S1_waiting0;
          end
        end
        Core_0_job_0_b5_S1_waiting0: begin
          if (start_valid_eq_1 != 0) begin
            start_ready <= 0;
            done2_5217 <= 0;
            state2_5225 <= start_data;
            job_0_state <= Core_0_job_0_L1_while2_S0;
          end else begin
            job_0_state <= Core_0_job_0_b5_S1_waiting0;
          end
        end
        Core_0_job_0_b130_S1: begin
          if (result_ready_eq_1 != 0) begin
            result_valid <= 0;
            job_0_state <= Core_0_job_0_b5_S0;
          end else begin
            job_0_state <= Core_0_job_0_b130_S1_waiting1;
          end
        end
        Core_0_job_0_b130_S1_waiting1: begin
          if (result_ready_eq_1 != 0) begin
            result_valid <= 0;
            job_0_state <= Core_0_job_0_b5_S0;
          end else begin
            job_0_state <= Core_0_job_0_b130_S1_waiting1;
          end
        end
        Core_0_job_0_L1_while2_S0: begin
          if (c2474_2929) begin
            last_ready <= 1;
            /*wait a cycle*/
            job_0_state <= Core_0_job_0_L1_b11_S1;
          end else begin
            result_valid <= 1;
            result_data <= state2_5225;
            /*wait a cycle*/
            job_0_state <= Core_0_job_0_b130_S1;
          end
        end
        Core_0_job_0_L1_b11_S1: begin
          if (last_valid_eq_1 != 0) begin
            last_ready <= 0;
            return_1_4261 <= last_data;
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
            return_1_4261 <= last_data;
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
            return_2_4278 <= block_data;
            job_0_state <= Core_0_job_0_L1_b22_S0;
          end else begin
            job_0_state <= Core_0_job_0_L1_b11_S2_waiting3;
          end
        end
        Core_0_job_0_L1_b11_S2_waiting3: begin
          if (block_valid_eq_1 != 0) begin
            block_ready <= 0;
            return_2_4278 <= block_data;
            job_0_state <= Core_0_job_0_L1_b22_S0;
          end else begin
            job_0_state <= Core_0_job_0_L1_b11_S2_waiting3;
          end
        end
        Core_0_job_0_L1_b22_S0: begin
          ahead3_5272 <= 2;
          constant3_5275 <= 64'd8158064640168781261;
          goes_on3_5281 <= 1;
          a3_5271 <= return_0_1_4697;
          b3_5273 <= return_1_1_4709;
          c3_5274 <= return_2_1_4721;
          d3_5276 <= return_3_4722;
          e3_5277 <= return_4_4734;
          f3_5279 <= return_5_4743;
          g3_5280 <= return_6_4744;
          h3_5282 <= return_7_4745;
          wa3_5283 <= return_8_4746;
          wb3_5284 <= return_9_4747;
          wc3_5285 <= return_10_4698;
          wd3_5286 <= return_11_4699;
          we3_5287 <= return_12_4700;
          wf3_5288 <= return_13_4701;
          wg3_5289 <= return_14_4702;
          wh3_5290 <= return_15_4703;
          wi3_5291 <= return_16_4704;
          wj3_5292 <= return_17_4705;
          wk3_5293 <= return_18_4706;
          wl3_5294 <= return_19_4707;
          wm3_5295 <= return_20_4710;
          wn3_5296 <= return_21_4711;
          wo3_5297 <= return_22_4712;
          wp3_5298 <= return_23_4713;
          early3_5278 <= early2_5267;
          job_0_state <= Core_0_job_0_L2_while72_S0;
        end
        Core_0_job_0_L2_while72_S0: begin
          if (c2504_4695) begin
            h3_5282 <= g3_5280;
            wc3_5285 <= wd3_5286;
            wd3_5286 <= we3_5287;
            we3_5287 <= wf3_5288;
            wf3_5288 <= wg3_5289;
            wg3_5289 <= wh3_5290;
            wh3_5290 <= wi3_5291;
            wi3_5291 <= wj3_5292;
            wk3_5293 <= wl3_5294;
            wl3_5294 <= wm3_5295;
            wm3_5295 <= wn3_5296;
            wn3_5296 <= wo3_5297;
            ahead3_5272 <= ahead4_5302;
            goes_on3_5281 <= goes_on4_5301;
            constant3_5275 <= constant4_5300;
            d3_5276 <= c3_5274;
            a3_5271 <= new_a_5038;
            b3_5273 <= a3_5271;
            c3_5274 <= b3_5273;
            e3_5277 <= new_e_5039;
            early3_5278 <= early4_5299;
            f3_5279 <= e3_5277;
            g3_5280 <= f3_5279;
            wa3_5283 <= wb3_5284;
            wb3_5284 <= wc3_5285;
            wj3_5292 <= wk3_5293;
            wo3_5297 <= wp3_5298;
            wp3_5298 <= return_38_4731;
            job_0_state <= Core_0_job_0_L2_while72_S0;
          end else begin
            done2_5217 <= return_1_4261;
            state2_5225 <= return_46_4741;
            job_0_state <= Core_0_job_0_L1_while2_S0;
          end
        end
      endcase
    end
  end
endmodule
