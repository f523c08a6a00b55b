// There are no threads, but counts of references must be atomic, since several CPUs may share them.
#pragma once
#pragma GCC system_header

#include <bits/gthr-single.h>

#define __GTHREADS 1
#define __gthread_active_p() 1
