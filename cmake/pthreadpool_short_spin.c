// pthreadpool's threads, with a shorter spin before they sleep. The library has no setting for it.
#include <threadpool-common.h>

#undef PTHREADPOOL_SPIN_WAIT_ITERATIONS
#define PTHREADPOOL_SPIN_WAIT_ITERATIONS 50000

#include <pthreads.c>
