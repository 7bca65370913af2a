/* In a checking build (BEC_CHECKING), a broken contract aborts the program. Any other evaluates nothing. */
#ifndef BEC_CHECKING_H
#define BEC_CHECKING_H

#ifdef BEC_CHECKING
#include "kernels.h"

_Noreturn void bec_contract_broken(const char *function, const char *condition);
#define BEC_ASSERT(condition) ((condition) ? (void)0 : bec_contract_broken(__func__, #condition))

/* Takes elements of the field F. */
void bec_assert_reduced(const char *function, unsigned m, const bec_fe *const *elements);
#define BEC_ASSERT_REDUCED(...) bec_assert_reduced(__func__, F->m, (const bec_fe *const[]){__VA_ARGS__, NULL})
#else
#define BEC_ASSERT(condition) ((void)0)
#define BEC_ASSERT_REDUCED(...) ((void)0)
#endif

#endif
