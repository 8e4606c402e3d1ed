// Counts a core's cycles. Each block gets one pass of steps, and a message's last gets more.
module candidate_sequencer #(
  parameter int Steps       = 2,
  parameter int FinalPasses = 0,
  parameter int FinalSteps  = 2
) (
  input  logic       clk_i,
  input  logic       rst_i,
  input  logic       valid_i,
  input  logic       last_i,
  input  logic       ends_job_i,
  output logic       ended_job_o,
  // candidate_wiring.svh says what these mean. They steer a whole state, so each is a register.
  output logic       busy_o,
  output logic       start_o,
  output logic       first_step_o,
  output logic       last_step_o,
  output logic [7:0] step_o,
  output logic [1:0] pass_o,
  output logic       last_o
);
  logic ends_job_q, repeats, starts;

  assign repeats = last_step_o && last_o && pass_o != 2'(FinalPasses);
  assign starts = valid_i && (!busy_o || last_step_o && !repeats);
  assign ended_job_o = last_step_o && !repeats && ends_job_q;

  always_ff @(posedge clk_i) begin
    busy_o       <= starts || repeats || busy_o && !last_step_o;
    start_o      <= starts;
    first_step_o <= starts || repeats;
    last_step_o  <= busy_o && step_o == 8'(pass_o == 0 ? Steps - 2 : FinalSteps - 2);
    step_o       <= busy_o && !last_step_o ? step_o + 1'b1 : '0;
    if (last_step_o) pass_o <= repeats && FinalPasses > 0 ? pass_o + 1'b1 : '0;
    if (starts) {last_o, ends_job_q} <= {last_i, ends_job_i};
    if (rst_i) {busy_o, start_o, first_step_o, last_step_o, step_o, pass_o} <= '0;
  end
endmodule
