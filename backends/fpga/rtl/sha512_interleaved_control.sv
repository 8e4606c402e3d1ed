`include "sha512_step_pkg.svh"

// Four slots run the same short program, each at its own place. Their program counters form a
// ring that turns once in four cycles, so each cycle gives one step of one slot.
module sha512_interleaved_control (
  input  logic       clk_i,
  input  logic       rst_i,
  // A slot's buffer has been filled: with a state if the slot has no job, and else with a block.
  input  logic       filled_i,
  input  logic [1:0] filled_slot_i,
  input  logic       filled_ends_job_i,
  output logic [3:0] emptied_o,
  input  logic       result_sent_i,
  // The step.
  output logic [1:0] slot_o,
  output logic [6:0] round_o,
  output sha512_step_pkg::step_t step_o
);
  // Where each part of the program starts.
  localparam int Rounds = 0;  // 80 steps, and on to Add.
  localparam int Add = 80;  // 4 steps, and a choice.
  localparam int Load = 88;  // 8 steps, and on to Hold.
  localparam int Hold = 96;  // 4 steps that change nothing, and a choice.
  localparam int Unload = 104;  // 8 steps, and on to Idle.
  localparam int Idle = 112;

  (* rom_style = "logic" *) logic [$bits(step_o)-1:0] steps[128];
  initial begin
    for (int at = 0; at < 128; at++) begin
      steps[at] = {
        4'(at < Load || at / 8 == Hold / 8 ? at : ~at & 7),  // index
        at < 16 || at / 8 == Load / 8,  // from_message
        at < 4,  // save_chain
        at / 4 == Add / 4,  // add_chain
        at < Add,  // round
        at / 4 == Add / 4 || at / 4 == Hold / 4,  // rotate
        at / 8 == Unload / 8,  // unload
        at == 15 || at == Load + 7,  // empties
        at == Add + 3 || at == Hold + 3,  // chooses
        at == Idle  // idles
      };
    end
  end

  // `round_o` is the ring's fourth place.
  logic [6:0] next_q, waiting_q, fetching_q;
  logic [3:0] full_q, unit_ends_job_q, finished_q;
  logic result_busy_q;

  always_ff @(posedge clk_i) begin
    slot_o     <= slot_o + 1'b1;
    step_o     <= steps[fetching_q];
    next_q     <= round_o + 1'b1;
    round_o    <= fetching_q;
    fetching_q <= waiting_q;
    waiting_q  <= next_q;
    emptied_o  <= '0;

    if (result_sent_i) result_busy_q <= 1'b0;
    if (filled_i) begin
      full_q[filled_slot_i]          <= 1'b1;
      unit_ends_job_q[filled_slot_i] <= filled_ends_job_i;
    end
    if (step_o.empties) begin
      full_q[slot_o]     <= 1'b0;
      emptied_o[slot_o]  <= 1'b1;
      finished_q[slot_o] <= unit_ends_job_q[slot_o];
    end
    if (step_o.idles) next_q <= 7'(full_q[slot_o] ? Load : Idle);
    if (step_o.chooses) begin
      if (finished_q[slot_o]) begin
        next_q <= 7'(result_busy_q ? Hold : Unload);
        if (!result_busy_q) result_busy_q <= 1'b1;
      end else begin
        next_q <= 7'(full_q[slot_o] ? Rounds : Hold);
      end
    end

    if (rst_i) begin
      step_o        <= 13'b1;  // It only idles.
      round_o       <= 7'(Idle);
      next_q        <= 7'(Idle);
      waiting_q     <= 7'(Idle);
      fetching_q    <= 7'(Idle);
      slot_o        <= '0;
      full_q        <= '0;
      emptied_o     <= '0;
      result_busy_q <= 1'b0;
    end
  end
endmodule
