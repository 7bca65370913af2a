/* Building a table on first use, in whichever thread gets there first:
 *
 *     if (bec_once_begin(&flag)) { build(); bec_once_end(&flag); }
 *
 * The child of a fork has only the thread that forked, so it builds again whatever was left half built. A
 * build must therefore not depend on what its table held before.
 */
#ifndef BEC_ONCE_H
#define BEC_ONCE_H

#include <stdatomic.h>
#include <stdbool.h>

typedef atomic_int bec_once; /* starts as zero */

/* True for one caller in a process. The others wait until it has called bec_once_end. */
bool bec_once_begin(bec_once *flag);
void bec_once_end(bec_once *flag);

#endif
