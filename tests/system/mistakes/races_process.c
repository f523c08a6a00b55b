// Threads of a Linux process. The argument names a race, or is "none" for all that is correct.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): for asprintf()
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 50, CELLS = 1000 };

static volatile long count;
static long slots[THREADS];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t shared_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_spinlock_t spin_lock;
static pthread_barrier_t barrier;
static sem_t semaphore;

static void on_threads(void* (*work)(void*)) {
  pthread_t threads[THREADS];
  count = 0;
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, (void*)i);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  printf("%ld\n", count);
}

// They are far apart in time, and each uses the allocator.
static void* unlocked(void* index) {
  usleep(1000 * (long)index);
  void* volatile block = malloc(5000);
  count++;  // unlocked
  free(block);
  return NULL;
}

static void* write_under_read_lock(void* index) {
  pthread_rwlock_rdlock(&shared_lock);
  pthread_barrier_wait(&barrier);
  count = (long)index;  // write_under_read_lock
  pthread_barrier_wait(&barrier);
  pthread_rwlock_unlock(&shared_lock);
  return NULL;
}

#define GUARDED(name, lock, unlock)        \
  static void* name(void* index) {         \
    for (int i = 0; i < ROUNDS; i++) {     \
      lock;                                \
      count++;                             \
      if (i % 8 == (long)index) usleep(5); \
      unlock;                              \
    }                                      \
    return NULL;                           \
  }

GUARDED(with_mutex, pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex))
GUARDED(with_write_lock, pthread_rwlock_wrlock(&shared_lock), pthread_rwlock_unlock(&shared_lock))
GUARDED(with_spin_lock, pthread_spin_lock(&spin_lock), pthread_spin_unlock(&spin_lock))
GUARDED(with_semaphore, sem_wait(&semaphore), sem_post(&semaphore))

static void* with_condition(void* index) {
  pthread_mutex_lock(&mutex);
  while (count != THREADS - 1 - (long)index) pthread_cond_wait(&changed, &mutex);
  count++;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
  return NULL;
}

static void set_up(void) { count = 7; }

static void* with_barrier(void* index) {
  pthread_once(&once, set_up);
  slots[(long)index] = count;
  pthread_barrier_wait(&barrier);
  char* text = NULL;
  if (asprintf(&text, "%ld", slots[((long)index + 1) % THREADS]) > 0) puts(text);
  free(text);
  return NULL;
}

// The last to let go frees it.
static void* with_references(void* index) {
  static struct {
    atomic_int references;
    long parts[THREADS];
  }* shared;
  if (index == NULL) atomic_init(&(shared = malloc(sizeof *shared))->references, THREADS);
  pthread_barrier_wait(&barrier);
  shared->parts[(long)index] = 1;  // NOLINT(clang-analyzer-core.NullDereference): the first thread has set it
  if (atomic_fetch_sub_explicit(&shared->references, 1, memory_order_release) != 1) return NULL;
  atomic_thread_fence(memory_order_acquire);
  for (int i = 0; i < THREADS; i++) count += shared->parts[i];
  free(shared);
  return NULL;
}

static long cells[2][CELLS + 1];

static void correct_openmp(void) {
  long sum = 0, most = 0, ticks = 0, in_order = 0;
#pragma omp parallel num_threads(THREADS)
  {
#pragma omp for schedule(dynamic, 7)
    for (int i = 0; i < CELLS; i++) cells[0][i] = i;
#pragma omp for reduction(+ : sum) reduction(max : most)
    for (int i = 0; i < CELLS; i++) sum += most = cells[0][CELLS - 1 - i];
#pragma omp for ordered schedule(static, 1)
    for (int i = 0; i < 12; i++) {
#pragma omp ordered
      in_order = 2 * in_order + i;
    }
#pragma omp atomic
    ticks++;
#pragma omp critical
    count++;
#pragma omp single
    for (int i = 0; i < 20; i++) {
#pragma omp task depend(inout : cells[1][i % 3])
      cells[1][i % 3] += i;
    }
  }
  printf("%ld %ld %ld %ld %ld\n", sum, most, ticks, in_order, cells[1][0]);
}

static void no_wait(void) {
#pragma omp parallel num_threads(THREADS)
  {
#pragma omp for nowait
    for (int i = 0; i < CELLS; i++) cells[0][i] = i;  // no_wait writes
#pragma omp for
    for (int i = 0; i < CELLS; i++) cells[1][i] = cells[0][i + 1];  // no_wait reads
  }
  printf("%ld\n", cells[1][5]);
}

static void* lose(void* index) {
  void* volatile block = malloc(10);    // lost_in_thread
  return block == NULL ? index : NULL;  // NOLINT(clang-analyzer-unix.Malloc): on purpose
}

int main(int argc, char** argv) {
  const char* trial = argv[argc - 1];
  pthread_barrier_init(&barrier, NULL, THREADS);
  pthread_spin_init(&spin_lock, 0);
  sem_init(&semaphore, 0, 1);
  if (strcmp(trial, "unlocked") == 0) on_threads(unlocked);
  if (strcmp(trial, "write_under_read_lock") == 0) on_threads(write_under_read_lock);
  if (strcmp(trial, "lost_in_thread") == 0) on_threads(lose);
  if (strcmp(trial, "no_wait") == 0) no_wait();
  if (strcmp(trial, "none") != 0) return 0;
  void* (*const correct[])(void*) = {with_mutex,     with_write_lock, with_spin_lock, with_semaphore,
                                     with_condition, with_barrier,    with_references};
  for (size_t i = 0; i < sizeof correct / sizeof *correct; i++) on_threads(correct[i]);
  correct_openmp();
}
