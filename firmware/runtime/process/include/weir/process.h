// What a process can ask of the lightweight kernel, beyond what Linux offers.
#pragma once

#include <portals3.h>
#include <stdbool.h>
#include <stddef.h>

#include <weir/abi/job.h>
#include <weir/abi/services.h>

#ifdef __cplusplus
extern "C" {
#endif

// Its rank, the job's size, its memory, the mode and the options.
extern const struct weir_process* weir_process;

static inline ptl_process_id_t weir_id_of_rank(uint32_t rank) {
  const ptl_process_id_t id = {rank / weir_process->ranks_per_node, rank % weir_process->ranks_per_node};
  return id;
}

static inline uint32_t weir_rank_of_id(ptl_process_id_t id) { return id.nid * weir_process->ranks_per_node + id.pid; }

// Simulated time, with no system call.
uint64_t weir_time_ns(void);
void weir_sleep_until(uint64_t time_ns);

// Lets another process of this node run, if there is one.
void weir_yield(void);

// Returns when every rank has called it or has exited. The launcher does this outside the network, so it works before
// any rank has a match entry.
void weir_job_barrier(void);

// Says that no other rank will wait for this one. If it then fails, the run goes on until all ranks have exited.
void weir_job_leave(void);

// Zeroed memory, which is never given back, and costs nothing until it is touched. Null if there is too little.
void* weir_reserve(size_t bytes);

// Passes a call to the simulator. Gives UINT32_MAX if its name or bytes are not this process's.
uint32_t weir_service(const struct weir_service_call* call);

// Waits until a word that the NIC or the kernel writes is no longer `value`, while other processes run. The writer must
// ring the process's doorbell afterwards.
void weir_wait_for_change(const volatile uint32_t* word, uint32_t value);

#ifdef __cplusplus
}
#endif
