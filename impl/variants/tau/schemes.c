#include "schemes.h"

#include <string.h>

/* With t = mu tau: Q_u = t^i Q_a + t^j Q_b, and Q_u = (1 - t) Q_a. */
// clang-format off
#define SUM(u, a, i, b, j) {u, {a, i}, {b, j}}
#define BAR(u, a) {u, {a, 0}, {0, 0}}

/* Yu and Xu (2021), Tables 7, 14 and 15. */
static const bec_scheme_row yu_xu_3[1] = {BAR(3, 1)};
static const bec_scheme_row yu_xu_4[3] = {BAR(5, -1), BAR(7, 5), BAR(3, -7)};
static const bec_scheme_row yu_xu_5[7] = {
    BAR(5, -1), BAR(7, 5), BAR(3, -7), BAR(15, -3), SUM(11, 1, 1, 5, 0), BAR(9, 11), BAR(13, -9),
};
static const bec_scheme_row yu_xu_6[15] = {
    BAR(27, 1), BAR(25, 27), BAR(29, -25), BAR(15, 29), BAR(21, 15), SUM(3, 1, 1, 29, 0), SUM(9, 1, 1, -29, 0),
    BAR(13, -9), BAR(31, 13), BAR(17, 3), BAR(11, 17), SUM(23, 1, 1, -15, 0), BAR(19, -23), SUM(5, -1, 1, -21, 0),
    BAR(7, 5),
};
static const bec_scheme_row yu_xu_7[31] = {
    BAR(37, -1), BAR(39, 37), BAR(35, -39), BAR(15, -35), BAR(43, -15), SUM(53, 1, 1, 15, 0),
    SUM(23, 1, 1, -15, 0), BAR(41, -53), BAR(19, 41), BAR(63, -19), BAR(27, -63), BAR(45, 23),
    SUM(3, 1, 1, -35, 0), SUM(55, -1, 1, -35, 0), BAR(17, 3), BAR(11, 17), BAR(13, 55), BAR(31, 13), BAR(5, 31),
    SUM(51, 1, 1, 13, 0), SUM(25, 1, 1, -13, 0), BAR(33, 51), BAR(59, 33), BAR(7, -59), BAR(29, -25),
    SUM(49, -1, 1, -41, 0), BAR(21, -49), BAR(9, -21), SUM(57, -1, 1, -33, 0), BAR(61, -57), BAR(47, 61),
};
static const bec_scheme_row yu_xu_8[63] = {
    BAR(91, 1), BAR(89, 91), BAR(93, -89), BAR(15, 93), BAR(85, 15), BAR(55, 85), BAR(115, -55),
    SUM(75, -1, 1, -15, 0), SUM(105, -1, 1, 15, 0), BAR(87, -75), BAR(19, -87), BAR(63, -19), BAR(101, 63),
    BAR(25, -101), BAR(83, 105), BAR(127, -83), BAR(37, 127), SUM(3, -1, 1, -87, 0), SUM(79, 1, 1, -87, 0),
    BAR(17, 3), BAR(11, 17), BAR(23, -11), BAR(45, 23), BAR(21, 79), BAR(119, 21), SUM(73, -1, 1, -17, 0),
    SUM(107, -1, 1, 17, 0), BAR(13, -73), BAR(97, -13), BAR(123, 97), BAR(9, 107), BAR(51, 9), BAR(33, 51),
    SUM(77, -1, 1, -13, 0), SUM(103, -1, 1, 13, 0), BAR(95, 77), BAR(59, -95), BAR(7, -59), BAR(125, 7),
    BAR(99, -103), BAR(49, 99), SUM(5, -1, 1, -85, 0), BAR(57, -5), BAR(67, 57), BAR(47, -67),
    SUM(71, -1, 1, -19, 0), SUM(109, -1, 1, 19, 0), BAR(61, 71), BAR(81, -61), BAR(53, -81), BAR(65, -109),
    BAR(27, 65), SUM(69, -1, 1, -21, 0), SUM(111, -1, 1, 21, 0), BAR(121, -69), BAR(117, 111),
    SUM(113, -1, 1, 23, 0), BAR(43, 113), SUM(39, -1, 1, -51, 0), BAR(35, -39), SUM(29, -1, 1, -61, 0),
    SUM(31, -1, 1, -59, 0), SUM(41, 1, 1, -125, 0),
};

