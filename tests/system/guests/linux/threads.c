// Threads, their ways of waiting, and signals. What it prints does not depend on the order in which they run.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "show.h"

enum { WORKERS = 6, ROUNDS = 300 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static long counter, turn;
static _Thread_local double own_sum = 0.5;

static void* work(void* argument) {
  const long self = (long)argument;
  fesetround(self % 2 ? FE_UPWARD : FE_DOWNWARD);
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 1; i < 200; i++) own_sum += 1.0 / (i + self);
    pthread_mutex_lock(&mutex);
    for (counter++; round % 50 == 0 && turn % WORKERS != self;) pthread_cond_wait(&changed, &mutex);
    if (round % 50 == 0) turn++, pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
    free(malloc(100 + round));
    if (round % 100 == 0) pthread_barrier_wait(&barrier);
  }
  return memcpy(malloc(sizeof own_sum), &own_sum, sizeof own_sum);
}

static void share_work(void) {
  pthread_t workers[WORKERS];
  pthread_barrier_init(&barrier, NULL, WORKERS);
  for (long i = 0; i < WORKERS; i++) pthread_create(&workers[i], NULL, work, (void*)i);
  for (int i = 0; i < WORKERS; i++) {
    void* sum = NULL;
    pthread_join(workers[i], &sum);
    printf("%a\n", *(double*)sum);
    free(sum);
  }
  SHOW(counter);
}

static atomic_int caught, is_spinning;

static void catch (int number) { caught = number; }

static void* spin_until_caught(void* unused) {
  for (is_spinning = 1; !caught;) continue;
  return unused;
}

static void* sleep_for_good(void* unused) {
  for (;;) sleep(1000);
  return unused;
}

static void send_signals(void) {
  pthread_t other;
  void* result = NULL;
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = catch}, NULL);
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = catch}, NULL);
  pthread_create(&other, NULL, spin_until_caught, NULL);
  while (!is_spinning) continue;
  SHOW(pthread_kill(other, SIGUSR1) ?: pthread_join(other, NULL) ?: caught);
  pthread_create(&other, NULL, sleep_for_good, NULL);
  SHOW(usleep(1000) ?: pthread_cancel(other) ?: pthread_join(other, &result) ?: result == PTHREAD_CANCELED);

  struct timespec left = {0, 0};
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100000}, NULL);
  SHOW(nanosleep(&(struct timespec){100, 0}, &left));
  SHOW(caught == SIGALRM && left.tv_sec > 90 && left.tv_sec < 100);

  sigset_t set, none;
  sigemptyset(&none);
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  caught = 0;
  SHOW(sigprocmask(SIG_BLOCK, &set, NULL) ?: raise(SIGUSR1) ?: caught);
  SHOW(sigsuspend(&none));
  SHOW(caught);
  SHOW(kill(getpid(), SIGUSR1) ?: sigwaitinfo(&set, NULL));
  SHOW(sigtimedwait(&set, NULL, &(struct timespec){0, 1000}));
  SHOW(raise(SIGCHLD));
}

int main(void) {
  share_work();
  send_signals();
  sem_t never;
  struct timespec soon;
  sem_init(&never, 0, 0);
  clock_gettime(CLOCK_REALTIME, &soon);
  soon.tv_nsec = 999999999;
  SHOW(sem_timedwait(&never, &soon));

  // The end of the process ends these too.
  pthread_t other;
  caught = 0;
  pthread_create(&other, NULL, spin_until_caught, NULL);
  pthread_create(&other, NULL, sleep_for_good, NULL);
  return 0;
}
