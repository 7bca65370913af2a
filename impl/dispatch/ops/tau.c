/* Z[tau], digit sets and recodings. */
#include "tau_parameters.h"
#include "tau/recoding.h"

/* The two arguments as one element. */
static bec_ztau element(const bec_call *call) {
    return (bec_ztau){call->in[0]->integer, call->in[1]->integer};
}

static bec_status answer(const bec_call *call, const bec_ztau *r) {
    call->out[0]->integer = r->r0;
    call->out[1]->integer = r->r1;
    return BEC_OK;
}

static bec_status admit_element(const bec_call *call) {
    for (size_t i = 0; i < 2; i++)
        if (bec_int_bit_length_vartime(&call->in[i]->integer) > call->field->m / 2 + 32)
            return BEC_ERR_RANGE;
    return BEC_OK;
}

static bec_status norm(const bec_call *call) {
    const bec_ztau r = element(call);
    bec_ztau_norm_vartime(&call->out[0]->integer, call->curve->mu, &r);
    return BEC_OK;
}

static bec_status round_off(const bec_call *call) {
    bec_ztau r = element(call);
    bec_ztau_round_off_vartime(&r, call->curve->mu, &r);
    return answer(call, &r);
}

static bec_status reduce(const bec_call *call) {
    bec_ztau rho;
    bec_ztau_partial_reduce_vartime(call->curve, &rho, &call->in[0]->scalar);
    return answer(call, &rho);
}

/* The argument w, or 0 if it is negative or huge. */
static unsigned width(const bec_call *call) {
    const bec_int *w = &call->in[0]->integer;
    return bec_int_sign_vartime(w) > 0 && bec_int_bit_length_vartime(w) < 16 ? (unsigned)w->w[0] : 0;
}

static bec_status admit_s(const bec_call *call) {
    return width(call) >= 1 && width(call) <= BEC_MAX_S_WIDTH ? BEC_OK : BEC_ERR_RANGE;
}

typedef uint64_t s_function(int mu, unsigned w);

static bec_status s(const bec_call *call) {
    bec_int_set(&call->out[0]->integer,
                (int64_t)((s_function *)call->function)(call->curve->mu, width(call)));
    return BEC_OK;
}

static void append(bec_value *list, int32_t item) {
    list->digits.item[list->digits.count++] = (int16_t)item;
}

static bec_status admit_classes(const bec_call *call) {
    return width(call) >= 2 && width(call) <= BEC_MAX_SEARCH_WIDTH ? BEC_OK : BEC_ERR_RANGE;
}

_Static_assert(BEC_MAX_CLASS_SIZE *BEC_TAU_ENTRIES(BEC_MAX_SEARCH_WIDTH) <= BEC_MAX_DIGITS,
               "the classes fit");

static bec_status classes(const bec_call *call) {
    const unsigned w = width(call);
    call->out[0]->digits.count = call->out[1]->digits.count = call->out[2]->digits.count = 0;
    for (unsigned i = 1; 2 * i < 1U << w; i += 2) {
        bec_ztau_small R[BEC_MAX_CLASS_SIZE];
        const size_t count = bec_digits_plane_search(R, call->curve->mu, w, i);
        for (size_t j = 0; j < count; j++) {
            append(call->out[0], (int32_t)i);
            append(call->out[1], R[j].g);
            append(call->out[2], R[j].h);
        }
    }
    return BEC_OK;
}

/* From the parameters w and scheme, which come first. */
static bec_digit_set digit_set(const bec_call *call) {
    bec_digit_set D;
    bec_digits_of_scheme(&D, call->curve->mu, bec_scheme_parameter(call->parameter[1], call->parameter[0]));
    return D;
}

static bec_digit_set least_digit_set(const bec_call *call, int w) {
    bec_digit_set D;
    bec_digits_by_rounding(&D, call->curve->mu, (unsigned)w);
    return D;
}

static bool has_scheme(const bec_call *call) {
    return bec_scheme_parameter(call->parameter[1], call->parameter[0]) != NULL;
}

/* Up to w = 4 all schemes have the same digits. */
static bool has_own_digits(const bec_call *call) {
    return call->parameter[1] == BEC_HMV || call->parameter[0] > 4;
}

static bec_status list_digits(const bec_call *call, const bec_digit_set *D) {
    call->out[0]->digits.count = call->out[1]->digits.count = 0;
    for (size_t i = 0; i < BEC_TAU_ENTRIES(D->w); i++) {
        append(call->out[0], D->alpha[i].g);
        append(call->out[1], D->alpha[i].h);
    }
    return BEC_OK;
}

