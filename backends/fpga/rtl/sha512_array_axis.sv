// Any number of interleaved SHA-512 cores behind one wide AXI4-Stream port. Neighbouring slots lie
// on different cores and feeders, so a host that goes round them keeps all of them busy.
module sha512_array_axis #(
  parameter  int Cores    = 2,
  parameter  int Bus      = 128,  // Or 256 or 512. Each core takes 12.2 bits a cycle.
  localparam int SlotBits = $clog2(4 * Cores)
) (
`include "axis_ports.svh"
);
  localparam int Feeders = (Cores + 3) / 4;
  localparam int Width = 1 + SlotBits + 64;

  // A reset reaches the far parts late. It is drawn out until all of them are in it together, and
  // the ports stay shut until all have left it.
  logic [4:0] resets_q;
  logic inner_rst_q, is_shut;
  assign is_shut = rst_i || resets_q[0];
  always_ff @(posedge clk_i) begin
    resets_q    <= rst_i ? '1 : resets_q >> 1;
    inner_rst_q <= rst_i || resets_q[3];
  end

  // Distribution. Slot s is on core s % Cores, and core c is fed by feeder c % Feeders.
  logic [Feeders-1:0] has_room, valid_q;
  logic [Bus-1:0] data_q;
  logic [Bus/8-1:0] keep_q;
  logic [3:0] slot_q;
  logic last_q, user_q;

  always_ff @(posedge clk_i) begin
    s_tready_o <= &has_room && !is_shut;
    {data_q, keep_q, last_q, user_q} <= {s_tdata_i, s_tkeep_i, s_tlast_i, s_tuser_i};
    valid_q <= '0;
    slot_q  <= '0;
    for (int slot = 0; slot < 4 * Cores; slot++) begin
      if (s_tid_i == SlotBits'(slot)) begin
        valid_q <= Feeders'(s_tvalid_i && s_tready_o) << slot % Cores % Feeders;
        slot_q  <= {2'(slot % Cores / Feeders), 2'(slot / Cores)};
      end
    end
  end

  // Collection, by a tree in which stream n merges streams 2n and 2n + 1. The cores are its leaves.
  logic [2*Cores-1:1] valid, ready;
  logic [2*Cores*Width-1:Width] beats /* verilator split_var */;

  for (genvar feeder = 0; feeder < Feeders; feeder++) begin : g_feeder
    logic word_ends_unit, word_ends_job;
    logic [1:0] word_slot;
    logic [3:0] word_valid, word_index;
    logic [15:0] emptied;
    logic [63:0] word;

    sha512_array_feeder #(.Bus(Bus)) u_feeder (
      .clk_i, .early_rst_i(inner_rst_q), .has_room_o(has_room[feeder]), .valid_i(valid_q[feeder]),
      .data_i(data_q), .keep_i(keep_q), .last_i(last_q), .user_i(user_q), .slot_i(slot_q), .emptied_i(emptied),
      .word_valid_o(word_valid), .word_slot_o(word_slot), .word_index_o(word_index), .word_o(word),
      .word_ends_unit_o(word_ends_unit), .word_ends_job_o(word_ends_job)
    );

    for (genvar place = 0; place < 4; place++) begin : g_place
      localparam int Core = place * Feeders + feeder;
      if (Core < Cores) begin : g_core
        // The cores of one feeder are neighbours in the tree as well.
        localparam int Longer = (Cores - 1) % Feeders + 1;
        localparam int Before = feeder * ((Cores - 1) / Feeders) + (feeder < Longer ? feeder : Longer);
        localparam int Leaf = Cores + Before + place;
        localparam logic [4*SlotBits-1:0] Ids = {
          SlotBits'(3 * Cores + Core), SlotBits'(2 * Cores + Core), SlotBits'(Cores + Core), SlotBits'(Core)
        };
        logic [63:0] data;
        logic [1:0] slot;
        logic last;

        sha512_array_member u_member (
          .clk_i, .early_rst_i(inner_rst_q), .word_valid_i(word_valid[place]), .word_slot_i(word_slot),
          .word_index_i(word_index), .word_i(word), .word_ends_unit_i(word_ends_unit),
          .word_ends_job_i(word_ends_job), .emptied_o(emptied[4*place+:4]),
          .m_tvalid_o(valid[Leaf]), .m_tready_i(ready[Leaf]), .m_tdata_o(data), .m_tlast_o(last), .m_tid_o(slot)
        );
        assign beats[Leaf*Width+:Width] = {last, Ids[SlotBits*slot+:SlotBits], data};
      end else begin : g_empty
        logic unused_valid;
        assign unused_valid = word_valid[place];
        assign emptied[4*place+:4] = '0;
      end
    end
  end

  for (genvar n = 1; n < Cores; n++) begin : g_merger
    packet_merger #(.Width(Width)) u_merger (
      .clk_i, .early_rst_i(inner_rst_q),
      .valid_i(valid[2*n+:2]), .ready_o(ready[2*n+:2]), .beats_i(beats[2*n*Width+:2*Width]),
      .valid_o(valid[n]), .ready_i(ready[n]), .beat_o(beats[n*Width+:Width])
    );
  end

  stream_widener #(.Bus(Bus), .SlotBits(SlotBits)) u_widener (
    .rst_i(is_shut), .valid_i(valid[1]), .ready_o(ready[1]),
    .last_i(beats[2*Width-1]), .id_i(beats[Width+64+:SlotBits]), .data_i(beats[Width+:64]), .*
  );

`ifndef SYNTHESIS
  axis_rules #(.Width(Bus + Bus / 8 + 2 + SlotBits), .Ours(0)) u_rules (
    .clk_i, .rst_i, .valid_i(s_tvalid_i), .ready_i(s_tready_o),
    .payload_i({s_tdata_i, s_tkeep_i, s_tlast_i, s_tuser_i, s_tid_i})
  );
`endif
endmodule
