// Match entries and memory descriptors.
#include "library.h"

static struct portals_command entry_command(enum portals_code code, uint32_t handle, ptl_process_id_t id,
                                            ptl_match_bits_t match_bits, ptl_match_bits_t ignore_bits,
                                            ptl_unlink_t unlink, ptl_ins_pos_t position) {
  return (struct portals_command){
      .code = code,
      .flags = (unlink == PTL_UNLINK ? PORTALS_ME_UNLINKS : 0) | (position == PTL_INS_AFTER ? PORTALS_AFTER : 0),
      .handle = handle,
      .entry = {
          .match_bits = match_bits, .ignore_bits = ignore_bits, .nid = narrow16(id.nid), .pid = narrow16(id.pid)}};
}

static void describe(struct portals_command* command, const ptl_md_t* md, ptl_unlink_t unlink) {
  const uintptr_t pointer = (uintptr_t)md->user_ptr;
  command->flags |= unlink == PTL_UNLINK ? PORTALS_MD_UNLINKS : 0;
  command->options = narrow16(md->options);
  command->entry.md = (struct portals_description){{(uint32_t)pointer, (uint32_t)(pointer >> 32)},
                                                   physical(md->options & PTL_MD_IOVEC ? copy_iovecs(md) : md->start),
                                                   narrow32(md->length),
                                                   md->threshold,
                                                   narrow32(md->max_size),
                                                   md->eq_handle};
}

// Runs the command unless `status` is an error already. `second` may be `first`, for a call with one output.
static int create(int status, const struct portals_command* command, uint32_t* first, uint32_t* second) {
  if (status != PTL_OK) return status;
  if (first == NULL || second == NULL) return PTL_SEGV;
  struct portals_result result;
  status = run_command(command, &result);
  if (status != PTL_OK) return status;
  *second = result.value[1];
  *first = result.value[0];
  return PTL_OK;
}

int PtlMEAttach(ptl_handle_ni_t ni, ptl_pt_index_t portal, ptl_process_id_t match_id, ptl_match_bits_t match_bits,
                ptl_match_bits_t ignore_bits, ptl_unlink_t unlink, ptl_ins_pos_t position, ptl_handle_me_t* me) {
  const struct portals_command command =
      entry_command(PORTALS_ME_ATTACH, portal, match_id, match_bits, ignore_bits, unlink, position);
  return create(check_ni(ni), &command, me, me);
}

int PtlMEAttachAny(ptl_handle_ni_t ni, ptl_pt_index_t* portal, ptl_process_id_t match_id, ptl_match_bits_t match_bits,
                   ptl_match_bits_t ignore_bits, ptl_unlink_t unlink, ptl_handle_me_t* me) {
  const struct portals_command command =
      entry_command(PORTALS_ME_ATTACH_ANY, 0, match_id, match_bits, ignore_bits, unlink, PTL_INS_BEFORE);
  return create(check_ni(ni), &command, portal, me);
}

int PtlMEInsert(ptl_handle_me_t base, ptl_process_id_t match_id, ptl_match_bits_t match_bits,
                ptl_match_bits_t ignore_bits, ptl_unlink_t unlink, ptl_ins_pos_t position, ptl_handle_me_t* me) {
  const struct portals_command command =
      entry_command(PORTALS_ME_INSERT, base, match_id, match_bits, ignore_bits, unlink, position);
  return create(check_open(PTL_ME_INVALID), &command, me, me);
}

int PtlMEUnlink(ptl_handle_me_t me) {
  ptl_handle_md_t freed = 0;
  const struct portals_command command = {.code = PORTALS_ME_UNLINK, .handle = me};
  const int status = create(check_open(PTL_ME_INVALID), &command, &freed, &freed);
  forget_md(freed);
  return status;
}

int PtlMDAttach(ptl_handle_me_t me, ptl_md_t md, ptl_unlink_t unlink, ptl_handle_md_t* handle) {
  struct portals_command command = {.code = PORTALS_MD_ATTACH, .handle = me};
  describe(&command, &md, unlink);
  const int status = create(check_open(PTL_ME_INVALID), &command, handle, handle);
  if (status == PTL_OK) remember_md(*handle, &md, true);
  return status;
}

int PtlMDBind(ptl_handle_ni_t ni, ptl_md_t md, ptl_unlink_t unlink, ptl_handle_md_t* handle) {
  struct portals_command command = {.code = PORTALS_MD_BIND};
  describe(&command, &md, unlink);
  const int status = create(check_ni(ni), &command, handle, handle);
  if (status == PTL_OK) remember_md(*handle, &md, false);
  return status;
}

int PtlMEMDPost(ptl_handle_ni_t ni, ptl_handle_me_t base, ptl_process_id_t match_id, ptl_match_bits_t match_bits,
                ptl_match_bits_t ignore_bits, ptl_unlink_t me_unlink, ptl_ins_pos_t position, ptl_md_t md,
                ptl_unlink_t md_unlink, ptl_handle_me_t* me, ptl_handle_md_t* handle, ptl_handle_eq_t test_eq) {
  struct portals_command command =
      entry_command(PORTALS_POST, base, match_id, match_bits, ignore_bits, me_unlink, position);
  describe(&command, &md, md_unlink);
  set_test(&command, test_eq);
  const int status = create(check_ni(ni), &command, me, handle);
  if (status == PTL_OK) remember_md(*handle, &md, true);
  return status;
}

__typeof__(PtlMEMDPost) PtlPost __attribute__((alias("PtlMEMDPost")));

int PtlMDUnlink(ptl_handle_md_t handle) {
  struct portals_result result;
  int status = check_open(PTL_MD_INVALID);
  if (status == PTL_OK)
    status = run_command(&(struct portals_command){.code = PORTALS_MD_UNLINK, .handle = handle}, &result);
  if (status == PTL_OK) forget_md(handle);
  return status;
}

int PtlMDUpdate(ptl_handle_md_t handle, ptl_md_t* old_md, ptl_md_t* new_md, ptl_handle_eq_t test_eq) {
  int status = check_open(PTL_MD_INVALID);
  if (status != PTL_OK) return status;
  struct portals_command command = {.code = PORTALS_MD_UPDATE, .handle = handle};
  if (new_md != NULL) {
    command.flags = PORTALS_INSTALLS_MD;
    describe(&command, new_md, PTL_RETAIN);
    set_test(&command, test_eq);
  }
  struct portals_result result;
  status = run_command(&command, &result);
  if (status == PTL_OK && new_md != NULL) remember_md(handle, new_md, result.value[0]);
  if ((status == PTL_OK || status == PTL_MD_NO_UPDATE) && old_md != NULL) {
    const struct portals_description* md = &result.md;
    *old_md =
        (ptl_md_t){start_of_md(md->start, result.options), md->length, md->threshold, md->max_size, result.options,
                   user_pointer(md->user_pointer),         md->queue};
  }
  return status;
}
