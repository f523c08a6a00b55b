// An interface's memory, its life, and the dispatch of its commands.
#include "core.h"

_Static_assert(sizeof(struct portals_interface) + PORTALS_QUEUES * sizeof(struct queue) <= PORTALS_LEAST_ARENA / 2, "");

// Takes the pool's memory from `*free`.
static struct pool carve(char** free, enum portals_kind kind, uint16_t entry_bytes, uint32_t capacity) {
  const struct pool pool = {*free, entry_bytes, (uint16_t)kind, (uint16_t)capacity, (uint16_t)capacity, 0, 0, NO_INDEX};
  *free += (size_t)entry_bytes * capacity;
  return pool;
}

struct portals_interface* portals_open(void* arena, uint32_t bytes, const struct portals_process* process) {
  enum { FEWEST_IOVEC_LISTS = 4, ENTRIES_TO_A_LIST = 128, ENTRIES_TO_AN_ANSWER = 4, ALIGNMENT = 32 };
  const uint32_t fixed = sizeof(struct portals_interface) + PORTALS_QUEUES * sizeof(struct queue) +
                         FEWEST_IOVEC_LISTS * sizeof(struct iovecs) + ALIGNMENT;
  const uint32_t each = sizeof(struct entry) + sizeof(struct descriptor) + sizeof(struct iovecs) / ENTRIES_TO_A_LIST +
                        1 + sizeof(struct awaited) / ENTRIES_TO_AN_ANSWER;
  uint32_t count = (bytes - fixed) / each;
  if (count > PORTALS_MOST_ENTRIES) count = PORTALS_MOST_ENTRIES;

  struct portals_interface* ni = arena;
  char* free = (char*)(ni + 1);
  ni->process = *process;
  ni->initialized = false;
  ni->links = ni->results = 0;
  ni->queues = carve(&free, PORTALS_EQ, sizeof(struct queue), PORTALS_QUEUES);
  free += -(uintptr_t)free % ALIGNMENT;  // so that an entry lies in one cache line
  ni->entries = carve(&free, PORTALS_ME, sizeof(struct entry), count);
  ni->awaited = carve(&free, PORTALS_MD, sizeof(struct awaited), count / ENTRIES_TO_AN_ANSWER);
  ni->descriptors = carve(&free, PORTALS_MD, sizeof(struct descriptor), count);
  ni->iovecs = carve(&free, PORTALS_MD, sizeof(struct iovecs), FEWEST_IOVEC_LISTS + count / ENTRIES_TO_A_LIST);
  return ni;
}

bool portals_owns(const struct portals_interface* ni, uint32_t address, uint32_t length, bool to_write) {
  const struct portals_process* process = &ni->process;
  return address >= (to_write ? process->writable : process->start) && address <= process->end &&
         length <= process->end - address;
}

// A wish of 0 is for all that there is.
static uint16_t granted(uint32_t wish, uint16_t most) { return wish != 0 && wish < most ? (uint16_t)wish : most; }

static struct access_entry access_for(struct portals_identity who, uint16_t portal) {
  const struct portals_identity tested = {-(who.nid != PORTALS_ANY), -(who.pid != PORTALS_ANY),
                                          -(who.uid != PORTALS_ANY), -(who.jid != PORTALS_ANY)};
  return (struct access_entry){identity_bits(&who), identity_bits(&tested), portal};
}

static int ni_init(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  if (!ni->initialized) {
    ni->initialized = true;
    ni->drops = 0;
    ni->entries.limit = granted(command->limits.mes, ni->entries.capacity);
    ni->descriptors.limit = granted(command->limits.mds, ni->descriptors.capacity);
    ni->queues.limit = granted(command->limits.queues, ni->queues.capacity);
    ni->longest_list = granted(command->limits.list, ni->entries.limit);
    const struct access_entry same_user = access_for(
        (struct portals_identity){PORTALS_ANY, PORTALS_ANY, ni->process.identity.uid, PORTALS_ANY}, PORTALS_ANY);
    for (unsigned i = 0; i < PORTALS_AC_ENTRIES; ++i) ni->access[i] = same_user;
    for (unsigned i = 0; i < PORTALS_PORTALS; ++i) ni->lists[i] = (struct match_list){NO_INDEX, NO_INDEX, 0};
  }
  result->value[0] = ni->entries.limit;
  result->value[1] = ni->descriptors.limit;
  result->value[2] = ni->queues.limit;
  result->value[3] = ni->longest_list;
  return PTL_OK;
}

