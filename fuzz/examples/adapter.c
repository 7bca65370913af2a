/* An adapter that is linked into the fuzzer:
 *
 *     taucheck fuzz --link fuzz/examples/adapter.c --link fuzz/examples/gf163.c --curve K-163 --time 10
 */
#include <string.h>
#include <taucheck_adapter.h>

#include "gf163.h"

taucheck_status taucheck_answer(const char *op, const char *curve, const taucheck_bytes *args) {
    const bool add = strcmp(op, "field.add") == 0, mul = strcmp(op, "field.mul") == 0;
    if (!(add || mul) || !strstr(curve, "163"))
        return TAUCHECK_UNSUPPORTED;
    gf163 a, b;
    if (!gf163_decode(&a, args[0].data, args[0].length) || !gf163_decode(&b, args[1].data, args[1].length))
        return TAUCHECK_REFUSED;
    unsigned char result[GF163_BYTES];
    gf163_encode(result, add ? gf163_add(a, b) : gf163_mul(a, b));
    taucheck_result(result, sizeof result);
    return TAUCHECK_OK;
}