/* Yu and Xu (2021), appendix C.2. */
static const bec_scheme_row yu_xu_lambda_6[15] = {
    BAR(27, 1), BAR(25, 27), BAR(29, -25), BAR(15, 29), BAR(21, 15), SUM(3, 1, 1, 29, 0), SUM(9, 1, 1, -29, 0),
    BAR(13, -9), BAR(31, 13), BAR(17, 3), BAR(11, 17), SUM(23, 1, 1, -15, 0), BAR(19, -23), SUM(5, 1, 1, 31, 0),
    SUM(7, 1, 1, -31, 0),
};
static const bec_scheme_row yu_xu_lambda_8[63] = {
    BAR(91, 1), BAR(89, 91), BAR(93, -89), BAR(15, 93), BAR(85, 15), BAR(55, 85), BAR(115, -55),
    SUM(75, -1, 1, -15, 0), SUM(105, -1, 1, 15, 0), BAR(87, -75), BAR(19, -87), BAR(63, -19), BAR(101, 63),
    BAR(25, -101), BAR(83, 105), BAR(127, -83), BAR(37, 127), SUM(3, -1, 1, -87, 0), SUM(79, 1, 1, -87, 0),
    BAR(17, 3), BAR(11, 17), BAR(23, -11), BAR(45, 23), BAR(21, 79), BAR(119, 21), SUM(73, -1, 1, -17, 0),
    SUM(107, -1, 1, 17, 0), BAR(13, -73), BAR(97, -13), BAR(123, 97), BAR(9, 107), BAR(51, 9), BAR(33, 51),
    SUM(77, -1, 1, -13, 0), SUM(103, -1, 1, 13, 0), BAR(95, 77), BAR(59, -95), BAR(7, -59), BAR(125, 7),
    BAR(99, -103), BAR(49, 99), SUM(5, -1, 1, -85, 0), BAR(57, -5), BAR(67, 57), BAR(47, -67),
    SUM(71, -1, 1, -19, 0), SUM(109, -1, 1, 19, 0), BAR(61, 71), BAR(81, -61), BAR(53, -81), BAR(65, -109),
    BAR(27, 65), SUM(69, -1, 1, -21, 0), SUM(111, -1, 1, 21, 0), BAR(121, -69), BAR(117, 111),
    SUM(113, -1, 1, 23, 0), BAR(43, 113), SUM(39, -1, 1, -51, 0), SUM(29, -1, 1, -61, 0), SUM(31, -1, 1, -59, 0),
    SUM(41, 1, 1, -125, 0), SUM(35, 1, 1, 125, 0),
};

