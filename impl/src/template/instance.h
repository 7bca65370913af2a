/* Turns a backend's arithmetic into its kernels and its scalar-multiplication loops for one field.
 *
 * The backend has defined `fe` (a loose element), `fe_wide`, their functions, `apply_matrix`, and LANES with
 * what lanes.h asks for. */
#include "backend.h"

#include "lanes.h"

#include "kernel_functions.h"

#include "loops.h"

extern const bec_instance KERNEL(instance);
const bec_instance KERNEL(instance) = {
    .kernels =
        {
            .add = KERNEL(add),
            .mul = KERNEL(mul),
            .sqr = KERNEL(sqr),
            .sqr4 = KERNEL(sqr4),
            .sqrt = KERNEL(sqrt),
            .trace = KERNEL(trace),
            .linear = KERNEL(linear),
            .mul_ab_ac = KERNEL(mul_ab_ac),
            .mul_ab_cd = KERNEL(mul_ab_cd),
            .mul_pair = KERNEL(mul_pair),
            .sqr_pair = KERNEL(sqr_pair),
            .mul_ab_cd_pair = KERNEL(mul_ab_cd_pair),
            .mul_wide = KERNEL(mul_wide),
            .sqr_wide = KERNEL(sqr_wide),
            .normalize = KERNEL(normalize),
            .reduce_loose = KERNEL(reduce_loose),
            .reduce = KERNEL(reduce),
            .reduce_shift = KERNEL(reduce_shift),
#ifdef HAVE_CLMUL
            .reduce_clmul = KERNEL(reduce_clmul),
#endif
#if POLYNOMIAL_IS(283, 12, 7, 5)
            .reduce_factored = KERNEL(reduce_factored),
#endif
        },
#if BEC_SMALL
    .loops = {.parts = PARTS, .ladder = ladder_loop},
#else
    .loops = {.parts = PARTS, .tau = tau_loop, .ladder = ladder_loop, .build = build_base, .base = base_loop},
#endif
};
