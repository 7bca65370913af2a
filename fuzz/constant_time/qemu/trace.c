/* A QEMU plugin that compares traces of an AArch64 program. It is compiled for the host.
 *
 * The program makes the system call MARK with 1 before a stretch that is to be recorded, with more than 1
 * before one that is to be compared with that, and with 0 after either. A trace is the address of every block
 * of instructions that runs, the address of every load and store, and the operands of every division. A block
 * has no branch but at its end, so the blocks give every instruction.
 *
 * After each stretch it writes to standard error `bec-trace: INSTRUCTIONS`, and if the traces differ, also
 * `branch|address|division FUNCTION ADDRESS STEP` for the first difference. */
#include "plugin_interface.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MARK = 0xbec, MOST_EVENTS = 1 << 27, ZERO_REGISTER = 31 };

typedef struct {
    uint64_t address;
    uint32_t code;
    const char *function;
} instruction;

typedef struct {
    size_t length;
    instruction at[];
} block;

static enum { IDLE, RECORDING, COMPARING } state;
static uint64_t *trace, steps;
static size_t recorded, position;
static const block *current;
static const register_descriptor *registers;
static struct {
    const char *kind;
    const instruction *where;
    uint64_t step;
} difference;

static void require(bool holds, const char *complaint) {
    if (!holds) {
        (void)fprintf(stderr, "the trace plugin %s\n", complaint);
        _Exit(EXIT_FAILURE);
    }
}

/* Events of one kind meet events of the same kind until the first difference, so values suffice. */
static void event(uint64_t value, const char *kind, const instruction *cause) {
    if (state == RECORDING) {
        require(recorded < MOST_EVENTS, "has no room for so long a trace");
        trace[recorded++] = value;
    } else if (state == COMPARING && !difference.kind) {
        if (position == recorded || trace[position] != value) {
            difference.kind = kind;
            difference.where = cause;
            difference.step = steps;
        }
        position++;
    }
}

static void on_block(UNUSED unsigned cpu, void *data) {
    const block *previous = current;
    current = data;
    if (state != IDLE) {
        event(current->at[0].address, "branch", &previous->at[previous->length - 1]);
        steps += current->length;
    }
}

static void on_access(UNUSED unsigned cpu, UNUSED uint32_t kind, uint64_t address, void *data) {
    event(address, "address", data);
}

static uint64_t read_register(unsigned number) {
    uint64_t value = 0;
    if (number != ZERO_REGISTER) {
        array *bytes = g_byte_array_new();
        qemu_plugin_read_register(registers[number].handle, bytes);
        require(bytes->length == sizeof value, "cannot read a register");
        memcpy(&value, bytes->data, sizeof value);
        g_byte_array_unref(bytes);
    }
    return value;
}

/* UDIV and SDIV, whose time depends on their operands. */
static bool divides(uint32_t code) {
    return (code & 0x7fe0f800) == 0x1ac00800;
}

static void on_division(UNUSED unsigned cpu, void *data) {
    const instruction *division = data;
    const uint64_t width = division->code >> 31 ? UINT64_MAX : UINT32_MAX;
    event(read_register((division->code >> 5) & 31) & width, "division", division);
    event(read_register((division->code >> 16) & 31) & width, "division", division);
}

static void on_translation(UNUSED uint64_t id, void *translated) {
    const size_t length = qemu_plugin_tb_n_insns(translated);
    block *b = malloc(sizeof *b + length * sizeof b->at[0]);
    require(b != NULL, "is out of memory");
    b->length = length;
    for (size_t i = 0; i < length; i++) {
        void *theirs = qemu_plugin_tb_get_insn(translated, i);
        instruction *ours = &b->at[i];
        *ours = (instruction){qemu_plugin_insn_vaddr(theirs), 0, qemu_plugin_insn_symbol(theirs)};
        qemu_plugin_insn_data(theirs, &ours->code, sizeof ours->code);
        qemu_plugin_register_vcpu_mem_cb(theirs, on_access, NO_REGISTERS, LOADS_AND_STORES, ours);
        if (divides(ours->code))
            qemu_plugin_register_vcpu_insn_exec_cb(theirs, on_division, READS_REGISTERS, ours);
    }
    qemu_plugin_register_vcpu_tb_exec_cb(translated, on_block, NO_REGISTERS, b);
}

static void report(void) {
    event(0, "branch", &current->at[current->length - 1]); /* the end, which is no block's address */
    (void)fprintf(stderr, "bec-trace: %" PRIu64, steps);
    if (difference.kind) {
        const char *function = difference.where->function;
        (void)fprintf(stderr, " %s %s %#" PRIx64 " %" PRIu64, difference.kind, function ? function : "?",
                      difference.where->address, difference.step);
    }
    (void)fputc('\n', stderr);
}

static void on_system_call(UNUSED uint64_t id, UNUSED unsigned cpu, int64_t number, uint64_t first,
                           UNUSED uint64_t a2, UNUSED uint64_t a3, UNUSED uint64_t a4, UNUSED uint64_t a5,
                           UNUSED uint64_t a6, UNUSED uint64_t a7, UNUSED uint64_t a8) {
    if (number != MARK)
        return;
    if (first == 0)
        report();
    state = first == 0 ? IDLE : first == 1 ? RECORDING : COMPARING;
    recorded = state == RECORDING ? 0 : recorded;
    steps = position = 0;
    difference.kind = NULL;
}

static void on_start(UNUSED uint64_t id, UNUSED unsigned cpu) {
    const array *all = qemu_plugin_get_registers();
    registers = all->data;
    require(all->length > 30 && strcmp(registers[30].name, "x30") == 0, "cannot find the registers");
}

const int qemu_plugin_version = 3;

int qemu_plugin_install(uint64_t id, UNUSED const void *information, UNUSED int argc, UNUSED char **argv) {
    trace = malloc(MOST_EVENTS * sizeof *trace); /* only what is used costs memory */
    require(trace != NULL, "is out of memory");
    qemu_plugin_register_vcpu_init_cb(id, on_start);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
    return 0;
}
