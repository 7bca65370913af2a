/* Two of the papers' variable-time variants. A method that does not report both is not working. */
#include "checks.h"

#include "field/comb.h"

static bec_fe result;

/* Looks up multiples of one operand by four bits of the other. */
CHECK(address) {
    bec_fe_mul_comb_vartime(F, &result, &s->a[0], &s->a[1]);
    return BEC_OK;
}

/* Branches on each bit of an operand. */
CHECK(branch) {
    bec_fe_mul_right_to_left_vartime(F, &result, &s->a[0], &s->a[1]);
    return BEC_OK;
}

const check control_checks[] = {
    {"bec_fe_mul_comb_vartime", check_address, CONTROL},
    {"bec_fe_mul_right_to_left_vartime", check_branch, CONTROL},
    {0},
};
