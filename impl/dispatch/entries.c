/* The rows of all tables as one list, and their parameters. */
#include <stdio.h>
#include <stdlib.h>

#include "bec_backends.h"
#include "bec_tables.h"
#include "dispatch.h"

#define DECLARE(name) extern const bec_row bec_rows_##name[];
BEC_EACH_TABLE(DECLARE)
#define LIST(name) bec_rows_##name,
static const bec_row *const tables[] = {BEC_EACH_TABLE(LIST)};

static bec_entry entries[512];
static size_t entry_count;

static void require(bool condition, const bec_row *row, const char *fault) {
    if (!condition) {
        (void)fprintf(stderr, "dispatcher: %s/%s: %s\n", row->op, row->variant ? row->variant : "", fault);
        abort();
    }
}

static size_t look_up_kinds(const bec_kind **kinds, size_t most, const char *names, const bec_row *row) {
    size_t count = 0;
    for (bec_span rest = bec_span_of(names); rest.length > 0; count++) {
        require(count < most, row, "too many arguments or results");
        kinds[count] = bec_kind_named(bec_span_word(&rest));
        require(kinds[count] != NULL, row, "unknown kind");
    }
    return count;
}

static const bec_entry *find(bec_span op, bec_span variant) {
    for (const bec_entry *entry = entries; entry < entries + entry_count; entry++) {
        if (entry->op_length == op.length && bec_span_is(op, entry->row->op) &&
            bec_span_is(variant, entry->row->variant))
            return entry;
    }
    return NULL;
}

static void append(const bec_row *row) {
    const bec_span op = bec_span_of(row->op), parameters = bec_span_of(row->parameters);
    require(entry_count < BEC_COUNT(entries), row, "too many rows");
    require(find(op, bec_span_of(row->variant)) == NULL, row, "listed twice");
    bec_entry entry = {.op = row, .op_length = op.length};
    if (row->variant == NULL) {
        entry.arg_count = look_up_kinds(entry.args, BEC_MAX_ARGS, row->args, row);
        entry.result_count = look_up_kinds(entry.results, BEC_MAX_RESULTS, row->results, row);
    } else {
        const bec_entry *inherited = find(op, bec_span_of(NULL));
        require(inherited != NULL, row, "no such operation");
        entry = *inherited;
    }
    entry.row = row;
    entry.parameter_count = bec_span_count(parameters, '=');
    require(entry.parameter_count <= BEC_MAX_PARAMETERS, row, "too many parameters");
    entries[entry_count++] = entry;
}

static void build(void) {
    static bec_once built;
    if (!bec_once_begin(&built))
        return;
    for (int variants = 0; variants < 2; variants++) {
        for (size_t i = 0; i < BEC_COUNT(tables); i++) {
            for (const bec_row *row = tables[i]; row->op != NULL; row++) {
                if ((row->variant != NULL) == variants)
                    append(row);
            }
        }
    }
    bec_once_end(&built);
}

const bec_entry *bec_entry_at(size_t index) {
    build();
    return index < entry_count ? &entries[index] : NULL;
}

const bec_entry *bec_entry_named(bec_span op, bec_span variant) {
    build();
    return find(op, variant);
}

typedef struct {
    bec_span name, values;
    size_t count;
} parameter;

static parameter next_parameter(bec_span *rest) {
    bec_span values = bec_span_cut(rest, ',');
    const bec_span name = bec_span_cut(&values, '=');
    return (parameter){name, values, bec_span_count(values, '|') + 1};
}

static bec_span value_at(parameter p, size_t place) {
    for (; place > 0; place--)
        bec_span_cut(&p.values, '|');
    return bec_span_cut(&p.values, '|');
}

size_t bec_entry_choices(const bec_entry *entry) {
    size_t choices = 1;
    for (bec_span rest = bec_span_of(entry->row->parameters); rest.length > 0;)
        choices *= next_parameter(&rest).count;
    return choices;
}

void bec_entry_choose(const bec_entry *entry, size_t choice, bec_call *call, bec_text *name) {
    const bec_row *row = entry->row;
    bec_span rest = bec_span_of(row->parameters);
    call->function = row->function;
    if (name != NULL) {
        bec_text_string(name, row->op);
        bec_text_string(name, row->variant == NULL ? "" : "/");
        bec_text_string(name, row->variant);
    }
    for (size_t i = 0; i < entry->parameter_count; i++) {
        const parameter p = next_parameter(&rest);
        const bec_span value = value_at(p, choice % p.count);
        char *end;
        const long number = strtol(value.start, &end, 10);
        call->parameter[i] = end == value.start + value.length ? (int)number : (int)(choice % p.count);
        choice /= p.count;
        if (name != NULL) {
            bec_text_string(name, i == 0 ? ":" : ",");
            bec_text_span(name, p.name);
            bec_text_string(name, "=");
            bec_text_span(name, value);
        }
    }
}

/* Adds one `NAME=VALUE` to the number of a combination. `seen` has a bit for each parameter. */
static bool add_setting(const bec_entry *entry, bec_span value, size_t *choice, unsigned *seen) {
    const bec_span name = bec_span_cut(&value, '=');
    bec_span rest = bec_span_of(entry->row->parameters);
    size_t weight = 1;
    for (size_t i = 0; i < entry->parameter_count; i++) {
        const parameter p = next_parameter(&rest);
        for (size_t place = 0; bec_span_equal(name, p.name) && !((*seen >> i) & 1) && place < p.count;
             place++) {
            if (bec_span_equal(value, value_at(p, place))) {
                *choice += weight * place;
                *seen |= 1U << i;
                return true;
            }
        }
        weight *= p.count;
    }
    return false;
}

bool bec_entry_find_choice(const bec_entry *entry, bec_span settings, size_t *choice) {
    unsigned seen = 0;
    *choice = 0;
    while (settings.length > 0) {
        if (!add_setting(entry, bec_span_cut(&settings, ','), choice, &seen))
            return false;
    }
    return true;
}

bool bec_entry_applies(const bec_entry *entry, const bec_call *call) {
    return (call->curve != NULL || !entry->op->on_curve) &&
           (entry->op->applies == NULL || entry->op->applies(call)) &&
           (entry->row->applies == NULL || entry->row->applies(call));
}

bool bec_on_koblitz(const bec_call *call) {
    return call->curve->mu != 0;
}

bool bec_with_least_cofactor(const bec_call *call) {
    return call->curve->cofactor == 2 || call->curve->cofactor == 4;
}

bool bec_on_papers_koblitz(const bec_call *call) {
    return bec_on_koblitz(call) && bec_with_least_cofactor(call);
}

bool bec_with_clmul(const bec_call *call) {
    return call->field->kernels->reduce_clmul != NULL;
}

bool bec_backend_named(bec_backend *backend, bec_span name) {
    for (int i = 0; i <= BEC_BACKEND_COUNT; i++) {
        *backend = (bec_backend)i;
        if (bec_span_is(name, bec_backend_label(*backend)))
            return true;
    }
    return false;
}
