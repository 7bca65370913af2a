/* Which backends this processor runs. */
#include "backend.h"

#include "bec_backends.h"
#include "once.h"

/* A bit for each backend that the tools have compiled over an emulator (cmake/tools.cmake). Such a backend
 * runs anywhere, but only when it is asked for by name. */
#ifndef BEC_EMULATED
#define BEC_EMULATED 0
#endif

#define SAME_NUMBER(name, NAME, number) \
    _Static_assert(BEC_BACKEND_##NAME == (number), "backends.toml must be in the order of bec_backend");
BEC_EACH_BACKEND(SAME_NUMBER)

/* The features that backends.toml may name. */
typedef struct {
    bool avx, avx2, avx512f, avx512bw, avx512vl, gfni, pclmulqdq, vpclmulqdq, pmull;
} features;

#if defined(__x86_64__) && defined(__GNUC__)
#include <cpuid.h>

static bool has_all(unsigned bits, unsigned wanted) {
    return (bits & wanted) == wanted;
}

static features detect(void) {
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 }; /* what the system must save when it switches tasks */
    unsigned eax, ebx, ecx, edx, saved;
    features has = {0};
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !has_all(ecx, bit_OSXSAVE))
        return has;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    has.pclmulqdq = has_all(ecx, bit_PCLMUL);
    has.avx = has_all(ecx, bit_AVX) && has_all(saved, YMM_STATE);
    if (!has.avx || !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
        return has;
    has.avx2 = has_all(ebx, bit_AVX2);
    has.avx512f = has_all(ebx, bit_AVX512F) && has_all(saved, ZMM_STATE);
    has.avx512bw = has_all(ebx, bit_AVX512BW);
    has.avx512vl = has_all(ebx, bit_AVX512VL);
    has.gfni = has_all(ecx, bit_GFNI);
    has.vpclmulqdq = has_all(ecx, bit_VPCLMULQDQ);
    return has;
}
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

static features detect(void) {
    return (features){.pmull = (getauxval(AT_HWCAP) & HWCAP_PMULL) != 0};
}
#else
static features detect(void) {
    return (features){0};
}
#endif

#define AND_HAS(feature) &has.feature
#define ADD_IF_IT_RUNS(set, name, NAME) (set) |= (1U BEC_FEATURES_##name(AND_HAS)) << BEC_BACKEND_##NAME;

/* A bit for each backend that is compiled in and that this processor runs. */
static unsigned native_backends(void) {
    BEC_MAYBE_UNUSED const features has = detect();
    unsigned set = 0;
    BEC_COMPILED_BACKENDS(ADD_IF_IT_RUNS, set)
    return set & ~(unsigned)BEC_EMULATED;
}

bec_backend bec_backend_resolve(bec_backend backend) {
    static bec_once detected; /* under a hypervisor, CPUID takes longer than a signature */
    static unsigned native;
    if (bec_once_begin(&detected)) {
        native = native_backends();
        bec_once_end(&detected);
    }
    if (backend == BEC_BACKEND_AUTO) {
        unsigned last = BEC_BACKEND_COUNT;
        while (!((native >> last) & 1))
            last--;
        return (bec_backend)last;
    }
    const bool runs = (unsigned)backend <= BEC_BACKEND_COUNT && (((native | BEC_EMULATED) >> backend) & 1);
    return runs ? backend : BEC_BACKEND_AUTO;
}

#define LABEL(name, NAME, number) #name,

const char *bec_backend_label(bec_backend backend) {
    static const char *const labels[] = {"auto", BEC_EACH_BACKEND(LABEL)};
    return labels[backend];
}
