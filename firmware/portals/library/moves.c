// Puts, gets and getputs.
//
// In NIC mode, the library does not wait for the result of one that it knows will start. The NIC checks it all the
// same. The library knows that of an MD which nothing but the process's own operations can make inactive.
#include <string.h>

#include "library.h"

struct known_md {
  ptl_handle_md_t handle;
  uint32_t bytes;
  uint32_t writable_from;  // an offset
  int32_t threshold;       // as it will be when every ack and reply has come
};

static struct known_md known[PORTALS_MOST_ENTRIES + 1];
static uint32_t known_end;

void remember_md(ptl_handle_md_t handle, const ptl_md_t* md, bool has_entry) {
  if (!weir_process->nic_mode) return;
  const bool serves = has_entry && (md->options & (PTL_MD_OP_PUT | PTL_MD_OP_GET));
  if (serves && (md->threshold != PTL_MD_THRESH_INF || (md->options & PTL_MD_MAX_SIZE))) {
    forget_md(handle);
    return;
  }
  const uintptr_t start = (uintptr_t)md->start;
  struct known_md facts = {handle, (uint32_t)md->length,
                           start < weir_process->writable ? (uint32_t)(weir_process->writable - start) : 0,
                           md->threshold};
  if (md->options & PTL_MD_IOVEC) {
    const ptl_md_iovec_t* pieces = md->start;
    facts.bytes = facts.writable_from = 0;
    for (ptl_size_t i = 0; i < md->length; ++i) {
      facts.bytes += (uint32_t)pieces[i].iov_len;
      if ((uintptr_t)pieces[i].iov_base < weir_process->writable) facts.writable_from = UINT32_MAX;
    }
  }
  const uint32_t index = portals_index(handle);
  known[index] = facts;
  if (index >= known_end) known_end = index + 1;
}

static struct known_md* find_known(ptl_handle_md_t handle) {
  const uint32_t index = portals_index(handle);
  return index < known_end && handle != 0 && known[index].handle == handle ? &known[index] : NULL;
}

void forget_md(ptl_handle_md_t handle) {
  struct known_md* md = find_known(handle);
  if (md != NULL) md->handle = 0;
}

void forget_mds(void) {
  memset(known, 0, known_end * sizeof known[0]);
  known_end = 0;
}

static bool will_start(const struct known_md* md, const struct portals_command* command) {
  if (md == NULL || md->threshold == 0 || command->code == PORTALS_GETPUT) return false;
  const uint32_t offset = command->move.local_offset;
  return command->move.nid < weir_process->nodes && offset <= md->bytes && command->move.length <= md->bytes - offset &&
         (command->code == PORTALS_PUT || offset >= md->writable_from);
}

static void spend(struct known_md* md, int32_t operations) {
  if (md != NULL && md->threshold > 0) md->threshold = md->threshold > operations ? md->threshold - operations : 0;
}

static int start(struct portals_command* command, ptl_process_id_t target, ptl_pt_index_t portal, ptl_ac_index_t ac,
                 ptl_match_bits_t match_bits, ptl_size_t remote_offset) {
  int status = check_open(PTL_MD_INVALID);
  if (status != PTL_OK) return status;
  if (target.pid == PTL_PID_ANY) return PTL_PROCESS_INVALID;
  command->move.match_bits = match_bits;
  command->move.nid = narrow16(target.nid);
  command->move.pid = narrow8(target.pid);
  command->move.portal = narrow8(portal);
  command->move.access = ac;
  command->move.remote_offset = narrow32(remote_offset);

  struct known_md* md = find_known(command->handle);
  if (will_start(md, command)) command->flags |= PORTALS_NO_RESULT;
  struct portals_result result;
  status = run_command(command, &result);
  if (status != PTL_OK) return status;
  spend(md, command->flags & PORTALS_WANTS_ACK ? 2 : 1);
  if (command->code == PORTALS_GETPUT) spend(find_known(command->move.get_md), 1);
  return PTL_OK;
}

static uint8_t ack_flag(ptl_ack_req_t ack) { return ack == PTL_ACK_REQ ? PORTALS_WANTS_ACK : 0; }

int PtlPut(ptl_handle_md_t md, ptl_ack_req_t ack, ptl_process_id_t target, ptl_pt_index_t portal, ptl_ac_index_t ac,
           ptl_match_bits_t match_bits, ptl_size_t remote_offset, ptl_hdr_data_t hdr_data) {
  struct portals_command command = {
      .code = PORTALS_PUT, .flags = PORTALS_WHOLE_MD | ack_flag(ack), .handle = md, .move.data = hdr_data};
  return start(&command, target, portal, ac, match_bits, remote_offset);
}

int PtlPutRegion(ptl_handle_md_t md, ptl_size_t local_offset, ptl_size_t length, ptl_ack_req_t ack,
                 ptl_process_id_t target, ptl_pt_index_t portal, ptl_ac_index_t ac, ptl_match_bits_t match_bits,
                 ptl_size_t remote_offset, ptl_hdr_data_t hdr_data) {
  struct portals_command command = {
      .code = PORTALS_PUT,
      .flags = ack_flag(ack),
      .handle = md,
      .move = {.data = hdr_data, .local_offset = narrow32(local_offset), .length = narrow32(length)}};
  return start(&command, target, portal, ac, match_bits, remote_offset);
}

int PtlGet(ptl_handle_md_t md, ptl_process_id_t target, ptl_pt_index_t portal, ptl_ac_index_t ac,
           ptl_match_bits_t match_bits, ptl_size_t remote_offset) {
  struct portals_command command = {.code = PORTALS_GET, .flags = PORTALS_WHOLE_MD, .handle = md};
  return start(&command, target, portal, ac, match_bits, remote_offset);
}

int PtlGetRegion(ptl_handle_md_t md, ptl_size_t local_offset, ptl_size_t length, ptl_process_id_t target,
                 ptl_pt_index_t portal, ptl_ac_index_t ac, ptl_match_bits_t match_bits, ptl_size_t remote_offset) {
  struct portals_command command = {
      .code = PORTALS_GET, .handle = md, .move = {.local_offset = narrow32(local_offset), .length = narrow32(length)}};
  return start(&command, target, portal, ac, match_bits, remote_offset);
}

int PtlGetPut(ptl_handle_md_t get_md, ptl_handle_md_t put_md, ptl_process_id_t target, ptl_pt_index_t portal,
              ptl_ac_index_t ac, ptl_match_bits_t match_bits, ptl_size_t remote_offset, ptl_hdr_data_t hdr_data) {
  struct portals_command command = {.code = PORTALS_GETPUT,
                                    .flags = PORTALS_WHOLE_MD,
                                    .handle = put_md,
                                    .move = {.data = hdr_data, .get_md = get_md}};
  return start(&command, target, portal, ac, match_bits, remote_offset);
}
