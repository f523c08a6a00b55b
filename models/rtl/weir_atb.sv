// One CPU's address translation buffer. An invocation reserves a run of slots, named by its first slot and its count,
// and block b of that run can be in slot first + b mod count alone. Find takes a cycle for each SCAN slots that it
// looks at, and every other command takes one. Weir's docs/rtl.md describes the handshake.
module weir_atb #(
    parameter int MAX_ENTRIES = 1024,  // 2 to 1,024
    parameter int SCAN        = 32     // slots that Find looks at in a cycle
) (
    input logic clk,
    input logic rst_n, // synchronous, active low

    input  logic [15:0] cfg_entries,  // slots that are fitted; constant from reset on
    output logic [15:0] capacity,     // the most that cfg_entries may be

    input  logic        cmd_valid,
    output logic        cmd_ready,
    input  logic [ 2:0] cmd_op,
    input  logic [15:0] cmd_first,  // all but Find
    input  logic [15:0] cmd_count,
    input  logic [31:0] cmd_block,  // Map, Unmap
    input  logic [15:0] cmd_buffer, // Map

    output logic        rsp_valid,
    output logic        rsp_error,  // the command was illegal, and changed nothing
    output logic        rsp_found,  // Find: there are cmd_count unreserved slots in a row
    output logic [15:0] rsp_first,  // Find: the first of them

    // The combinational look-up, which is on the path of the CPU's loads.
    input  logic [15:0] read_first,
    input  logic [15:0] read_count,
    input  logic [31:0] read_block,
    output logic        read_hit,
    output logic [15:0] read_buffer
);
  localparam logic [2:0] Find = 3'd0, Reserve = 3'd1, Unreserve = 3'd2, Map = 3'd3, Unmap = 3'd4;
  localparam int IndexBits = $clog2(MAX_ENTRIES);
  localparam int PaddedBits = (MAX_ENTRIES + SCAN - 1) / SCAN * SCAN;

  logic [MAX_ENTRIES-1:0] reserved, valid;
  logic [31:0] blocks [MAX_ENTRIES];  // these two mean something only where valid, so they need no reset
  logic [15:0] buffers[MAX_ENTRIES];

  function automatic logic fits(input logic [15:0] first, input logic [15:0] count, input logic [15:0] entries);
    fits = count != '0 && 17'(first) + 17'(count) <= 17'(entries);
  endfunction

  function automatic logic [IndexBits-1:0] slot_of(input logic [15:0] first, input logic [15:0] count,
                                                   input logic [31:0] block);
    slot_of = IndexBits'(32'(first) + block % 32'(count));
  endfunction

  function automatic logic [MAX_ENTRIES-1:0] mask_of(input logic [15:0] first, input logic [15:0] count);
    mask_of = ~({MAX_ENTRIES{1'b1}} << count) << first;
  endfunction

  // Find looks at the first SCAN slots as it is accepted. While it needs more cycles, these hold its place.
  logic searching;
  logic [15:0] base_q, run_q, wanted_q;

  logic [PaddedBits-1:0] padded;
  logic [SCAN-1:0] window;
  logic [15:0] base, run, wanted, found_at;
  logic search_step, found, search_ends;

  assign search_step = searching || (cmd_valid && cmd_op == Find);
  assign base = searching ? base_q : '0;
  assign wanted = searching ? wanted_q : cmd_count;
  assign padded = PaddedBits'(reserved);
  assign window = padded[32'(base)+:SCAN];
  assign search_ends = found || base + 16'(SCAN) >= cfg_entries;

  always_comb begin
    run = searching ? run_q : '0;
    found = 1'b0;
    found_at = '0;
    if (search_step) begin
      for (int i = 0; i < SCAN; i++) begin
        run = window[i] || base + 16'(i) >= cfg_entries ? '0 : run + 16'd1;
        if (!found && run == wanted) begin
          found = 1'b1;
          found_at = base + 16'(i + 1) - wanted;
        end
      end
    end
  end

  logic [IndexBits-1:0] slot, read_slot;
  logic legal;

  assign slot  = slot_of(cmd_first, cmd_count, cmd_block);
  assign legal = cmd_op <= Unmap && fits(cmd_first, cmd_count, cfg_entries) && !(cmd_op == Map && valid[slot]);

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      reserved  <= '0;
      valid     <= '0;
      searching <= 1'b0;
      rsp_valid <= 1'b0;
    end else if (search_step) begin
      searching <= !search_ends;
      base_q    <= base + 16'(SCAN);
      run_q     <= run;
      wanted_q  <= wanted;
      rsp_valid <= search_ends;
      rsp_error <= wanted == '0;
      rsp_found <= found;
      rsp_first <= found_at;
    end else begin
      rsp_valid <= cmd_valid;
      if (cmd_valid) rsp_error <= !legal;
      if (cmd_valid && legal) begin
        case (cmd_op)
          Reserve:   reserved <= reserved | mask_of(cmd_first, cmd_count);
          Unreserve: reserved <= reserved & ~mask_of(cmd_first, cmd_count);
          Map: begin
            valid[slot]   <= 1'b1;
            blocks[slot]  <= cmd_block;
            buffers[slot] <= cmd_buffer;
          end
          Unmap:     valid[slot] <= 1'b0;
          default:   ;
        endcase
      end
    end
  end

  assign capacity = 16'(MAX_ENTRIES);
  assign cmd_ready = !searching;
  assign read_slot = slot_of(read_first, read_count, read_block);
  assign read_hit = fits(read_first, read_count, cfg_entries) && valid[read_slot] && blocks[read_slot] == read_block;
  assign read_buffer = buffers[read_slot];
endmodule
