// Generated from backends/hls/sha512.py by Polyphony 0.4.2. Do not edit: run `make hls`.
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
  localparam Core_0_job_0_L2_fortest72_S0 = 11;
  localparam Core_0_job_0_b130_S1 = 3;
  localparam Core_0_job_0_b130_S1_waiting1 = 4;
  localparam Core_0_job_0_b5_S0 = 0;
  localparam Core_0_job_0_b5_S1 = 1;
  localparam Core_0_job_0_b5_S1_waiting0 = 2;

  //signals
  reg        [63:0] a3_5224;
  reg        [63:0] b3_5225;
  reg        [63:0] c3_5226;
  reg        [63:0] d3_5227;
  reg done2_5174;
  reg        [63:0] e3_5228;
  reg        [63:0] f3_5229;
  reg        [63:0] g3_5230;
  reg        [63:0] h3_5231;
  reg        [3:0] job_0_state;
  reg return_1_4232;
  reg        [1023:0] return_2_4249;
  reg        [511:0] state2_5180;
  reg signed [31:0] t3_5232;
  reg        [63:0] wa3_5233;
  reg        [63:0] wb3_5234;
  reg        [63:0] wc3_5235;
  reg        [63:0] wd3_5236;
  reg        [63:0] we3_5237;
  reg        [63:0] wf3_5238;
  reg        [63:0] wg3_5239;
  reg        [63:0] wh3_5240;
  reg        [63:0] wi3_5241;
  reg        [63:0] wj3_5242;
  reg        [63:0] wk3_5243;
  reg        [63:0] wl3_5244;
  reg        [63:0] wm3_5245;
  reg        [63:0] wn3_5246;
  reg        [63:0] wo3_5247;
  reg        [63:0] wp3_5248;
  wire        [1023:0] bits_4906;
  wire block_valid_eq_1;
  wire c2452_2900;
  wire c2480_4660;
  wire c5155_5155;
  wire c5278_5278;
  wire        [63:0] common_4948;
  wire last_valid_eq_1;
  wire        [63:0] new_a_4996;
  wire        [63:0] new_e_4997;
  wire result_ready_eq_1;
  wire        [63:0] return_0_0_4661;
  wire        [63:0] return_0_1_4662;
  wire        [63:0] return_10_4663;
  wire        [63:0] return_11_4664;
  wire        [63:0] return_12_4665;
  wire        [63:0] return_13_4666;
  wire        [63:0] return_14_4667;
  wire        [63:0] return_15_4668;
  wire        [63:0] return_16_4669;
  wire        [63:0] return_17_4670;
  wire        [63:0] return_18_4671;
  wire        [63:0] return_19_4672;
  wire        [63:0] return_1_0_4673;
  wire        [63:0] return_1_1_4674;
  wire        [63:0] return_20_4675;
  wire        [63:0] return_21_4676;
  wire        [63:0] return_22_4677;
  wire        [63:0] return_23_4678;
  wire        [63:0] return_2_0_4685;
  wire        [63:0] return_2_1_4686;
  wire        [63:0] return_32_4690;
  wire        [63:0] return_33_4691;
  wire        [63:0] return_34_4692;
  wire        [63:0] return_35_4693;
  wire        [63:0] return_36_4694;
  wire        [63:0] return_37_4695;
  wire        [511:0] return_38_4696;
  wire        [511:0] return_39_4697;
  wire        [63:0] return_3_0_4698;
  wire        [63:0] return_3_4687;
  wire        [511:0] return_40_4700;
  wire        [511:0] return_41_4701;
  wire        [511:0] return_42_4702;
  wire        [511:0] return_43_4703;
  wire        [511:0] return_44_4704;
  wire        [511:0] return_45_4705;
  wire        [63:0] return_46_4706;
  wire        [63:0] return_4_4699;
  wire        [63:0] return_5_4708;
  wire        [63:0] return_6_4709;
  wire        [63:0] return_7_4710;
  wire        [63:0] return_8_4711;
  wire        [63:0] return_9_4712;
  wire        [63:0] sigma_a_5001;
  wire        [63:0] sigma_e_5002;
  wire        [63:0] sigma_x_5003;
  wire        [63:0] sigma_z_5004;
  wire start_valid_eq_1;
  wire        [63:0] t2454_0_4714;
  wire        [63:0] t2454_1_4715;
  wire        [63:0] t2454_2_4716;
  wire        [63:0] t2454_3_4717;
  wire        [63:0] t2454_4713;
  wire        [63:0] t2454_4_4718;
  wire        [63:0] t2454_5_4719;
  wire        [63:0] t2454_6_4720;
  wire signed [511:0] t2455_0_4722;
  wire signed [511:0] t2455_1_4723;
  wire signed [511:0] t2455_2_4724;
  wire signed [511:0] t2455_3_4725;
  wire signed [511:0] t2455_4_4726;
  wire signed [511:0] t2455_5_4727;
  wire signed [511:0] t2455_6_4728;
  wire        [63:0] t2483_4755;
  wire        [63:0] t2487_4759;
  wire signed [63:0] t2490_4762;
  wire signed [63:0] t2491_4763;
  wire signed [63:0] t2492_4764;
  wire        [63:0] t2493_4765;
  wire        [63:0] t2494_4766;
  wire        [63:0] t2495_4767;
  wire signed [63:0] t2496_4768;
  wire signed [63:0] t2497_4769;
  wire        [63:0] t2498_4770;
  wire        [63:0] t2499_4771;
  wire        [63:0] t2500_4772;
  wire        [63:0] t2501_4773;
  wire        [63:0] t2502_4774;
  wire        [63:0] t2503_4775;
  wire        [63:0] t2504_4776;
  wire        [63:0] t2519_4791;
  wire signed [63:0] t2520_4792;
  wire        [63:0] t2523_4795;
  wire signed [63:0] t2524_4796;
  wire        [63:0] t2525_4797;
  wire        [63:0] t2526_4798;
  wire        [63:0] t2527_4799;
  wire signed [63:0] t2528_0_0_4802;
  wire signed [63:0] t2528_0_4801;
  wire signed [63:0] t2528_1_0_4804;
  wire signed [63:0] t2528_1_4803;
  wire signed [63:0] t2528_2_0_4806;
  wire signed [63:0] t2528_2_4805;
  wire signed [63:0] t2528_3_4807;
  wire signed [63:0] t2528_4800;
  wire signed [63:0] t2528_4_4808;
  wire signed [63:0] t2528_5_4809;
  wire signed [63:0] t2530_0_0_4822;
  wire signed [63:0] t2530_0_4821;
  wire signed [63:0] t2530_1_0_4824;
  wire signed [63:0] t2530_1_4823;
  wire signed [63:0] t2530_2_0_4826;
  wire signed [63:0] t2530_2_4825;
  wire signed [63:0] t2530_3_4827;
  wire signed [63:0] t2530_4820;
  wire signed [63:0] t2530_4_4828;
  wire signed [63:0] t2530_5_4829;
  wire signed [63:0] t2531_0_0_4832;
  wire signed [63:0] t2531_0_4831;
  wire signed [63:0] t2531_1_0_4834;
  wire signed [63:0] t2531_1_4833;
  wire signed [63:0] t2531_2_0_4836;
  wire signed [63:0] t2531_2_4835;
  wire signed [63:0] t2531_3_4837;
  wire signed [63:0] t2531_4830;
  wire signed [63:0] t2531_4_4838;
  wire signed [63:0] t2531_5_4839;
  wire signed [1023:0] t2533_0_4873;
  wire signed [1023:0] t2533_10_4875;
  wire signed [1023:0] t2533_11_4876;
  wire signed [1023:0] t2533_12_4877;
  wire signed [1023:0] t2533_13_4878;
  wire signed [1023:0] t2533_14_4879;
  wire signed [1023:0] t2533_15_4880;
  wire signed [1023:0] t2533_16_4881;
  wire signed [1023:0] t2533_17_4882;
  wire signed [1023:0] t2533_18_4883;
  wire signed [1023:0] t2533_19_4884;
  wire signed [1023:0] t2533_1_4874;
  wire signed [1023:0] t2533_20_4886;
  wire signed [1023:0] t2533_21_4887;
  wire signed [1023:0] t2533_22_4888;
  wire signed [1023:0] t2533_2_4885;
  wire signed [1023:0] t2533_3_4896;
  wire signed [1023:0] t2533_4872;
  wire signed [1023:0] t2533_4_4898;
  wire signed [1023:0] t2533_5_4899;
  wire signed [1023:0] t2533_6_4900;
  wire signed [1023:0] t2533_7_4901;
  wire signed [1023:0] t2533_8_4902;
  wire signed [1023:0] t2533_9_4903;
  wire signed [31:0] t4_5273;
  wire        [63:0] total_0_5008;
  wire        [63:0] total_1_5009;
  wire        [63:0] total_2_5010;
  wire        [63:0] total_3_5011;
  wire        [63:0] total_4_5012;
  wire        [63:0] total_5007;
  wire        [63:0] total_5_5013;
  wire        [63:0] total_6_5014;
  //combinations:
  assign bits_4906 = state2_5180;
  assign block_valid_eq_1 = (block_valid == 1);
  assign c2452_2900 = (!done2_5174 != 0);
  assign c2480_4660 = (t3_5232 < 80);
  assign common_4948 = (t2497_4769 & 64'd18446744073709551615);
  assign last_valid_eq_1 = (last_valid == 1);
  assign new_a_4996 = (t2503_4775 & 64'd18446744073709551615);
  assign new_e_4997 = (t2504_4776 & 64'd18446744073709551615);
  assign result_ready_eq_1 = (result_ready == 1);
  assign return_0_0_4661 = (t2531_5_4839 & 64'd18446744073709551615);
  assign return_0_1_4662 = (t2533_4872 & 64'd18446744073709551615);
  assign return_10_4663 = (t2533_9_4903 & 64'd18446744073709551615);
  assign return_11_4664 = (t2533_10_4875 & 64'd18446744073709551615);
  assign return_12_4665 = (t2533_11_4876 & 64'd18446744073709551615);
  assign return_13_4666 = (t2533_12_4877 & 64'd18446744073709551615);
  assign return_14_4667 = (t2533_13_4878 & 64'd18446744073709551615);
  assign return_15_4668 = (t2533_14_4879 & 64'd18446744073709551615);
  assign return_16_4669 = (t2533_15_4880 & 64'd18446744073709551615);
  assign return_17_4670 = (t2533_16_4881 & 64'd18446744073709551615);
  assign return_18_4671 = (t2533_17_4882 & 64'd18446744073709551615);
  assign return_19_4672 = (t2533_18_4883 & 64'd18446744073709551615);
  assign return_1_0_4673 = (t2531_0_0_4832 & 64'd18446744073709551615);
  assign return_1_1_4674 = (t2533_0_4873 & 64'd18446744073709551615);
  assign return_20_4675 = (t2533_19_4884 & 64'd18446744073709551615);
  assign return_21_4676 = (t2533_20_4886 & 64'd18446744073709551615);
  assign return_22_4677 = (t2533_21_4887 & 64'd18446744073709551615);
  assign return_23_4678 = (t2533_22_4888 & 64'd18446744073709551615);
  assign return_2_0_4685 = (t2531_1_0_4834 & 64'd18446744073709551615);
  assign return_2_1_4686 = (t2533_1_4874 & 64'd18446744073709551615);
  assign return_32_4690 = (t2531_4830 & 64'd18446744073709551615);
  assign return_33_4691 = (t2531_0_4831 & 64'd18446744073709551615);
  assign return_34_4692 = (t2531_1_4833 & 64'd18446744073709551615);
  assign return_35_4693 = (t2531_2_4835 & 64'd18446744073709551615);
  assign return_36_4694 = (t2531_3_4837 & 64'd18446744073709551615);
  assign return_37_4695 = (t2531_4_4838 & 64'd18446744073709551615);
  assign return_38_4696 = (0 | total_5007);
  assign return_39_4697 = (t2455_0_4722 | total_0_5008);
  assign return_3_0_4698 = (t2531_2_0_4836 & 64'd18446744073709551615);
  assign return_3_4687 = (t2533_2_4885 & 64'd18446744073709551615);
  assign return_40_4700 = (t2455_1_4723 | total_1_5009);
  assign return_41_4701 = (t2455_2_4724 | total_2_5010);
  assign return_42_4702 = (t2455_3_4725 | total_3_5011);
  assign return_43_4703 = (t2455_4_4726 | total_4_5012);
  assign return_44_4704 = (t2455_5_4727 | total_5_5013);
  assign return_45_4705 = (t2455_6_4728 | total_6_5014);
  assign return_46_4706 = (t2527_4799 & 64'd18446744073709551615);
  assign return_4_4699 = (t2533_3_4896 & 64'd18446744073709551615);
  assign return_5_4708 = (t2533_4_4898 & 64'd18446744073709551615);
  assign return_6_4709 = (t2533_5_4899 & 64'd18446744073709551615);
  assign return_7_4710 = (t2533_6_4900 & 64'd18446744073709551615);
  assign return_8_4711 = (t2533_7_4901 & 64'd18446744073709551615);
  assign return_9_4712 = (t2533_8_4902 & 64'd18446744073709551615);
  assign sigma_a_5001 = (t2487_4759 ^ return_37_4695);
  assign sigma_e_5002 = (t2483_4755 ^ return_34_4692);
  assign sigma_x_5003 = (t2519_4791 ^ t2520_4792);
  assign sigma_z_5004 = (t2523_4795 ^ t2524_4796);
  assign start_valid_eq_1 = (start_valid == 1);
  assign t2454_0_4714 = (b3_5225 + return_1_1_4674);
  assign t2454_1_4715 = (c3_5226 + return_2_1_4686);
  assign t2454_2_4716 = (d3_5227 + return_3_4687);
  assign t2454_3_4717 = (e3_5228 + return_4_4699);
  assign t2454_4713 = (a3_5224 + return_0_1_4662);
  assign t2454_4_4718 = (f3_5229 + return_5_4708);
  assign t2454_5_4719 = (g3_5230 + return_6_4709);
  assign t2454_6_4720 = (h3_5231 + return_7_4710);
  assign t2455_0_4722 = (return_38_4696 << 64);
  assign t2455_1_4723 = (return_39_4697 << 64);
  assign t2455_2_4724 = (return_40_4700 << 64);
  assign t2455_3_4725 = (return_41_4701 << 64);
  assign t2455_4_4726 = (return_42_4702 << 64);
  assign t2455_5_4727 = (return_43_4703 << 64);
  assign t2455_6_4728 = (return_44_4704 << 64);
  assign t2483_4755 = (return_32_4690 ^ return_33_4691);
  assign t2487_4759 = (return_35_4693 ^ return_36_4694);
  assign t2490_4762 = K(t3_5232);
  assign t2491_4763 = (t2490_4762 + wa3_5233);
  assign t2492_4764 = (t2491_4763 + h3_5231);
  assign t2493_4765 = (f3_5229 ^ g3_5230);
  assign t2494_4766 = (e3_5228 & t2493_4765);
  assign t2495_4767 = (g3_5230 ^ t2494_4766);
  assign t2496_4768 = (t2492_4764 + t2495_4767);
  assign t2497_4769 = (t2496_4768 + sigma_e_5002);
  assign t2498_4770 = (common_4948 + sigma_a_5001);
  assign t2499_4771 = (a3_5224 & b3_5225);
  assign t2500_4772 = (a3_5224 | b3_5225);
  assign t2501_4773 = (c3_5226 & t2500_4772);
  assign t2502_4774 = (t2499_4771 | t2501_4773);
  assign t2503_4775 = (t2498_4770 + t2502_4774);
  assign t2504_4776 = (common_4948 + d3_5227);
  assign t2519_4791 = (return_0_0_4661 ^ return_1_0_4673);
  assign t2520_4792 = (wb3_5234 >>> 7);
  assign t2523_4795 = (return_2_0_4685 ^ return_3_0_4698);
  assign t2524_4796 = (wo3_5247 >>> 6);
  assign t2525_4797 = (wa3_5233 + sigma_x_5003);
  assign t2526_4798 = (t2525_4797 + wj3_5242);
  assign t2527_4799 = (t2526_4798 + sigma_z_5004);
  assign t2528_0_0_4802 = (wb3_5234 >>> 8);
  assign t2528_0_4801 = (e3_5228 >>> 18);
  assign t2528_1_0_4804 = (wo3_5247 >>> 19);
  assign t2528_1_4803 = (e3_5228 >>> 41);
  assign t2528_2_0_4806 = (wo3_5247 >>> 61);
  assign t2528_2_4805 = (a3_5224 >>> 28);
  assign t2528_3_4807 = (a3_5224 >>> 34);
  assign t2528_4800 = (e3_5228 >>> 14);
  assign t2528_4_4808 = (a3_5224 >>> 39);
  assign t2528_5_4809 = (wb3_5234 >>> 1);
  assign t2530_0_0_4822 = (wb3_5234 << 56);
  assign t2530_0_4821 = (e3_5228 << 46);
  assign t2530_1_0_4824 = (wo3_5247 << 45);
  assign t2530_1_4823 = (e3_5228 << 23);
  assign t2530_2_0_4826 = (wo3_5247 << 3);
  assign t2530_2_4825 = (a3_5224 << 36);
  assign t2530_3_4827 = (a3_5224 << 30);
  assign t2530_4820 = (e3_5228 << 50);
  assign t2530_4_4828 = (a3_5224 << 25);
  assign t2530_5_4829 = (wb3_5234 << 63);
  assign t2531_0_0_4832 = (t2528_0_0_4802 | t2530_0_0_4822);
  assign t2531_0_4831 = (t2528_0_4801 | t2530_0_4821);
  assign t2531_1_0_4834 = (t2528_1_0_4804 | t2530_1_0_4824);
  assign t2531_1_4833 = (t2528_1_4803 | t2530_1_4823);
  assign t2531_2_0_4836 = (t2528_2_0_4806 | t2530_2_0_4826);
  assign t2531_2_4835 = (t2528_2_4805 | t2530_2_4825);
  assign t2531_3_4837 = (t2528_3_4807 | t2530_3_4827);
  assign t2531_4830 = (t2528_4800 | t2530_4820);
  assign t2531_4_4838 = (t2528_4_4808 | t2530_4_4828);
  assign t2531_5_4839 = (t2528_5_4809 | t2530_5_4829);
  assign t2533_0_4873 = (bits_4906 >>> 384);
  assign t2533_10_4875 = (return_2_4249 >>> 768);
  assign t2533_11_4876 = (return_2_4249 >>> 704);
  assign t2533_12_4877 = (return_2_4249 >>> 640);
  assign t2533_13_4878 = (return_2_4249 >>> 576);
  assign t2533_14_4879 = (return_2_4249 >>> 512);
  assign t2533_15_4880 = (return_2_4249 >>> 448);
  assign t2533_16_4881 = (return_2_4249 >>> 384);
  assign t2533_17_4882 = (return_2_4249 >>> 320);
  assign t2533_18_4883 = (return_2_4249 >>> 256);
  assign t2533_19_4884 = (return_2_4249 >>> 192);
  assign t2533_1_4874 = (bits_4906 >>> 320);
  assign t2533_20_4886 = (return_2_4249 >>> 128);
  assign t2533_21_4887 = (return_2_4249 >>> 64);
  assign t2533_22_4888 = (return_2_4249 >>> 0);
  assign t2533_2_4885 = (bits_4906 >>> 256);
  assign t2533_3_4896 = (bits_4906 >>> 192);
  assign t2533_4872 = (bits_4906 >>> 448);
  assign t2533_4_4898 = (bits_4906 >>> 128);
  assign t2533_5_4899 = (bits_4906 >>> 64);
  assign t2533_6_4900 = (bits_4906 >>> 0);
  assign t2533_7_4901 = (return_2_4249 >>> 960);
  assign t2533_8_4902 = (return_2_4249 >>> 896);
  assign t2533_9_4903 = (return_2_4249 >>> 832);
  assign t4_5273 = (t3_5232 + 1);
  assign total_0_5008 = (t2454_0_4714 & 64'd18446744073709551615);
  assign total_1_5009 = (t2454_1_4715 & 64'd18446744073709551615);
  assign total_2_5010 = (t2454_2_4716 & 64'd18446744073709551615);
  assign total_3_5011 = (t2454_3_4717 & 64'd18446744073709551615);
  assign total_4_5012 = (t2454_4_4718 & 64'd18446744073709551615);
  assign total_5007 = (t2454_4713 & 64'd18446744073709551615);
  assign total_5_5013 = (t2454_5_4719 & 64'd18446744073709551615);
  assign total_6_5014 = (t2454_6_4720 & 64'd18446744073709551615);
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
      a3_5224 <= 0;
      b3_5225 <= 0;
      block_ready <= 0;
      c3_5226 <= 0;
      d3_5227 <= 0;
      done2_5174 <= 0;
      e3_5228 <= 0;
      f3_5229 <= 0;
      g3_5230 <= 0;
      h3_5231 <= 0;
      last_ready <= 0;
      result_data <= 0;
      result_valid <= 0;
      return_1_4232 <= 0;
      return_2_4249 <= 0;
      start_ready <= 0;
      state2_5180 <= 0;
      t3_5232 <= 0;
      wa3_5233 <= 0;
      wb3_5234 <= 0;
      wc3_5235 <= 0;
      wd3_5236 <= 0;
      we3_5237 <= 0;
      wf3_5238 <= 0;
      wg3_5239 <= 0;
      wh3_5240 <= 0;
      wi3_5241 <= 0;
      wj3_5242 <= 0;
      wk3_5243 <= 0;
      wl3_5244 <= 0;
      wm3_5245 <= 0;
      wn3_5246 <= 0;
      wo3_5247 <= 0;
      wp3_5248 <= 0;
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
            done2_5174 <= 0;
            state2_5180 <= start_data;
            job_0_state <= Core_0_job_0_L1_while2_S0;
          end else begin
            job_0_state <= Core_0_job_0_b5_S1_waiting0;
          end
        end
        Core_0_job_0_b5_S1_waiting0: begin
          if (start_valid_eq_1 != 0) begin
            start_ready <= 0;
            done2_5174 <= 0;
            state2_5180 <= start_data;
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
          if (c2452_2900) begin
            last_ready <= 1;
            /*wait a cycle*/
            job_0_state <= Core_0_job_0_L1_b11_S1;
          end else begin
            result_valid <= 1;
            result_data <= state2_5180;
            /*wait a cycle*/
            job_0_state <= Core_0_job_0_b130_S1;
          end
        end
        Core_0_job_0_L1_b11_S1: begin
          if (last_valid_eq_1 != 0) begin
            last_ready <= 0;
            return_1_4232 <= last_data;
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
            return_1_4232 <= last_data;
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
            return_2_4249 <= block_data;
            job_0_state <= Core_0_job_0_L1_b22_S0;
          end else begin
            job_0_state <= Core_0_job_0_L1_b11_S2_waiting3;
          end
        end
        Core_0_job_0_L1_b11_S2_waiting3: begin
          if (block_valid_eq_1 != 0) begin
            block_ready <= 0;
            return_2_4249 <= block_data;
            job_0_state <= Core_0_job_0_L1_b22_S0;
          end else begin
            job_0_state <= Core_0_job_0_L1_b11_S2_waiting3;
          end
        end
        Core_0_job_0_L1_b22_S0: begin
          t3_5232 <= 0;
          a3_5224 <= return_0_1_4662;
          b3_5225 <= return_1_1_4674;
          c3_5226 <= return_2_1_4686;
          d3_5227 <= return_3_4687;
          e3_5228 <= return_4_4699;
          f3_5229 <= return_5_4708;
          g3_5230 <= return_6_4709;
          h3_5231 <= return_7_4710;
          wa3_5233 <= return_8_4711;
          wb3_5234 <= return_9_4712;
          wc3_5235 <= return_10_4663;
          wd3_5236 <= return_11_4664;
          we3_5237 <= return_12_4665;
          wf3_5238 <= return_13_4666;
          wg3_5239 <= return_14_4667;
          wh3_5240 <= return_15_4668;
          wi3_5241 <= return_16_4669;
          wj3_5242 <= return_17_4670;
          wk3_5243 <= return_18_4671;
          wl3_5244 <= return_19_4672;
          wm3_5245 <= return_20_4675;
          wn3_5246 <= return_21_4676;
          wo3_5247 <= return_22_4677;
          wp3_5248 <= return_23_4678;
          job_0_state <= Core_0_job_0_L2_fortest72_S0;
        end
        Core_0_job_0_L2_fortest72_S0: begin
          if (c2480_4660) begin
            wc3_5235 <= wd3_5236;
            wd3_5236 <= we3_5237;
            we3_5237 <= wf3_5238;
            wf3_5238 <= wg3_5239;
            wg3_5239 <= wh3_5240;
            wh3_5240 <= wi3_5241;
            wi3_5241 <= wj3_5242;
            wk3_5243 <= wl3_5244;
            wl3_5244 <= wm3_5245;
            wm3_5245 <= wn3_5246;
            wn3_5246 <= wo3_5247;
            d3_5227 <= c3_5226;
            wb3_5234 <= wc3_5235;
            wj3_5242 <= wk3_5243;
            wo3_5247 <= wp3_5248;
            wp3_5248 <= return_46_4706;
            a3_5224 <= new_a_4996;
            b3_5225 <= a3_5224;
            c3_5226 <= b3_5225;
            e3_5228 <= new_e_4997;
            f3_5229 <= e3_5228;
            g3_5230 <= f3_5229;
            h3_5231 <= g3_5230;
            t3_5232 <= t4_5273;
            wa3_5233 <= wb3_5234;
            job_0_state <= Core_0_job_0_L2_fortest72_S0;
          end else begin
            done2_5174 <= return_1_4232;
            state2_5180 <= return_45_4705;
            job_0_state <= Core_0_job_0_L1_while2_S0;
          end
        end
      endcase
    end
  end
endmodule