static bec_status digits_by_default(const bec_call *call) {
    const bec_digit_set D = least_digit_set(call, BEC_TAU_DEFAULT_WIDTH);
    return list_digits(call, &D);
}

static bec_status digits_by_rounding(const bec_call *call) {
    const bec_digit_set D = least_digit_set(call, call->parameter[0]);
    return list_digits(call, &D);
}

static bec_status digits_of_scheme(const bec_call *call) {
    const bec_digit_set D = digit_set(call);
    return list_digits(call, &D);
}

_Static_assert(BEC_TAU_MAX_DIGITS <= BEC_MAX_DIGITS, "a recoding fits");

static bec_status tnaf(const bec_call *call) {
    bec_ztau rho;
    bec_ztau_partial_reduce_vartime(call->curve, &rho, &call->in[0]->scalar);
    call->out[0]->digits.count = bec_recode_tnaf_vartime(call->curve, call->out[0]->digits.item, &rho);
    return BEC_OK;
}

typedef size_t recoder(const bec_curve *C, int16_t *u, const bec_ztau *rho, const bec_digit_set *D);

static bec_status recode_with(const bec_call *call, const bec_digit_set *D) {
    bec_ztau rho;
    bec_ztau_partial_reduce_vartime(call->curve, &rho, &call->in[0]->scalar);
    call->out[0]->digits.count = ((recoder *)call->function)(call->curve, call->out[0]->digits.item, &rho, D);
    return BEC_OK;
}

static bec_status recode(const bec_call *call) {
    const bec_digit_set D = digit_set(call);
    return recode_with(call, &D);
}

static bec_status recode_by_default(const bec_call *call) {
    const bec_digit_set D = least_digit_set(call, BEC_TAU_DEFAULT_WIDTH);
    return recode_with(call, &D);
}

#define OPERATION(name, kinds, result)                                         \
    .op = "tau." name, .on_curve = true, .args = (kinds), .results = (result), \
    .applies = bec_on_papers_koblitz
#define VARIANT(name, which) .op = "tau." name, .variant = (which)
#define RECODER(widths, name)                                                                    \
    .parameters = "w=" widths ",scheme=hmv|yu-xu", .applies = has_own_digits, .handler = recode, \
    .function = BEC_FUNCTION(recoder, name)

BEC_ROWS(tau) = {
    {OPERATION("norm", "integer integer", "integer"), .admit = admit_element, .handler = norm},
    {VARIANT("norm", "form")},
    {OPERATION("round", "integer integer", "integer integer"), .admit = admit_element, .handler = round_off},
    {VARIANT("round", "solinas")},
    {OPERATION("s", "integer", "integer"), .admit = admit_s, .handler = s,
     .function = BEC_FUNCTION(s_function, bec_ztau_s_hensel)},
    {VARIANT("s", "lucas"), .function = BEC_FUNCTION(s_function, bec_ztau_s_lucas)},
    {VARIANT("s", "hensel"), .function = BEC_FUNCTION(s_function, bec_ztau_s_hensel)},
    {OPERATION("reduce", "scalar", "integer integer"), .handler = reduce},
    {VARIANT("reduce", "partial")},
    {OPERATION("classes", "integer", "digits digits digits"), .admit = admit_classes, .handler = classes},
    {VARIANT("classes", "plane_search")},
    {OPERATION("digits", "", "digits digits"), .handler = digits_by_default},
    {VARIANT("digits", "rounding"), .parameters = "w=" BEC_WIDTHS, .handler = digits_by_rounding},
    {VARIANT("digits", "scheme"), .parameters = "w=" BEC_WIDTHS ",scheme=" BEC_SCHEMES, .applies = has_scheme,
     .handler = digits_of_scheme},
    {OPERATION("recode", "scalar", "digits"), .handler = tnaf},
    {VARIANT("recode", "tnaf")},
    {VARIANT("recode", "wtnaf"), RECODER(BEC_WIDTHS, bec_recode_wtnaf_vartime)},
    {VARIANT("recode", "wtnaf_branchfree"), RECODER(BEC_WIDTHS, bec_recode_wtnaf_branchfree_vartime)},
    {OPERATION("recode.regular", "scalar", "digits"), .handler = recode_by_default,
     .function = BEC_FUNCTION(recoder, bec_recode_regular_vartime)},
    {VARIANT("recode.regular", "window"), RECODER("5|3|4|6|7|8", bec_recode_regular_vartime)},
    {0},
};
