/* What the built library holds, as lines of text for the gate to check. */
#ifndef BEC_DISPATCH_DESCRIBE_H
#define BEC_DISPATCH_DESCRIBE_H

#include "bec.h"

/* `OP[/VARIANT] DOMAIN` for each combination of parameters that applies: field operations on each field, and
 * the others on each curve. */
void bec_print_rows(bec_backend backend);

/* `DOMAIN NAME VALUE`, in hexadecimal, for the constants of each field and curve. */
void bec_print_constants(bec_backend backend);

/* For each field, with numbers in decimal and images in hexadecimal:
 *
 *   FIELD chain plain|tabled RAISED,OTHER,SQUARINGS,TABLE ...
 *   FIELD matrix power K|halftrace IMAGE ...        the images of z^0, z^1, ..., with the padding
 */
void bec_print_tables(bec_backend backend);

#endif
