/* A process has one thread. These types let a program compile that shares headers with threaded ones. */
#pragma once

#include <sched.h>
#include <time.h>

typedef unsigned long pthread_t;
typedef struct {
  int unused;
} pthread_attr_t, pthread_barrier_t, pthread_cond_t, pthread_mutex_t;
