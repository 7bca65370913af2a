/* Half-traces and roots of x^2 + x = c from tables (Fong et al. 2003, section 4.2.2). Elements are reduced,
 * and outputs may alias inputs. If the store (store.h) has no room for a table, field.h's function answers.
 */
#ifndef BEC_VARIANTS_FIELD_QUADRATIC_H
#define BEC_VARIANTS_FIELD_QUADRATIC_H

#include "roots.h"

/* h = H(c), with blocks of 1 to 16 bits (table.h). */
void bec_fe_halftrace_table_vartime(const bec_field *F, bec_fe *h, const bec_fe *c, unsigned block);

/* The same with a table for the odd bits only; `split` takes care of the even ones. */
void bec_fe_halftrace_by_vartime(const bec_field *F, bec_fe *h, const bec_fe *c, unsigned block,
                                 bec_splitter *split);

/* x = the root with bit 0 clear, for Tr(c) = 0: by Algorithm 4.6, and by Algorithm 4.7. */
void bec_fe_solve_basic_vartime(const bec_field *F, bec_fe *x, const bec_fe *c);
void bec_fe_solve_reduced_vartime(const bec_field *F, bec_fe *x, const bec_fe *c);

/* The same by Examples 4.8 and 4.9: 37, 30 or 21 entries for m = 163, and 43 or 39 for m = 233. Anything else
 * gets Algorithm 4.6. */
void bec_fe_solve_small_vartime(const bec_field *F, bec_fe *x, const bec_fe *c, unsigned entries);

#endif
