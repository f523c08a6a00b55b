// Clocks, sleeps and the alarm. All tell simulated time.
#include "kernel.h"

enum { BILLION = 1000000000, MILLION = 1000000, TICKS_A_SECOND = 100, SIGALRM = 14 };

// A struct timespec or timeval.
struct time {
  int64_t seconds;
  int64_t parts;
};

static struct time time_in(uint64_t cycles, uint64_t parts_a_second) {
  const uint64_t nanoseconds = nanoseconds_in(cycles, job->clock_hertz);
  return (struct time){(int64_t)(nanoseconds / BILLION), (int64_t)(nanoseconds % BILLION / (BILLION / parts_a_second))};
}

// NO_DEADLINE for a time that no run can reach.
static uint64_t cycles_in(struct time time, uint64_t parts_a_second) {
  if (time.seconds < 0) return 0;
  if ((uint64_t)time.seconds > INT64_MAX / job->clock_hertz) return NO_DEADLINE;
  return cycles_covering((uint64_t)time.seconds, (uint64_t)time.parts * (BILLION / parts_a_second), job->clock_hertz);
}

static uint64_t from_now(uint64_t cycles) { return cycles == NO_DEADLINE ? NO_DEADLINE : read_cycles() + cycles; }

static uint64_t cycles_until(uint64_t deadline) {
  const uint64_t now = read_cycles();
  return deadline > now ? deadline - now : 0;
}

static bool is_valid(const struct time* time, uint64_t parts_a_second) {
  return time->seconds >= 0 && (uint64_t)time->parts < parts_a_second;
}

static int64_t start_of(uint64_t clock) {
  return clock == REAL_TIME || clock == REAL_TIME_COARSE || clock == ATOMIC_TIME ? LINUX_START_DATE : 0;
}

static uint64_t cycles_of_process(void) {
  uint64_t cycles = current->cycles_of_ended_threads;
  FOR_EACH_THREAD(each) cycles += each->process == current ? cycles_used_by(each) : 0;
  return cycles;
}

// A negative number names a thread's or a process's clock by its ID.
static bool read_clock(int32_t clock, uint64_t* cycles) {
  enum { IS_OF_THREAD = 4, ID_SHIFT = 3 };
  const struct thread* named = clock < 0 ? find_thread((uint32_t)~(clock >> ID_SHIFT)) : thread;
  if (named == NULL || clock > ATOMIC_TIME) return false;
  const bool is_of_thread = clock < 0 ? clock & IS_OF_THREAD : clock == THREAD_TIME;
  *cycles = is_of_thread                         ? cycles_used_by(named)
            : clock < 0 || clock == PROCESS_TIME ? cycles_of_process()
                                                 : read_cycles();
  return true;
}

LINUX_CALL(clock_gettime) {
  struct time* time = WRITABLE(struct time, arguments[1]);
  uint64_t cycles = 0;
  if (!read_clock((int32_t)arguments[0], &cycles)) return -LINUX_EINVAL;
  if (time == NULL) return -LINUX_EFAULT;
  *time = time_in(cycles, BILLION);
  time->seconds += start_of(arguments[0]);
  return 0;
}

LINUX_CALL(clock_getres) {
  struct time* step = WRITABLE(struct time, arguments[1]);
  if (step != NULL) *step = (struct time){0, 1};
  return read_clock((int32_t)arguments[0], &(uint64_t){0}) ? 0 : -LINUX_EINVAL;
}

LINUX_CALL(gettimeofday) {
  struct time* time = WRITABLE(struct time, arguments[0]);
  if (time == NULL) return arguments[0] == 0 ? 0 : -LINUX_EFAULT;
  *time = time_in(read_cycles(), MILLION);
  time->seconds += LINUX_START_DATE;
  return 0;
}

static int64_t ticks_in(uint64_t cycles) {
  return (int64_t)(nanoseconds_in(cycles, job->clock_hertz) / (BILLION / TICKS_A_SECOND));
}

LINUX_CALL(times) {
  struct ticks {
    int64_t user, system, of_children[2];
  }* used = WRITABLE(struct ticks, arguments[0]);
  if (used != NULL) *used = (struct ticks){.user = ticks_in(cycles_of_process())};
  return ticks_in(read_cycles());
}

LINUX_CALL(getrusage) {
  enum { OF_CHILDREN = -1, OF_THREAD = 1 };
  struct usage {
    struct time user, system;
    uint64_t kibibytes, counts[13];
  }* usage = WRITABLE(struct usage, arguments[1]);
  if (usage == NULL) return -LINUX_EFAULT;
  *usage = (struct usage){.kibibytes = 0};
  if ((int32_t)arguments[0] == OF_CHILDREN) return 0;
  usage->user = time_in(arguments[0] == OF_THREAD ? cycles_used_by(thread) : cycles_of_process(), MILLION);
  usage->kibibytes = bytes_ever_used() >> 10;
  return 0;
}

