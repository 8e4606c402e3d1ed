// The handshakes and the count of steps for one message at a time. The schedule runs a cycle ahead
// of the rounds, and takes the next block during the last step of this one.
module sha_iterative_control #(
  parameter int Steps = 80
) (
  input  logic                     clk_i,
  input  logic                     rst_i,
  input  logic                     state_valid_i,
  output logic                     state_ready_o,
  input  logic                     block_valid_i,
  output logic                     block_ready_o,
  input  logic                     block_last_i,
  output logic                     result_valid_o,
  input  logic                     result_ready_i,
  // The schedule's stage.
  output logic                     scheduling_o,
  output logic [$clog2(Steps)-1:0] step_o,
  output logic                     last_step_o,
  // The rounds' stage. Loading a state takes one step there.
  output logic                     running_o,
  output logic                     first_step_o
);
  logic takes_state, takes_block, nearly_done, last_block_q, ends_job_q;

  assign takes_state = state_valid_i && state_ready_o;
  assign takes_block = block_valid_i && block_ready_o;
  assign nearly_done = scheduling_o && step_o == $clog2(Steps)'(Steps - 2);

  always_ff @(posedge clk_i) begin
    step_o       <= block_ready_o ? '0 : step_o + 1'b1;
    last_step_o  <= nearly_done;
    scheduling_o <= takes_block || scheduling_o && !last_step_o;
    if (takes_block) last_block_q <= block_last_i;
    if (takes_block) block_ready_o <= 1'b0;
    if (takes_state || nearly_done && !last_block_q) block_ready_o <= 1'b1;
    if (takes_state) state_ready_o <= 1'b0;

    running_o    <= scheduling_o || takes_state;
    first_step_o <= scheduling_o && step_o == 0;
    ends_job_q   <= last_step_o && last_block_q;
    if (ends_job_q) result_valid_o <= 1'b1;

    if (rst_i || result_valid_o && result_ready_i) begin
      state_ready_o  <= 1'b1;
      block_ready_o  <= 1'b0;
      result_valid_o <= 1'b0;
      scheduling_o   <= 1'b0;
      last_step_o    <= 1'b0;
      ends_job_q     <= 1'b0;
    end
  end
endmodule