/* Hankerson, Menezes and Vanstone; w = 7 and 8 are from the appendix of Aranha et al. (2012). */
static const bec_scheme_row hmv_3[1] = {SUM(3, 1, 0, -1, 1)};
static const bec_scheme_row hmv_4[3] = {SUM(3, -1, 0, 1, 2), SUM(5, 1, 0, 1, 2), SUM(7, -1, 0, -1, 3)};
static const bec_scheme_row hmv_5[7] = {
    SUM(3, -1, 0, 1, 2), SUM(5, 1, 0, 1, 2), SUM(7, -1, 0, -1, 3), SUM(9, 1, 0, -5, 3), SUM(11, -1, 0, -5, 2),
    SUM(13, 1, 0, -5, 2), SUM(15, -5, 0, 5, 2),
};
static const bec_scheme_row hmv_6[15] = {
    SUM(23, -1, 0, 1, 3), SUM(25, 1, 0, 1, 3), SUM(27, -1, 0, -1, 2), SUM(29, 1, 0, -1, 2), SUM(3, -1, 0, 25, 2),
    SUM(5, 1, 0, 25, 2), SUM(7, -1, 0, 27, 3), SUM(9, 1, 0, 27, 3), SUM(11, -1, 0, 27, 2), SUM(13, 1, 0, 27, 2),
    SUM(15, -27, 2, 27, 0), SUM(17, -27, 2, 29, 0), SUM(19, -1, 0, -3, 2), SUM(21, 1, 0, 29, 2),
    SUM(31, 25, 2, 27, 0),
};
static const bec_scheme_row hmv_7[31] = {
    SUM(35, -1, 0, 1, 2), SUM(37, 1, 0, 1, 2), SUM(7, -1, 0, 35, 3), SUM(15, 37, 2, -37, 0),
    SUM(17, 35, 2, 37, 0), SUM(21, 1, 0, -35, 2), SUM(27, -1, 0, 15, 2), SUM(29, 1, 0, -17, 2),
    SUM(39, -1, 0, -1, 3), SUM(41, 1, 0, -1, 3), SUM(3, -1, 0, -39, 2), SUM(5, 1, 0, -39, 2), SUM(9, 1, 0, 3, 3),
    SUM(19, -1, 0, -3, 2), SUM(23, -1, 0, -39, 3), SUM(25, 1, 0, -39, 3), SUM(31, 39, 2, 35, 0),
    SUM(33, 39, 2, 37, 0), SUM(51, -1, 0, 37, 2), SUM(53, 1, 0, 37, 2), SUM(11, -1, 0, -53, 2),
    SUM(13, 1, 0, -53, 2), SUM(43, -1, 0, 51, 2), SUM(45, 1, 0, 51, 2), SUM(47, -53, 2, 35, 0),
    SUM(49, -53, 2, 37, 0), SUM(55, -1, 0, 37, 3), SUM(57, 1, 0, 37, 3), SUM(59, -1, 0, -41, 2),
    SUM(61, 1, 0, 55, 2), SUM(63, 15, 2, 35, 0),
};
static const bec_scheme_row hmv_8[63] = {
    SUM(87, -1, 0, 1, 3), SUM(89, 1, 0, 1, 3), SUM(3, -1, 0, 89, 2), SUM(5, 1, 0, 89, 2), SUM(9, 1, 0, 3, 3),
    SUM(19, -1, 0, -3, 2), SUM(21, 1, 0, -3, 2), SUM(25, 1, 0, -87, 3), SUM(43, -1, 0, 19, 2),
    SUM(45, 1, 0, 19, 2), SUM(51, -1, 0, 5, 2), SUM(53, 1, 0, 5, 2), SUM(67, -1, 0, -87, 2),
    SUM(69, 1, 0, -87, 2), SUM(91, -1, 0, -1, 2), SUM(93, 1, 0, -1, 2), SUM(7, -1, 0, -93, 3),
    SUM(15, -93, 2, -93, 0), SUM(17, -93, 2, -91, 0), SUM(27, -1, 0, -17, 2), SUM(29, 1, 0, -17, 2),
    SUM(39, -1, 0, -17, 3), SUM(41, 1, 0, 15, 3), SUM(63, 17, 2, 91, 0), SUM(65, 17, 2, 93, 0),
    SUM(71, -1, 0, 91, 3), SUM(73, 1, 0, 91, 3), SUM(23, -1, 0, 73, 3), SUM(59, -1, 0, -73, 2),
    SUM(61, 1, 0, -73, 2), SUM(75, -1, 0, 91, 2), SUM(77, 1, 0, 91, 2), SUM(11, -1, 0, 75, 2),
    SUM(13, 1, 0, 75, 2), SUM(31, 75, 3, 87, 0), SUM(33, 75, 3, 89, 0), SUM(55, -1, 0, -75, 3),
    SUM(57, 1, 0, -75, 3), SUM(79, -77, 2, -93, 0), SUM(81, -77, 2, -91, 0), SUM(83, -1, 0, 77, 2),
    SUM(85, 1, 0, 77, 2), SUM(95, 89, 2, 91, 0), SUM(35, -1, 0, -95, 2), SUM(37, 1, 0, -95, 2),
    SUM(97, 89, 2, 93, 0), SUM(99, -1, 0, -79, 2), SUM(101, 1, 0, -15, 2), SUM(103, -1, 0, -89, 3),
    SUM(105, 1, 0, -89, 3), SUM(107, -1, 0, -93, 2), SUM(109, 1, 0, -93, 2), SUM(47, 109, 2, 91, 0),
    SUM(49, 109, 2, 93, 0), SUM(111, -3, 2, 91, 0), SUM(113, -3, 2, 93, 0), SUM(115, -1, 0, 85, 2),
    SUM(117, 1, 0, -107, 2), SUM(119, -1, 0, 77, 3), SUM(121, 1, 0, 77, 3), SUM(123, -1, 0, 71, 2),
    SUM(125, 1, 0, 71, 2), SUM(127, -95, 2, 91, 0),
};

