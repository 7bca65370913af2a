/* Which backends this processor runs. */
#include "backend.h"

#include "bec_config.h"
#include "once.h"

#ifdef BEC_WITH_X86
#include <cpuid.h>

static bool has_all(unsigned bits, unsigned wanted) {
    return (bits & wanted) == wanted;
}

static bec_backend detect(void) {
    enum { XMM_AND_YMM_SAVED = 6 };
    unsigned eax, ebx, ecx, edx;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !has_all(ecx, bit_PCLMUL | bit_AVX | bit_OSXSAVE))
        return BEC_BACKEND_PORTABLE;
    __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    if (!has_all(eax, XMM_AND_YMM_SAVED))
        return BEC_BACKEND_PORTABLE;
    if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
        return BEC_BACKEND_PCLMUL;
    return has_all(ebx, bit_AVX2) && has_all(ecx, bit_VPCLMULQDQ) ? BEC_BACKEND_VPCLMUL : BEC_BACKEND_PCLMUL;
}
#elif defined(BEC_WITH_AARCH64)
#include <sys/auxv.h>

static bec_backend detect(void) {
    return (getauxval(AT_HWCAP) & HWCAP_PMULL) != 0 ? BEC_BACKEND_PMULL : BEC_BACKEND_PORTABLE;
}
#else
static bec_backend detect(void) {
    return BEC_BACKEND_PORTABLE;
}
#endif

bec_backend bec_backend_resolve(bec_backend backend) {
    static bec_once detected; /* under a hypervisor, CPUID takes longer than a signature */
    static bec_backend best;
    if (bec_once_begin(&detected)) {
        best = detect();
        bec_once_end(&detected);
    }
    if (backend == BEC_BACKEND_AUTO)
        return best;
    const bool implied =
        backend == BEC_BACKEND_PORTABLE || (backend == BEC_BACKEND_PCLMUL && best == BEC_BACKEND_VPCLMUL);
    return backend == best || implied ? backend : BEC_BACKEND_AUTO;
}

const char *bec_backend_label(bec_backend backend) {
    static const char *const labels[BEC_BACKEND_COUNT + 1] = {"auto", "portable", "pclmul", "vpclmul",
                                                              "pmull"};
    return labels[backend];
}
