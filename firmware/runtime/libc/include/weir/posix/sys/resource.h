/* In place of picolibc's, which has only the times. */
#pragma once

#include <sys/time.h>

#define RUSAGE_SELF 0
#define RUSAGE_CHILDREN (-1)

/* All of the simulated time counts as the user's. ru_maxrss is the KiB of image and heap, and the rest are 0. */
struct rusage {
  struct timeval ru_utime, ru_stime;
  long ru_maxrss, ru_ixrss, ru_idrss, ru_isrss, ru_minflt, ru_majflt, ru_nswap, ru_inblock, ru_oublock, ru_msgsnd,
      ru_msgrcv, ru_nsignals, ru_nvcsw, ru_nivcsw;
};

#ifdef __cplusplus
extern "C" {
#endif
int getrusage(int who, struct rusage* usage);
#ifdef __cplusplus
}
#endif
