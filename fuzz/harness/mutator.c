/* The structure-aware mutator: from a request line to another, by the kinds of the arguments. */
#include "arguments.h"
#include "rehearsal.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

typedef struct {
    const form *form;
    text args[MAX_SLOTS];
} request;

static void split(text *values, size_t count, text *line) {
    for (size_t i = 0; i < count; i++)
        values[i] = text_cut(line, ' ');
}

/* The operations take turns, each for its share of time. Otherwise one scalar multiplication would take the
 * place of a thousand field operations. */
static question *whose_turn(void) {
    enum { MOST_SHARES_OWED = 64 }; /* a table that is built once must not starve its operation */
    static size_t turn;
    question *q = &the_plan.questions[turn];
    while (q->credit <= 0) {
        turn = (turn + 1) % the_plan.question_count;
        q = &the_plan.questions[turn];
        q->credit =
            q->share + (q->credit > -MOST_SHARES_OWED * q->share ? q->credit : -MOST_SHARES_OWED * q->share);
    }
    return q;
}

static const form *any_form(const question *q) {
    return &q->forms[one_in(4) ? 0 : below(q->form_count)];
}

/* Takes arguments from among the arguments and results of one earlier case, of any operation. This is how
 * they come to be related: P and -P, Q and tau Q, a and 1/a, a digest and its signature. It is also where new
 * valid points come from, in every system of coordinates. */
static void borrow(request *r, const question *q) {
    const question *source = &q->siblings[below(q->sibling_count)];
    text line = memo_text(&source->answered), values[2 * MAX_SLOTS];
    const size_t args = source->args.count, count = line.length > 0 ? args + source->results.count : 0;
    split(values, count, &line);
    size_t next = below(count + 1);
    for (size_t i = 0; i < q->args.count; i++)
        for (size_t tries = 0; tries < count; tries++) {
            const size_t j = next++ % count;
            if ((j < args ? source->args.kinds[j] : source->results.kinds[j - args]) == q->args.kinds[i]) {
                r->args[i] = values[j];
                break;
            }
        }
}

static void mutate(request *r, const question *q) {
    static char scratch[MAX_INPUT];
    const size_t choice = below(16);
    if (choice == 0 || q->args.count == 0) {
        r->form = any_form(q);
        return;
    }
    if (choice <= 2) {
        borrow(r, q);
        return;
    }
    const size_t i = below(q->args.count), j = below(q->args.count);
    const kind *k = q->args.kinds[i];
    const bool twins = i != j && q->args.kinds[j] == k;
    if (choice == 3) {
        r->args[i] = boundary_value(k);
    } else if (choice == 4 && twins) {
        r->args[i] = r->args[j];
    } else {
        writer out = {scratch, 0, sizeof scratch};
        put_mutated(&out, k, r->args[i], twins ? r->args[j] : boundary_value(k));
        if (written(&out).length > 0)
            r->args[i] = written(&out);
        if (twins && choice == 5)
            r->args[j] = r->args[i];
    }
}

/* What libFuzzer offers is either an entry of its corpus, or the last mutant, to be changed further. */
static text choose_parent(question *q, text offered, bool from_corpus) {
    text line = offered;
    const form *f = plan_find(&line);
    if (f && from_corpus) {
        writer out = memo_writer(&f->question->parent, offered.length);
        put(&out, offered);
    }
    return f && f->question == q ? offered : memo_text(&q->parent);
}

static request read_request(text line) {
    request r = {plan_find(&line), {{0}}};
    if (r.form)
        split(r.args, r.form->question->args.count, &line);
    return r;
}

static request boundary_case(const question *q, size_t index) {
    request r = {any_form(q), {{0}}};
    text line = q->cases[index];
    split(r.args, q->args.count, &line);
    return r;
}

static request next_request(question *q, request r) {
    const bool new_form = q->forms_tried < q->form_count, new_case = q->cases_tried < q->case_count;
    if (one_in(2) && new_case)
        return boundary_case(q, q->cases_tried++);
    if (!r.form || one_in(16))
        r = boundary_case(q, one_in(2) ? 0 : below(q->case_count));
    if (new_form)
        r.form = &q->forms[q->forms_tried++];
    mutate(&r, q);
    return r;
}

/* Empty if it does not fit. */
static text write_request(const request *r, writer out) {
    put(&out, r->form->head);
    for (size_t i = 0; i < r->form->question->args.count; i++) {
        put_char(&out, ' ');
        put(&out, r->args[i]);
    }
    return written(&out);
}

/* The mutants of a cheap operation are rehearsed, and only the last is returned. */
static text next_mutant(question *q, text parent_line, writer out) {
    enum { MOST_MISFITS = 100 }; /* libFuzzer leaves little room while it minimises a crash */
    const request parent = read_request(parent_line);
    for (int misfits = 0; misfits < MOST_MISFITS;) {
        const request r = next_request(q, parent);
        const text line = write_request(&r, out);
        if (line.length == 0)
            misfits++;
        else if (!rehearse(r.form, line))
            return line;
    }
    return TEXT("");
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static char mutant[MAX_INPUT];
    static text last;
    const text offered = {(const char *)data, size};
    const bool from_corpus = !text_equal(offered, last);
    last = next_promising();
    if (last.length == 0) {
        seed_choices(seed);
        question *q = whose_turn();
        const writer out = {mutant, 0, max_size < sizeof mutant ? max_size : sizeof mutant};
        last = next_mutant(q, choose_parent(q, offered, from_corpus), out);
    }
    memcpy(data, last.at, last.length);
    return last.length;
}
