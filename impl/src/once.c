#include "once.h"

#if defined(__unix__) || defined(__APPLE__)
#include <sched.h>
#define YIELD() sched_yield()
#else
#define YIELD() ((void)0)
#endif

enum { UNTOUCHED, BUILDING, BUILT };

bool bec_once_begin(bec_once *flag) {
    while (atomic_load_explicit(flag, memory_order_acquire) != BUILT) {
        int expected = UNTOUCHED;
        if (atomic_compare_exchange_strong(flag, &expected, BUILDING))
            return true;
        YIELD();
    }
    return false;
}

void bec_once_end(bec_once *flag) {
    atomic_store_explicit(flag, BUILT, memory_order_release);
}