static void give_all_back(struct pool* pool) {
  for (uint16_t i = 0; i < pool->touched; ++i) {
    if (pool_is_live(pool, i)) pool_give_back(pool, i);
  }
}

static int ni_fini(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  (void)command, (void)result;
  ni->initialized = false;
  give_all_back(&ni->queues);
  give_all_back(&ni->awaited);  // their answers will be dropped
  for (uint16_t i = 0; i < ni->entries.touched; ++i) {
    if (pool_is_live(&ni->entries, i)) me_free(ni, i);
  }
  for (uint16_t i = 0; i < ni->descriptors.touched; ++i) {
    if (!pool_is_live(&ni->descriptors, i)) continue;
    md_at(ni, i)->orphan = true;
    if (md_at(ni, i)->transfers == 0) md_free(ni, i);
  }
  return PTL_OK;
}

static int ni_status(struct portals_interface* ni, const struct portals_command* command,
                     struct portals_result* result) {
  result->value[0] = ni->drops;
  return command->handle == PTL_SR_DROP_COUNT ? PTL_OK : PTL_SR_INDEX_INVALID;
}

static int ni_handle(struct portals_interface* ni, const struct portals_command* command,
                     struct portals_result* result) {
  (void)result;
  const uint32_t handle = command->handle;
  const bool exists = entry_find(ni, handle) || md_find(ni, handle) || queue_find(ni, handle);
  return exists ? PTL_OK : PTL_HANDLE_INVALID;
}

static int ac_entry(struct portals_interface* ni, const struct portals_command* command,
                    struct portals_result* result) {
  (void)result;
  if (command->handle >= PORTALS_AC_ENTRIES) return PTL_AC_INDEX_INVALID;
  if (command->access.portal >= PORTALS_PORTALS && command->access.portal != PORTALS_ANY) return PTL_PT_INDEX_INVALID;
  ni->access[command->handle] = access_for(command->access.who, command->access.portal);
  return PTL_OK;
}

static command_function* const kCommands[PORTALS_PUT] = {
    [PORTALS_NI_INIT] = ni_init,     [PORTALS_NI_FINI] = ni_fini,
    [PORTALS_NI_STATUS] = ni_status, [PORTALS_AC_ENTRY] = ac_entry,
    [PORTALS_EQ_ALLOC] = eq_alloc,   [PORTALS_EQ_FREE] = eq_free,
    [PORTALS_ME_ATTACH] = me_attach, [PORTALS_ME_ATTACH_ANY] = me_attach_any,
    [PORTALS_ME_INSERT] = me_insert, [PORTALS_ME_UNLINK] = me_unlink,
    [PORTALS_MD_ATTACH] = md_attach, [PORTALS_MD_BIND] = md_bind,
    [PORTALS_MD_UNLINK] = md_unlink, [PORTALS_MD_UPDATE] = md_update,
    [PORTALS_POST] = me_post,        [PORTALS_NI_HANDLE] = ni_handle,
};

bool portals_execute(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result,
                     struct portals_transfer* transfer) {
  const unsigned code = command->code;
  result->value[0] = result->value[1] = result->value[2] = result->value[3] = 0;
  if (code < PORTALS_NI_INIT || code > PORTALS_GETPUT) {
    result->status = PTL_FAIL;
  } else if (!ni->initialized && code != PORTALS_NI_INIT) {
    result->status = PTL_NI_INVALID;
  } else if (code >= PORTALS_PUT) {
    result->status = (uint32_t)initiate(ni, command, transfer);
    return result->status == PTL_OK;
  } else {
    result->status = (uint32_t)kCommands[code](ni, command, result);
  }
  return false;
}

#define IN_ANSWERS(member) (ni->process.answers + (uint32_t)offsetof(struct portals_answers, member))

void portals_answer(struct portals_interface* ni, const struct portals_command* command,
                    const struct portals_result* result) {
  if (command->flags & PORTALS_NO_RESULT) return;
  const uint32_t status = result->status;
  // Otherwise it was never set, and may hold what is not this process's.
  if (command->code == PORTALS_MD_UPDATE && (status == PTL_OK || status == PTL_MD_NO_UPDATE))
    portals_write_words(IN_ANSWERS(result.md), (const uint32_t*)result, offsetof(struct portals_result, value) / 4);
  const uint32_t* value = result->value;
  const uint32_t words[] = {value[0], value[1], value[2], value[3], status, ++ni->results};
  portals_write_words(IN_ANSWERS(result.value), words, sizeof words / 4);
}

void portals_ring_doorbell(const struct portals_interface* ni) {
  const uint32_t rung = 1;
  portals_write_words(ni->process.doorbell, &rung, 1);
}
