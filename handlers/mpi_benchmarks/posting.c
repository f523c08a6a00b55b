// What it costs to post a receive: through MPI, and with the three Portals calls that the combined one replaces.
#include <portals3.h>
#include <unistd.h>

#include "benchmarks.h"

// Only rank 0 works, once the traffic of starting up has died down.
static void time_posts(const struct trial* trial, void (*post)(const struct trial*)) {
  if (trial->rank == 0) {
    post(trial);
    usleep(100);
    weir_measure_begin();
    const double start = MPI_Wtime();
    for (int i = 0; i < trial->repeats; i++) post(trial);
    const double seconds = MPI_Wtime() - start;
    weir_measure_end();
    weir_metric_real("latency_ns", seconds * 1e9 / trial->repeats);
    weir_metric("posts", trial->repeats);
  }
  MPI_Bcast(NULL, 0, MPI_BYTE, 0, WORLD);
}

static void post_by_mpi(const struct trial* trial) {
  MPI_Request request;
  MPI_Irecv(trial->received, trial->bytes, MPI_BYTE, 1, 0, WORLD, &request);
  MPI_Request_free(&request);
}

void post_combined(const struct trial* trial) { time_posts(trial, post_by_mpi); }

static ptl_handle_me_t last;
static ptl_handle_eq_t unexpected;
static const ptl_process_id_t anyone = {PTL_NID_ANY, PTL_PID_ANY};

static void require(int code) {
  if (code != PTL_OK) MPI_Abort(WORLD, code);
}

static void post_by_portals(const struct trial* trial) {
  ptl_handle_me_t entry = 0;
  ptl_handle_md_t handle = 0;
  ptl_md_t md = {.start = trial->received, .length = trial->bytes, .threshold = 0, .options = PTL_MD_OP_PUT};
  require(PtlMEInsert(last, anyone, 0, 0, PTL_UNLINK, PTL_INS_BEFORE, &entry));
  require(PtlMDAttach(entry, md, PTL_UNLINK, &handle));
  md.threshold = 1;
  require(PtlMDUpdate(handle, NULL, &md, unexpected));
}

void post_separately(const struct trial* trial) {
  ptl_handle_ni_t interface = 0;
  require(PtlInit(&(int){0}));
  require(PtlNIInit(PTL_IFACE_DEFAULT, PTL_PID_ANY, NULL, NULL, &interface));
  require(PtlEQAlloc(interface, 2, PTL_EQ_HANDLER_NONE, &unexpected));
  require(PtlMEAttach(interface, 0, anyone, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &last));
  time_posts(trial, post_by_portals);
}
