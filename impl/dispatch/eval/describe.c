#include "describe.h"

#include <stdio.h>

#include "dispatch.h"

static void print_rows_on(bec_call call) {
    const bec_entry *entry;
    for (size_t i = 0; (entry = bec_entry_at(i)) != NULL; i++) {
        if (entry->op->on_curve != (call.curve != NULL))
            continue;
        for (size_t choice = 0; choice < bec_entry_choices(entry); choice++) {
            char name[256];
            bec_entry_choose(entry, choice, &call, &(bec_text){name, sizeof name, 0});
            if (bec_entry_applies(entry, &call))
                printf("%s %s\n", name, call.curve != NULL ? call.curve->name : call.field->name);
        }
    }
}

void bec_print_rows(bec_backend backend) {
    const bec_field *F;
    const bec_curve *C;
    for (size_t i = 0; (F = bec_field_at(i, backend)) != NULL; i++)
        print_rows_on((bec_call){.field = F});
    for (size_t i = 0; (C = bec_curve_at(i, backend)) != NULL; i++)
        print_rows_on((bec_call){.field = C->field, .curve = C});
}

static void print_words(const uint64_t *words, size_t n) {
    char digits[16 * BEC_INT_WORDS + 1];
    bec_text_words(&(bec_text){digits, sizeof digits, 0}, words, n, 1);
    printf(" %s", digits);
}

static void print_constant(const char *domain, const char *name, const uint64_t *words, size_t n) {
    printf("%s %s", domain, name);
    print_words(words, n);
    printf("\n");
}

static void print_curve(const bec_curve *C) {
    const size_t n = C->field->words, half = BEC_TAU_WORDS(C->field->m);
    printf("%s m %x\n%s cofactor %x\n", C->name, C->field->m, C->name, C->cofactor);
    print_constant(C->name, "a", C->a.w, n);
    print_constant(C->name, "b", C->b.w, n);
    print_constant(C->name, "gx", C->G.x.w, n);
    print_constant(C->name, "gy", C->G.y.w, n);
    print_constant(C->name, "n", C->n.w, n);
    print_constant(C->name, "h", C->h.w, n);
    print_constant(C->name, "root_b", C->root_b.w, n);
    print_constant(C->name, "fourth_root_b", C->fourth_root_b.w, n);
    printf("%s order_bits %x\n%s order_bytes %x\n", C->name, C->order_bits, C->name, C->order_bytes);
    printf("%s mu %x\n", C->name, (uint8_t)C->mu);
    print_constant(C->name, "minus_inverse", C->montgomery.minus_inverse.w, n);
    print_constant(C->name, "B", C->montgomery.B.w, n);
    print_constant(C->name, "inverse_scale", C->montgomery.inverse_scale.w, n);
    print_constant(C->name, "B_squared", C->montgomery.B_squared.w, n);
    if (C->mu == 0 || C->field->m < BEC_SPLIT_MIN_DEGREE)
        return;
    print_constant(C->name, "minus_delta_00", C->tau.minus_delta[0][0], half);
    print_constant(C->name, "minus_delta_01", C->tau.minus_delta[0][1], half);
    print_constant(C->name, "minus_delta_10", C->tau.minus_delta[1][0], half);
    print_constant(C->name, "minus_delta_11", C->tau.minus_delta[1][1], half);
    print_constant(C->name, "inverse_0", C->tau.inverse[0], n + 1 + half);
    print_constant(C->name, "inverse_1", C->tau.inverse[1], n + 1 + half);
}

void bec_print_constants(bec_backend backend) {
    const bec_field *F;
    const bec_curve *C;
    for (size_t i = 0; (F = bec_field_at(i, backend)) != NULL; i++) {
        bec_fe f = bec_fe_one;
        f.w[F->m / 64] |= UINT64_C(1) << (F->m % 64);
        for (size_t j = 0; j < BEC_COUNT(F->taps); j++)
            f.w[F->taps[j] / 64] |= UINT64_C(1) << (F->taps[j] % 64);
        print_constant(F->name, "modulus", f.w, F->words);
    }
    for (size_t i = 0; (C = bec_curve_at(i, backend)) != NULL; i++)
        print_curve(C);
}

static void print_chain(const bec_field *F, const char *name, const bec_chain *chain) {
    printf("%s chain %s", F->name, name);
    for (const bec_chain_step *step = chain->steps; step < chain->steps + chain->length; step++)
        printf(" %d,%d,%d,%d", step->raised, step->other, step->squarings, step->table);
    printf("\n");
}

static void print_images(const bec_field *F, const uint64_t *matrix) {
    for (size_t i = 0; i < BEC_MATRIX_WORDS(F->m) / F->words; i++) {
        bec_fe image;
        for (size_t j = 0; j < F->words; j++)
            image.w[j] = matrix[BEC_MATRIX_INDEX(F->words, i, j)];
        print_words(image.w, F->words);
    }
    printf("\n");
}

void bec_print_tables(bec_backend backend) {
    const bec_field *F;
    for (size_t i = 0; (F = bec_field_at(i, backend)) != NULL; i++) {
        print_chain(F, "plain", &F->plain_chain);
        print_chain(F, "tabled", &F->tabled_chain);
        for (unsigned j = 0; j < F->power_count; j++) {
            printf("%s matrix power %d", F->name, F->powers[j]);
            print_images(F, bec_power_matrix(F, j));
        }
#if !BEC_SMALL
        printf("%s matrix halftrace", F->name);
        print_images(F, bec_halftrace_matrix(F));
#endif
    }
}
