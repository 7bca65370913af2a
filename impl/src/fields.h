/* The fields GF(2)[z]/(f), by degree m.
 *
 * BEC_TAPS_m    f = z^m + z^k3 + z^k2 + z^k1 + 1 as k3, k2, k1; a trinomial has k2 = k1 = 0
 * BEC_ROOT_Z_m  the words of the square root of z, which is z^(2^(m-1))
 * BEC_TRACE_m   the words of the mask whose bit i is Tr(z^i)
 *
 * The proofs of the kernels fail if one of these is wrong. */
#ifndef BEC_FIELDS_H
#define BEC_FIELDS_H

#define BEC_MAX_DEGREE 701
#define BEC_WORDS(m) (((m) + 63) / 64)
#define BEC_MAX_WORDS BEC_WORDS(BEC_MAX_DEGREE)
#define BEC_MAX_BYTES ((BEC_MAX_DEGREE + 7) / 8)

#define BEC_TAPS_127 63, 0, 0
#define BEC_ROOT_Z_127 0x100000000, 0x1
#define BEC_TRACE_127 0x1, 0

#define BEC_TAPS_163 7, 6, 3
#define BEC_ROOT_Z_163 0xb6db6db6db6db6b0, 0x492492492492db6d, 0x492492492
#define BEC_TRACE_163 0x1, 0, 0x20000000

#define BEC_TAPS_193 15, 0, 0
#define BEC_ROOT_Z_193 0x100, 0x200000000, 0, 0
#define BEC_TRACE_193 0x1, 0, 0, 0

#define BEC_TAPS_233 74, 0, 0
#define BEC_ROOT_Z_233 0x100000000, 0x20000000000020, 0x8000000004000000, 0x1000000000
#define BEC_TRACE_233 0x1, 0, 0x80000000, 0

#define BEC_TAPS_239 158, 0, 0
#define BEC_ROOT_Z_239 0x8000000000, 0x140000000000000, 0, 0x80
#define BEC_TRACE_239 0x1, 0x20000, 0x400000000, 0

#define BEC_TAPS_283 12, 7, 5
#define BEC_ROOT_Z_283 0xc30c30c30c30808, 0x30c30c30c30c30c3, 0x820820820820830c, 0x820820820820820, 0x2082082
#define BEC_TRACE_283 0x1, 0, 0, 0, 0x8000

#define BEC_TAPS_359 68, 0, 0
#define BEC_ROOT_Z_359 \
    0x800000002000000, 0, 0x10000000000000, 0x100000000400000, 0x1000000004000000, 0x40000000
#define BEC_TRACE_359 0x1, 0, 0, 0, 0x800000000, 0

#define BEC_TAPS_409 87, 0, 0
#define BEC_ROOT_Z_409 0x100000000000, 0, 0, 0x2000, 0, 0, 0
#define BEC_TRACE_409 0x1, 0, 0, 0, 0, 0, 0

#define BEC_TAPS_571 10, 5, 2
#define BEC_ROOT_Z_571                                                                                  \
    0x2be1195f08cafb99, 0x95f08caf84657c23, 0xcaf84657c232be11, 0x657c232be1195f08, 0xf84657c2308caf84, \
        0x7c232be1195f08ca, 0xbe1195f08caf8465, 0x5f08caf84657c232, 0x784657c232be119
#define BEC_TRACE_571 0x1, 0, 0, 0, 0, 0, 0, 0, 0x202000000000000

#define BEC_TAPS_701 16, 4, 2
#define BEC_ROOT_Z_701                                                                                 \
    0xb31, 0, 0, 0, 0, 0xd725f9ed80000000, 0x8598ca7744de1a47, 0xeb92fcf6c041c55a, 0x42cc653ba26f0d23, \
        0xf5c97e7b6020e2ad, 0x166329dd1378691
#define BEC_TRACE_701 0x1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xa00200000000000

/* Toy fields, for tests only. */

#define BEC_TAPS_5 2, 0, 0
#define BEC_ROOT_Z_5 0x1b
#define BEC_TRACE_5 0x9

#define BEC_TAPS_7 1, 0, 0
#define BEC_ROOT_Z_7 0x12
#define BEC_TRACE_7 0x1

#define BEC_TAPS_17 3, 0, 0
#define BEC_ROOT_Z_17 0x204
#define BEC_TRACE_17 0x1

#define BEC_TAPS_19 5, 2, 1
#define BEC_ROOT_Z_19 0x7fc1b
#define BEC_TRACE_19 0x20001

#endif
