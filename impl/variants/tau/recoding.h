/* Expansions rho = sum of alpha_u[i] tau^i, as the list u, least significant first. Each function returns the
 * number of digits, and needs N(rho) < 3n/5, as the partial reduction gives. spec/tau-adic.md derives the
 * bounds. */
#ifndef BEC_TAU_RECODING_H
#define BEC_TAU_RECODING_H

#include "digits.h"

/* A window tau-NAF has at most m + w digits. The regular recoding has (m + 3)/(w - 1) + 1, rounded up, which
 * take at most m + w + 2 places when spread w - 1 apart. */
#define BEC_TAU_MAX_DIGITS (BEC_MAX_DEGREE + BEC_TAU_MAX_WIDTH + 2)

/* Digits 0 and +-1, no two neighbours both nonzero. The last is not zero. */
size_t bec_recode_tnaf_vartime(const bec_curve *C, int16_t u[BEC_TAU_MAX_DIGITS], const bec_ztau *rho);

/* At most one nonzero digit in any w. The last is not zero. */
size_t bec_recode_wtnaf_vartime(const bec_curve *C, int16_t u[BEC_TAU_MAX_DIGITS], const bec_ztau *rho,
                                const bec_digit_set *D);

/* The same digits, as Aranha et al. (2012) compute them: a look-up replaces the branches that cannot be
 * predicted, and the precision shrinks with the norm. The addresses and the length still depend on rho. */
size_t bec_recode_wtnaf_branchfree_vartime(const bec_curve *C, int16_t u[BEC_TAU_MAX_DIGITS],
                                           const bec_ztau *rho, const bec_digit_set *D);

/* Odd digits to the radix tau^(w-1), whose value is rho or rho + delta. Needs w >= 3. */
size_t bec_recode_regular_vartime(const bec_curve *C, int16_t u[BEC_TAU_MAX_DIGITS], const bec_ztau *rho,
                                  const bec_digit_set *D);

#endif
