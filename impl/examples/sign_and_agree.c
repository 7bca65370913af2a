/* Two parties exchange public keys, agree on a secret, and one signs for the other. Builds as C or as C++. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <bec.h>

typedef struct {
    uint8_t private_key[BEC_MAX_SCALAR_SIZE];
    uint8_t public_key[BEC_MAX_POINT_SIZE]; /* as it would be sent */
    size_t public_length;
} party;

static void check(bec_status status) {
    if (status != BEC_OK) {
        (void)fprintf(stderr, "%s\n", bec_status_message(status));
        exit(EXIT_FAILURE);
    }
}

static party make_party(const bec_curve *curve) {
    party p;
    bec_point Q;
    check(bec_generate_key(curve, p.private_key, bec_scalar_size(curve), &Q, NULL));
    p.public_length = sizeof p.public_key;
    check(bec_point_encode(curve, p.public_key, &p.public_length, &Q, BEC_FORM_COMPRESSED));
    return p;
}

static bec_point receive_key(const bec_curve *curve, const party *from) {
    bec_point Q;
    check(bec_point_decode(curve, &Q, from->public_key, from->public_length));
    return Q;
}

int main(int argc, char **argv) {
    const bec_curve *curve;
    check(bec_curve_by_name(&curve, argc > 1 ? argv[1] : "K-283", BEC_BACKEND_AUTO));
    const size_t scalar_size = bec_scalar_size(curve), field_size = bec_field_size(curve);
    const party device = make_party(curve), server = make_party(curve);
    const bec_point device_key = receive_key(curve, &device), server_key = receive_key(curve, &server);

    uint8_t secrets[2][BEC_MAX_FIELD_SIZE];
    check(bec_ecdh(curve, secrets[0], field_size, device.private_key, scalar_size, &server_key));
    check(bec_ecdh(curve, secrets[1], field_size, server.private_key, scalar_size, &device_key));
    if (memcmp(secrets[0], secrets[1], field_size) != 0)
        return EXIT_FAILURE;

    const uint8_t digest[32] = {1, 2, 3}; /* stands for the SHA-256 of a message */
    uint8_t signature[BEC_MAX_SIGNATURE_SIZE], der[BEC_MAX_DER_SIZE];
    size_t der_length = sizeof der;
    check(bec_ecdsa_sign(curve, signature, 2 * scalar_size, device.private_key, scalar_size, digest,
                         sizeof digest, NULL));
    check(bec_signature_to_der_vartime(curve, der, &der_length, signature, 2 * scalar_size));

    check(bec_signature_from_der_vartime(curve, signature, 2 * scalar_size, der, der_length));
    check(bec_ecdsa_verify(curve, &device_key, digest, sizeof digest, signature, 2 * scalar_size));

    printf("%s on %s: agreed, signed and verified\n", bec_curve_name(curve), bec_curve_backend_name(curve));
    return EXIT_SUCCESS;
}
