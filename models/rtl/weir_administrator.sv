// The buffer administrator: reservations, allocation of the lowest free buffer, and a reference count for each.
// Every command takes one cycle. Weir's docs/rtl.md describes the handshake.
module weir_administrator #(
    parameter int MAX_BUFFERS = 1024,  // 2 to 1,024
    parameter int GROUP       = 32     // buffers under each first-level priority encoder
) (
    input logic clk,
    input logic rst_n, // synchronous, active low

    input  logic [15:0] cfg_buffers,  // buffers that are fitted; constant from reset on
    output logic [15:0] capacity,     // the most that cfg_buffers may be

    input  logic        cmd_valid,
    output logic        cmd_ready,
    input  logic [ 2:0] cmd_op,
    input  logic [15:0] cmd_count,  // Reserve, Unreserve
    input  logic [15:0] cmd_buffer, // Retain, Release

    output logic        rsp_valid,
    output logic        rsp_error,   // the command was illegal, and changed nothing
    output logic [15:0] rsp_buffer,  // Allocate
    output logic        rsp_freed,   // Release: that was the last reference

    // Combinational reads.
    output logic [15:0] unreserved,
    input  logic [15:0] read_buffer,
    output logic [15:0] read_references  // 0 for a free buffer
);
  localparam logic [2:0] Reserve = 3'd0, Unreserve = 3'd1, Allocate = 3'd2, Retain = 3'd3, Release = 3'd4;
  localparam int IndexBits = $clog2(MAX_BUFFERS);
  localparam int Groups = (MAX_BUFFERS + GROUP - 1) / GROUP;
  localparam int PaddedBits = Groups * GROUP;

  logic [15:0] reserved;
  logic [MAX_BUFFERS-1:0] taken;
  logic [15:0] references[MAX_BUFFERS];  // means something only where taken, so it needs no reset

  // The lowest free buffer: first its group, then its place in that. It is past the end if all are taken.
  logic [PaddedBits-1:0] free;
  logic [GROUP-1:0] group_free;
  logic [15:0] group_base, lowest_free;

  assign free = ~(PaddedBits'(taken));

  always_comb begin
    group_base = 16'(PaddedBits);
    group_free = '0;
    for (int g = Groups - 1; g >= 0; g--) begin
      if (free[g*GROUP+:GROUP] != '0) begin
        group_base = 16'(g * GROUP);
        group_free = free[g*GROUP+:GROUP];
      end
    end
    lowest_free = group_base;
    for (int i = GROUP - 1; i >= 0; i--) if (group_free[i]) lowest_free = group_base + 16'(i);
  end

  logic [IndexBits-1:0] index, read_index;
  logic [15:0] count;
  logic in_use, legal;

  assign index  = IndexBits'(cmd_op == Allocate ? lowest_free : cmd_buffer);
  assign count  = references[index];
  assign in_use = cmd_buffer < cfg_buffers && taken[index];

  always_comb begin
    case (cmd_op)
      Reserve:   legal = cmd_count <= unreserved;
      Unreserve: legal = cmd_count <= reserved;
      Allocate:  legal = lowest_free < cfg_buffers;
      Retain:    legal = in_use && count != '1;
      Release:   legal = in_use;
      default:   legal = 1'b0;
    endcase
  end

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      reserved  <= '0;
      taken     <= '0;
      rsp_valid <= 1'b0;
    end else begin
      rsp_valid <= cmd_valid;
      if (cmd_valid) rsp_error <= !legal;
      if (cmd_valid && legal) begin
        case (cmd_op)
          Reserve:   reserved <= reserved + cmd_count;
          Unreserve: reserved <= reserved - cmd_count;
          Allocate: begin
            taken[index] <= 1'b1;
            references[index] <= 16'd1;
            rsp_buffer <= lowest_free;
          end
          Retain:    references[index] <= count + 16'd1;
          Release: begin
            taken[index] <= count != 16'd1;
            references[index] <= count - 16'd1;
            rsp_freed <= count == 16'd1;
          end
          default:   ;
        endcase
      end
    end
  end

  assign capacity = 16'(MAX_BUFFERS);
  assign cmd_ready = 1'b1;
  assign unreserved = cfg_buffers - reserved;
  assign read_index = IndexBits'(read_buffer);
  assign read_references = read_buffer < cfg_buffers && taken[read_index] ? references[read_index] : '0;
endmodule
