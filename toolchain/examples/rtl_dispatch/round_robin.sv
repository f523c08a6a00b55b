// A dispatch unit with no comparators: it offers an invocation to one CPU a cycle, starting after the last that took
// one. The ports are those of Weir's weir_dispatch.sv, which describes them.
module round_robin (
    input logic clk,
    input logic rst_n,

    input  logic [15:0] cfg_cpus,
    output logic [15:0] capacity,

    input logic [63:0] cpu_has_room,
    // verilator lint_off UNUSEDSIGNAL
    input logic [1023:0] cpu_resident, cpu_runnable,
    // verilator lint_on UNUSEDSIGNAL

    input  logic        cmd_valid,
    output logic        cmd_ready,
    input  logic [ 2:0] cmd_op,
    input  logic [ 7:0] cmd_handler, cmd_cpu,
    input  logic [31:0] cmd_pc,

    output logic rsp_valid, rsp_error, rsp_found,
    output logic [7:0] rsp_cpu,

    input  logic [ 7:0] read_handler,
    output logic [31:0] read_pc
);
  localparam logic [2:0] SetEntry = 3'd0, Choose = 3'd1;

  logic [31:0] jump_table[64];
  logic [15:0] untried;  // CPUs that this invocation has yet to be offered to
  logic [7:0] named;
  logic [5:0] turn;
  logic taken;

  assign capacity = 16'd64;
  assign cmd_ready = untried == '0;
  assign taken = cpu_has_room[turn] && (named == 8'hff || named == 8'(turn));
  assign read_pc = read_handler < 8'd64 ? jump_table[read_handler[5:0]] : '0;

  always_ff @(posedge clk) begin
    rsp_valid <= 1'b0;
    rsp_error <= 1'b0;
    if (!rst_n) begin
      untried <= '0;
      turn <= '0;
      for (int i = 0; i < 64; i++) jump_table[i] <= '0;
    end else if (!cmd_ready) begin
      turn <= 16'(turn) + 16'd1 == cfg_cpus ? '0 : turn + 6'd1;
      untried <= taken ? '0 : untried - 16'd1;
      rsp_valid <= taken || untried == 16'd1;
      rsp_found <= taken;
      rsp_cpu <= 8'(turn);
    end else if (cmd_valid && cmd_op == Choose) begin
      untried <= cfg_cpus;
      named <= cmd_cpu;
    end else if (cmd_valid) begin
      rsp_valid <= 1'b1;
      if (cmd_op == SetEntry && cmd_handler < 8'd64) jump_table[cmd_handler[5:0]] <= cmd_pc;
      else rsp_error <= 1'b1;
    end
  end
endmodule
