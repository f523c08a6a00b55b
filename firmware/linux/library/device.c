// How a Linux process reaches the adapter, for <weir/host.h>.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "../../runtime/host/queues.h"
#include "library.h"

static int device;
static struct weir_device_facts facts;

static const char* explain(int error) {
  switch (error) {
    case EMSGSIZE:
      return "one request moves at most 4 MiB under Linux";
    case EBUSY:
      return "the last of the users' queues is the Ethernet's";
    case EOPNOTSUPP:
      return "this host has no NIC that runs handlers";
    case ERANGE:
      return "a NIC has only regions 0 to 255";
    case ENXIO:
      return "only memory from weir_shared_memory() can be registered under Linux";
    case EPERM:
      return "after fork(), only the parent can use the adapter";
    default:
      return strerror(error);
  }
}

static void control(unsigned long request, void* data) {
  if (ioctl(device, request, data) != 0) weir_fail_with("/dev/weir: %s", explain(errno));
}

static void open_device(void) {
  while ((device = open("/dev/weir", O_RDWR | O_CLOEXEC)) < 0) {
    if (errno != EINTR) weir_fail_with("cannot open /dev/weir: %s; is the driver loaded?", strerror(errno));
  }
  control(WEIR_DEVICE_FACTS, &facts);
}

const struct weir_device_facts* weir_facts(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_device);
  return &facts;
}

int weir_descriptor(void) { return weir_facts(), device; }
weir_node weir_self(void) { return weir_facts()->node; }
uint32_t weir_mtu(void) { return weir_facts()->mtu; }

void* weir_shared_memory(size_t bytes) {
  void* memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, weir_descriptor(), 0);
  return memory != MAP_FAILED ? memory : NULL;
}

void weir_ring_doorbell(struct weir_request* request) {
  struct weir_device_post post = {(uintptr_t)&request->work, (uintptr_t)weir_pointer_numbered(request->work.buffer)};
  weir_facts();
  control(WEIR_DEVICE_POST, &post);
}

// Another thread may write this one's outcome, so it waits only if none has been written since it began to look.
static _Thread_local uint64_t outcomes_before_looking;

static uint64_t collect(uint64_t timeout_ns) {
  struct weir_device_collect request = {outcomes_before_looking, timeout_ns};
  control(WEIR_DEVICE_COLLECT, &request);
  return request.outcomes;
}

void weir_collect_outcomes(void) { collect(0); }

void weir_await_completion(const struct weir_request* request) {
  (void)request;
  outcomes_before_looking = collect(UINT64_MAX);
}

void weir_await_completion_until(uint64_t deadline_ns) {
  const uint64_t now = weir_now();
  outcomes_before_looking = collect(deadline_ns == UINT64_MAX ? deadline_ns : deadline_ns - weir_min(deadline_ns, now));
}

uint64_t weir_count_streams(weir_node reader, uint32_t more) {
  struct weir_device_streams streams = {reader, more, 0};
  weir_facts();
  control(WEIR_DEVICE_COUNT_STREAMS, &streams);
  return streams.before;
}

// The kernel's own instructions are that cost here.
void weir_charge_disk_request(uint32_t length) { (void)length; }
