// pthreadpool's threads, with a shorter spin before they sleep. The library has no setting for it.
#include <threadpool-common.h>

// WebAssembly has no pause instruction, so a spinning thread takes a whole core, and the library's million
// turns last a millisecond or more. A fifth of that still bridges the gaps between a model's steps.
#undef PTHREADPOOL_SPIN_WAIT_ITERATIONS
#define PTHREADPOOL_SPIN_WAIT_ITERATIONS 200000

#include <pthreads.c>