/* Solinas. */
static const bec_scheme_row solinas_4[3] = {SUM(3, -1, 0, 1, 2), SUM(5, 1, 0, 1, 2), SUM(7, -1, 0, -1, 3)};
static const bec_scheme_row solinas_5[7] = {
    SUM(3, -1, 0, 1, 2), SUM(5, 1, 0, 1, 2), SUM(7, -1, 0, -1, 3), SUM(9, 1, 0, -5, 3), SUM(11, -1, 0, -5, 2),
    SUM(13, 1, 0, -5, 2), SUM(15, -1, 0, 1, 4),
};

/* Trost and Xu. */
static const bec_scheme_row trost_xu_4[3] = {SUM(5, -1, 0, 1, 1), SUM(7, 1, 0, 1, 1), SUM(3, -1, 0, 1, 2)};
static const bec_scheme_row trost_xu_5[7] = {
    SUM(5, -1, 0, 1, 1), SUM(7, 1, 0, 1, 1), SUM(3, -1, 0, 1, 2), SUM(9, 1, 1, 3, 0), SUM(11, 1, 1, 5, 0),
    SUM(13, 1, 1, 7, 0), SUM(15, -1, 1, -11, 0),
};
static const bec_scheme_row trost_xu_6[15] = {
    SUM(27, 1, 0, -1, 1), SUM(25, -1, 0, -1, 1), SUM(29, 1, 0, -1, 2), SUM(3, 1, 1, 29, 0), SUM(9, 1, 1, -29, 0),
    SUM(31, -1, 2, 3, 0), SUM(5, 1, 1, 31, 0), SUM(7, 1, 1, -31, 0), SUM(11, 1, 1, -27, 0), SUM(13, 1, 1, -25, 0),
    SUM(15, -1, 1, -11, 0), SUM(17, -1, 1, -9, 0), SUM(19, -1, 1, -7, 0), SUM(21, 1, 1, -17, 0),
    SUM(23, -1, 1, -3, 0),
};
// clang-format on

static const bec_scheme schemes[] = {
    {"yu-xu", 2, NULL},
    {"yu-xu", 3, yu_xu_3},
    {"yu-xu", 4, yu_xu_4},
    {"yu-xu", 5, yu_xu_5},
    {"yu-xu", 6, yu_xu_6},
    {"yu-xu", 7, yu_xu_7},
    {"yu-xu", 8, yu_xu_8},
    {"yu-xu-lambda", 6, yu_xu_lambda_6},
    {"yu-xu-lambda", 8, yu_xu_lambda_8},
    {"hmv", 2, NULL},
    {"hmv", 3, hmv_3},
    {"hmv", 4, hmv_4},
    {"hmv", 5, hmv_5},
    {"hmv", 6, hmv_6},
    {"hmv", 7, hmv_7},
    {"hmv", 8, hmv_8},
    {"solinas", 4, solinas_4},
    {"solinas", 5, solinas_5},
    {"trost-xu", 4, trost_xu_4},
    {"trost-xu", 5, trost_xu_5},
    {"trost-xu", 6, trost_xu_6},
};

const bec_scheme *bec_scheme_named(const char *name, unsigned w) {
    for (size_t i = 0; i < BEC_COUNT(schemes); i++)
        if (schemes[i].w == w && strcmp(schemes[i].name, name) == 0)
            return &schemes[i];
    return NULL;
}
