#include "once.h"

#if defined(__unix__) || defined(__APPLE__)
#include <sched.h>
#include <unistd.h>
#define YIELD() sched_yield()
#define THIS_PROCESS() ((int)getpid())
#else
#define YIELD() ((void)0)
#define THIS_PROCESS() 1
#endif

/* Before that a flag is 0, or the number of the process in which a thread has begun to build. */
enum { BUILT = -1 };

bool bec_once_begin(bec_once *flag) {
    for (int state; (state = atomic_load_explicit(flag, memory_order_acquire)) != BUILT; YIELD()) {
        const int process = THIS_PROCESS();
        if (state != process && atomic_compare_exchange_strong(flag, &state, process))
            return true;
    }
    return false;
}

void bec_once_end(bec_once *flag) {
    atomic_store_explicit(flag, BUILT, memory_order_release);
}
