/* The fields GF(2)[z]/(f) and the curves, from the generated parameters.h.
 *
 * A field has an identifier such as gf283 or gf163_8_2_1_0, and the macros BEC_<identifier>_...
 *
 *   NAME, DEGREE  its name, and m
 *   TAPS          f = z^m + z^k3 + z^k2 + z^k1 + 1 as k3, k2, k1; a trinomial has k2 = k1 = 0
 *   ROOT_Z        the words of the square root of z, which is z^(2^(m-1))
 *   TRACE         the words of the mask whose bit i is Tr(z^i)
 *   PLAIN_CHAIN   the optimal Itoh-Tsujii chain for m - 1 that uses no table, as each bec_chain_step
 *   TABLED_CHAIN  the default chain
 *   POWERS        the k of each table for a -> a^(2^k), in increasing order; at least one
 *   CURVES        the curves that come with it when BEC_FIELDS names it
 *
 * A curve has one such as curve_sect283k1, and
 *
 *   NAME, NAMES   its name, and all that it answers to
 *   FIELD         its field's identifier
 *   CONSTANTS     initialisers for the members of bec_curve
 *
 * The gate derives the curves' constants again, and the proofs of the kernels fail if a field's are wrong. */
#ifndef BEC_FIELDS_H
#define BEC_FIELDS_H

#include "compiler.h"
#include "parameters.h"
#ifdef BEC_MORE_PARAMETERS
#include "more_parameters.h" /* in the same form, from CMake's BEC_PARAMETERS */
#endif

#define BEC_PARAMETER(identifier, name) BEC_PASTE(BEC_PASTE(BEC_, identifier), _##name)

/* A small build has no tables, and its elements only the room that its fields need. */
#ifndef BEC_SMALL
#define BEC_SMALL 0
#define BEC_MAX_DEGREE 703
#endif
#define BEC_WORDS(m) (((m) + 63) / 64)
#define BEC_MAX_WORDS BEC_WORDS(BEC_MAX_DEGREE)
#define BEC_MAX_BYTES ((BEC_MAX_DEGREE + 7) / 8)

#endif
