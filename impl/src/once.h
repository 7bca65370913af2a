/* Building a table on first use, in whichever thread gets there first:
 *
 *     if (bec_once_begin(&flag)) { build(); bec_once_end(&flag); }
 */
#ifndef BEC_ONCE_H
#define BEC_ONCE_H

#include <stdatomic.h>
#include <stdbool.h>

typedef atomic_int bec_once; /* starts as zero */

/* True for exactly one caller. The others wait until it has called bec_once_end. */
bool bec_once_begin(bec_once *flag);
void bec_once_end(bec_once *flag);

#endif
