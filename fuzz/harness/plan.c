#include "plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

plan the_plan;

static form **table; /* by the hash of the head, with open addressing */
static size_t table_size;

void give_up(const char *reason) {
    (void)fprintf(stderr, "bec-fuzz: %s\n", reason);
    _exit(3);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        give_up("out of memory");
    return memory;
}

writer memo_writer(memo *m, size_t length) {
    if (length >= m->capacity) {
        free(m->at);
        m->capacity = 2 * length + 1;
        m->at = allocate(m->capacity, 1);
    }
    m->length = length;
    return (writer){m->at, 0, length};
}

char *map(int descriptor, int protection, size_t *length) {
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        give_up("cannot open the plan; `taucheck fuzz` runs this program");
    *length = (size_t)status.st_size;
    char *memory = mmap(NULL, *length, protection, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED)
        give_up("cannot map the plan");
    return memory;
}

static text word(text *line) {
    return text_cut(line, ' ');
}

static size_t number(text *line) {
    return strtoul(word(line).at, NULL, 10);
}

static form **slot_of(text head) {
    uint32_t hash = 0;
    for (size_t i = 0; i < head.length; i++)
        hash = hash * 16777619U ^ (unsigned char)head.at[i];
    size_t i = hash % table_size;
    while (table[i] && !text_equal(table[i]->head, head))
        i = (i + 1) % table_size;
    return &table[i];
}

form *plan_find(text *line) {
    const text name = word(line), domain = word(line);
    return *slot_of((text){name.at, (size_t)(domain.at + domain.length - name.at)});
}

/* Each record is a line, and is followed by the lines that belong to it. */
static text lines;

static text next_line(void) {
    if (lines.length == 0)
        give_up("the plan ends early");
    return text_cut(&lines, '\n');
}

static text *next_lines(size_t count) {
    text *found = allocate(count, sizeof *found);
    for (size_t i = 0; i < count; i++)
        found[i] = next_line();
    return found;
}

static void read_kind(kind *k) {
    text line = next_line();
    k->name = word(&line);
    k->atom = (atom)word(&line).at[0];
    k->bits = number(&line);
    k->step = number(&line);
    k->most = number(&line);
    k->modulus = word(&line);
    k->order = word(&line);
    k->sound_count = number(&line);
    k->value_count = number(&line);
    k->values = next_lines(k->value_count);
}

static void read_signature(signature *s, const kind *kinds) {
    for (text line = next_line(); line.length > 0; s->count++) {
        if (s->count == MAX_SLOTS)
            give_up("an operation has too many arguments or results");
        s->kinds[s->count] = &kinds[number(&line)];
    }
}

static void read_question(question *q, const kind *kinds) {
    text line = next_line();
    q->unique = number(&line);
    q->optional = number(&line);
    q->share = (int64_t)number(&line);
    q->case_count = number(&line);
    q->form_count = number(&line);
    read_signature(&q->args, kinds);
    read_signature(&q->results, kinds);
    q->cases = next_lines(q->case_count);
    q->forms = &the_plan.forms[the_plan.form_count];
    the_plan.form_count += q->form_count;
    for (form *f = q->forms; f < q->forms + q->form_count; f++) {
        line = next_line();
        f->backends = (unsigned)number(&line);
        f->head = line;
        f->question = q;
        *slot_of(f->head) = f;
    }
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the plan lasts as long as the process */
static void read_domain(void) {
    text line = next_line();
    const size_t kind_count = number(&line), question_count = number(&line);
    kind *kinds = allocate(kind_count, sizeof *kinds);
    for (size_t i = 0; i < kind_count; i++)
        read_kind(&kinds[i]);
    question *first = &the_plan.questions[the_plan.question_count];
    the_plan.question_count += question_count;
    for (question *q = first; q < first + question_count; q++) {
        q->siblings = first;
        q->sibling_count = question_count;
        read_question(q, kinds);
    }
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

void plan_load(text plan_lines) {
    lines = plan_lines;
    if (!text_equal(next_line(), TEXT("taucheck-fuzz-plan 1")))
        give_up("the plan is from another release of taucheck");

    text line = next_line();
    the_plan.mode = (mode)number(&line);
    the_plan.timed = number(&line);
    the_plan.judge = (int)number(&line);
    const int descriptor = (int)number(&line);
    for (line = next_line(); line.length > 0 && the_plan.backend_count < MAX_BACKENDS;)
        the_plan.backends[the_plan.backend_count++] = word(&line);

    line = next_line();
    const size_t question_count = number(&line), form_count = number(&line);
    const size_t lanes = form_count * MAX_BACKENDS * sizeof(lane), costs = question_count * sizeof(int64_t);
    const size_t wanted = sizeof(state) + MAX_INPUT + lanes + costs;
    size_t size = wanted;
    void *shared =
        the_plan.mode == NO_JUDGE ? allocate(size, 1) : map(descriptor, PROT_READ | PROT_WRITE, &size);
    if (size != wanted)
        give_up("the shared memory has the wrong size");
    the_plan.state = shared;
    the_plan.arguments = (char *)shared + sizeof(state);
    the_plan.lanes = (volatile lane *)(the_plan.arguments + MAX_INPUT);
    the_plan.costs = (volatile int64_t *)(the_plan.lanes + form_count * MAX_BACKENDS);
    the_plan.questions = allocate(question_count, sizeof(question));
    the_plan.forms = allocate(form_count, sizeof(form));
    table_size = 2 * form_count + 1;
    table = (form **)allocate(table_size, sizeof *table);
    while (lines.length > 0)
        read_domain();
}
