/* The kinds of argument and result, as the specification's catalogue has them. */
#ifndef BEC_DISPATCH_VALUES_H
#define BEC_DISPATCH_VALUES_H

#include "curve.h"
#include "integer.h"
#include "text.h"

#define BEC_MAX_BATCH 64
#define BEC_MAX_DIGITS 1024
#define BEC_MAX_OCTETS 1024

typedef union bec_value {
    bec_fe fe;         /* element */
    bec_wide wide;     /* wide */
    unsigned count;    /* count, taken modulo m */
    bec_scalar scalar; /* scalar; one longer than the field's bytes is refused */
    bec_int integer;   /* integer, residue; one that does not fit is refused */
    bec_affine point;  /* point */
    bec_fe coords[4];  /* ld, lambda, lambda_affine, mu4, xz; not checked to be on the curve */
    struct {
        size_t count; /* of elements, so three to a point of `lds` */
        bec_fe item[3 * BEC_MAX_BATCH];
    } elements; /* elements, lds */
    struct {
        size_t count;
        bec_affine item[BEC_MAX_BATCH];
    } points;
    struct {
        size_t count;
        int16_t item[BEC_MAX_DIGITS];
    } digits;
    struct {
        size_t count;
        uint8_t item[BEC_MAX_OCTETS];
    } octets; /* octets, digest */
} bec_value;

/* How one item of a kind is held. */
typedef enum bec_atom {
    BEC_ATOM_ELEMENT,
    BEC_ATOM_WIDE,
    BEC_ATOM_COUNT,
    BEC_ATOM_SCALAR,
    BEC_ATOM_RESIDUE,
    BEC_ATOM_INTEGER,
    BEC_ATOM_DIGIT,
    BEC_ATOM_POINT,
    BEC_ATOM_OCTETS
} bec_atom;

typedef struct bec_kind {
    const char *name;
    bec_atom atom;
    size_t least, most; /* items; where they differ, the value begins with their count */
    size_t group;       /* the count is a multiple of this */
} bec_kind;

const bec_kind *bec_kind_named(bec_span name);

/* The bytes of a bec_value that the kind uses. */
size_t bec_kind_size(const bec_kind *kind);

/* Whether a word has the kind's form: if not, the request is malformed. */
bool bec_value_well_formed(const bec_kind *kind, bec_span word);

/* Decodes a well-formed word, or gives the reason to refuse it. C may be NULL for the kinds of a field. */
bec_status bec_value_parse(const bec_kind *kind, const bec_field *F, const bec_curve *C, bec_value *value,
                           bec_span word);

/* Writes what is there, so that a stray high bit or a malformed infinity shows in the text. */
void bec_value_format(const bec_kind *kind, const bec_field *F, const bec_curve *C, const bec_value *value,
                      bec_text *text);

#endif