// ---- Sleeping

int64_t read_deadline(uint64_t address, bool is_absolute, uint64_t clock, uint64_t* deadline) {
  const struct time* time = READABLE(struct time, address);
  if (time == NULL) return -LINUX_EFAULT;
  if (!is_valid(time, BILLION)) return -LINUX_EINVAL;
  *deadline = is_absolute ? cycles_in((struct time){time->seconds - start_of(clock), time->parts}, BILLION)
                          : from_now(cycles_in(*time, BILLION));
  return 0;
}

static int64_t sleep_for(uint64_t time, bool is_absolute, uint64_t clock, uint64_t time_left) {
  uint64_t deadline = NO_DEADLINE;
  const int64_t error = time != 0 ? read_deadline(time, is_absolute, clock, &deadline) : 0;
  if (error != 0) return error;
  start_waiting(FOR_TIME, deadline);
  thread->awaited_detail = is_absolute ? 0 : time_left;
  return 0;
}

void report_time_left(const struct thread* sleeper) {
  struct time* left = memory_of(sleeper->process, sleeper->awaited_detail, sizeof *left, true);
  if (left != NULL) *left = time_in(cycles_until(sleeper->deadline), BILLION);
}

LINUX_CALL(nanosleep) {
  return arguments[0] != 0 ? sleep_for(arguments[0], false, MONOTONIC, arguments[1]) : -LINUX_EFAULT;
}

LINUX_CALL(clock_nanosleep) {
  return arguments[2] != 0 ? sleep_for(arguments[2], arguments[1] & 1, arguments[0], arguments[3]) : -LINUX_EFAULT;
}

// Every file is always ready, so these two wait only if they are given none.
LINUX_CALL(ppoll) {
  enum { READY = 1 | 4 };
  struct polled {
    int32_t descriptor;
    uint16_t asked, found;
  }* files = memory_of(current, arguments[0], (uint32_t)arguments[1] * sizeof *files, true);
  if (files == NULL && arguments[1] != 0) return -LINUX_EFAULT;
  int64_t ready = 0;
  for (uint32_t i = 0; i < (uint32_t)arguments[1]; ++i) {
    files[i].found = files[i].descriptor < 0 ? 0 : files[i].asked & READY;
    ready += files[i].found != 0;
  }
  return ready ?: sleep_for(arguments[2], false, MONOTONIC, 0);
}

LINUX_CALL(pselect6) {
  const uint32_t count = weir_min((uint32_t)arguments[0], (uint32_t)LINUX_OPEN_MAX);
  int64_t ready = 0;
  for (unsigned set = 1; set <= 3; ++set) {
    uint8_t* bits = memory_of(current, arguments[set], (count + 7) / 8, true);
    for (uint32_t i = 0; bits != NULL && i < count; ++i) {
      if (set == 3) bits[i / 8] = 0;  // None has an exception.
      ready += bits[i / 8] >> i % 8 & 1;
    }
  }
  return ready ?: sleep_for(arguments[4], false, MONOTONIC, 0);
}

// ---- The alarm

struct timer {
  struct time interval, left;
};

void ring_alarm(struct process* process) {
  process->alarm = process->alarm_interval != 0 ? from_now(process->alarm_interval) : NO_DEADLINE;
  signal_process(process, SIGALRM);
}

static void describe_alarm(uint64_t address) {
  struct timer* timer = WRITABLE(struct timer, address);
  const uint64_t left = current->alarm != NO_DEADLINE ? cycles_until(current->alarm) : 0;
  if (timer != NULL) *timer = (struct timer){time_in(current->alarm_interval, MILLION), time_in(left, MILLION)};
}

LINUX_CALL(getitimer) {
  if (arguments[0] != REAL_TIME) return missing(LINUX_getitimer);
  describe_alarm(arguments[1]);
  return 0;
}

LINUX_CALL(setitimer) {
  const struct timer* given = READABLE(struct timer, arguments[1]);
  if (arguments[0] != REAL_TIME) return missing(LINUX_setitimer);
  if (given == NULL) return -LINUX_EFAULT;
  const struct timer timer = *given;
  if (!is_valid(&timer.interval, MILLION) || !is_valid(&timer.left, MILLION)) return -LINUX_EINVAL;
  describe_alarm(arguments[2]);
  const uint64_t left = cycles_in(timer.left, MILLION);
  current->alarm = left != 0 ? from_now(left) : NO_DEADLINE;
  current->alarm_interval = cycles_in(timer.interval, MILLION);
  core->must_look_again = true;
  return 0;
}
