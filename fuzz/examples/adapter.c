/* An adapter that is linked with its library:
 *
 *     taucheck gate --link adapter.c --link gf163.c --curve K-163
 *
 * It converts and calls; a check added here would hide the library's lack of it. */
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
    taucheck_secret(&a, sizeof a);
    taucheck_secret(&b, sizeof b);
    if (add)
        a = gf163_add(a, b);
    else
        gf163_product(&a, &a, &b);
    unsigned char result[GF163_BYTES];
    gf163_encode(result, a);
    taucheck_result(result, sizeof result);
    return TAUCHECK_OK;
}
