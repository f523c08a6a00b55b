// The dispatch unit: the jump table, and the choice of a CPU for each invocation. Of the CPUs that have room and that
// the header allows, it takes the one with the fewest resident handlers, then the fewest runnable, then the lowest
// number. Every command takes one cycle. Weir's docs/rtl.md describes the handshake.
module weir_dispatch #(
    parameter int MAX_CPUS = 64,  // 1 to 64
    parameter int HANDLERS = 64   // entries of the jump table, 2 to 256
) (
    input logic clk,
    input logic rst_n, // synchronous, active low

    input  logic [15:0] cfg_cpus,  // CPUs that are fitted; constant from reset on
    output logic [15:0] capacity,  // the most that cfg_cpus may be

    // The CPUs' state, which is steady from a Choose to its response. CPU n has bit n, or bits 16n + 15 to 16n.
    input logic [   MAX_CPUS-1:0] cpu_has_room,  // in its ATB, for this invocation
    input logic [16*MAX_CPUS-1:0] cpu_resident,  // handlers that it was given and that have not returned
    input logic [16*MAX_CPUS-1:0] cpu_runnable,  // those of them that wait for nothing

    input  logic        cmd_valid,
    output logic        cmd_ready,
    input  logic [ 2:0] cmd_op,
    input  logic [ 7:0] cmd_handler,
    input  logic [31:0] cmd_pc,  // SetEntry; 0 is no handler
    input  logic [ 7:0] cmd_cpu, // Choose: the CPU that the header names, or 255 for any

    output logic       rsp_valid,
    output logic       rsp_error,  // the command was illegal, and changed nothing
    output logic       rsp_found,  // Choose: if low, the invocation waits until another ends
    output logic [7:0] rsp_cpu,    // Choose

    // The combinational read of the jump table.
    input  logic [ 7:0] read_handler,
    output logic [31:0] read_pc
);
  localparam logic [2:0] SetEntry = 3'd0, Choose = 3'd1;
  localparam logic [7:0] AnyCpu = 8'hff;
  localparam int HandlerBits = $clog2(HANDLERS);
  localparam int Leaves = 1 << $clog2(MAX_CPUS);

  logic [HANDLERS-1:0] filled;
  logic [31:0] jump_table[HANDLERS];  // means something only where filled, so it needs no reset

  // A tree of comparators over bids of {barred, resident, runnable, CPU}, of which the lowest wins.
  localparam int BidBits = 1 + 16 + 16 + 8;

  logic [Leaves*BidBits-1:0] bids;
  logic [BidBits-1:0] left, right;
  logic choosing, barred;

  assign choosing = cmd_valid && cmd_op == Choose;

  always_comb begin
    for (int n = 0; n < Leaves; n++) bids[n*BidBits+:BidBits] = '1;
    {left, right, barred} = '0;
    if (choosing) begin
      for (int n = 0; n < MAX_CPUS; n++) begin
        barred = 16'(n) >= cfg_cpus || !cpu_has_room[n] || (cmd_cpu != AnyCpu && cmd_cpu != 8'(n));
        bids[n*BidBits+:BidBits] = {barred, cpu_resident[16*n+:16], cpu_runnable[16*n+:16], 8'(n)};
      end
      for (int width = Leaves / 2; width > 0; width = width / 2) begin
        for (int n = 0; n < width; n++) begin
          left = bids[2*n*BidBits+:BidBits];
          right = bids[(2*n+1)*BidBits+:BidBits];
          bids[n*BidBits+:BidBits] = right < left ? right : left;
        end
      end
    end
  end

  logic [HandlerBits-1:0] handler, read_index;
  logic setting;

  assign handler = HandlerBits'(cmd_handler);
  assign setting = cmd_valid && cmd_op == SetEntry && 9'(cmd_handler) < 9'(HANDLERS);

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      filled    <= '0;
      rsp_valid <= 1'b0;
    end else begin
      rsp_valid <= cmd_valid;
      if (cmd_valid) rsp_error <= !setting && !choosing;
      if (setting) begin
        filled[handler] <= 1'b1;
        jump_table[handler] <= cmd_pc;
      end
      if (choosing) begin
        rsp_found <= !bids[BidBits-1];
        rsp_cpu   <= bids[7:0];
      end
    end
  end

  assign capacity = 16'(MAX_CPUS);
  assign cmd_ready = 1'b1;
  assign read_index = HandlerBits'(read_handler);
  assign read_pc = 9'(read_handler) < 9'(HANDLERS) && filled[read_index] ? jump_table[read_index] : '0;
endmodule
