// The state machines of four slots, in one ring that turns once in four cycles.
// Each cycle it says what one slot does in its next step.
module sha512_interleaved_control (
  input  logic       clk_i,
  input  logic       rst_i,
  // A slot's buffer has been filled: with a state if the slot has no job, and else with a block.
  input  logic       filled_i,
  input  logic [1:0] filled_slot_i,
  input  logic       filled_ends_job_i,
  output logic [3:0] emptied_o,
  input  logic       result_sent_i,
  // The step. At most one of the five is set.
  output logic [1:0] slot_o,
  output logic [6:0] count_o,
  output logic       load_o, round_o, add_o, hold_o, unload_o
);
  typedef enum logic [4:0] {
    Idle   = 5'b00000,
    Load   = 5'b10000,  // 8 steps
    Rounds = 5'b01000,  // 80 steps
    Add    = 5'b00100,  // 4 steps
    Hold   = 5'b00010,  // 4 steps, waiting for a block or for the result buffer
    Unload = 5'b00001   // 8 steps
  } phase_e;

  typedef struct packed {
    phase_e     phase;
    logic [6:0] count;
    logic       last_block;
  } slot_t;

  // A slot is examined in the first position, and moves on in the second.
  slot_t examined_q, deciding_q, decided_d, decided_q, waiting_q;
  logic [1:0] slot_q;
  logic [3:0] full_q, ends_job_q;
  logic phase_ends_q, has_unit_q, unit_ends_job_q, result_busy_q, claim_result;

  always_comb begin
    decided_d       = deciding_q;
    decided_d.count = deciding_q.count + 1'b1;
    claim_result    = 1'b0;
    if (phase_ends_q) begin
      decided_d.count = '0;
      case (deciding_q.phase)
        Idle:   if (has_unit_q) decided_d.phase = Load;
        Load:   decided_d.phase = Hold;
        Rounds: decided_d.phase = Add;
        Unload: decided_d = '0;
        default: begin
          decided_d.phase = Hold;
          if (deciding_q.last_block) begin
            claim_result = !result_busy_q;
            if (claim_result) decided_d.phase = Unload;
          end else if (has_unit_q) begin
            decided_d.phase      = Rounds;
            decided_d.last_block = unit_ends_job_q;
          end
        end
      endcase
    end
  end

  assign {load_o, round_o, add_o, hold_o, unload_o} = examined_q.phase;
  assign count_o = examined_q.count;
  assign slot_o = slot_q;

  always_ff @(posedge clk_i) begin
    phase_ends_q <= examined_q.phase == Idle || round_o && count_o == 79 ||
        (load_o || unload_o) && count_o[2:0] == 7 || (add_o || hold_o) && count_o[1:0] == 3;
    has_unit_q <= full_q[slot_q];
    unit_ends_job_q <= ends_job_q[slot_q];
    emptied_o <= load_o && count_o[2:0] == 7 || round_o && count_o == 15 ? 4'b1 << slot_q : '0;
    full_q <= full_q & ~emptied_o | (filled_i ? 4'b1 << filled_slot_i : '0);
    if (filled_i) ends_job_q[filled_slot_i] <= filled_ends_job_i;
    result_busy_q <= claim_result || result_busy_q && !result_sent_i;

    slot_q     <= slot_q + 1'b1;
    deciding_q <= examined_q;
    decided_q  <= decided_d;
    waiting_q  <= decided_q;
    examined_q <= waiting_q;

    if (rst_i) begin
      examined_q    <= '0;
      deciding_q    <= '0;
      decided_q     <= '0;
      waiting_q     <= '0;
      slot_q        <= '0;
      full_q        <= '0;
      emptied_o     <= '0;
      has_unit_q    <= 1'b0;
      result_busy_q <= 1'b0;
    end
  end
endmodule
