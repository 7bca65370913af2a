/* The calls of QEMU's plugin interface that trace.c makes, as QEMU 9.1 to 10 take them. The packaged
 * emulator comes without its header. */
#ifndef CT_QEMU_PLUGIN_INTERFACE_H
#define CT_QEMU_PLUGIN_INTERFACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UNUSED __attribute__((unused))

enum { NO_REGISTERS = 0, READS_REGISTERS = 1, LOADS_AND_STORES = 3 };

/* GLib's GArray and GByteArray. */
typedef struct {
    void *data;
    unsigned length;
} array;

array *g_byte_array_new(void);
void g_byte_array_unref(array *bytes);

typedef struct {
    void *handle;
    const char *name, *feature;
} register_descriptor;

array *qemu_plugin_get_registers(void);
int qemu_plugin_read_register(void *handle, array *bytes);

size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const void *instruction);
size_t qemu_plugin_insn_data(const void *instruction, void *code, size_t size);
const char *qemu_plugin_insn_symbol(const void *instruction);

typedef void execution_hook(unsigned cpu, void *data);
typedef void access_hook(unsigned cpu, uint32_t kind, uint64_t address, void *data);
typedef void system_call_hook(uint64_t id, unsigned cpu, int64_t number, uint64_t, uint64_t, uint64_t,
                              uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

void qemu_plugin_register_vcpu_init_cb(uint64_t id, void (*hook)(uint64_t id, unsigned cpu));
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*hook)(uint64_t id, void *block));
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, system_call_hook *hook);
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, execution_hook *hook, int flags, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(void *instruction, execution_hook *hook, int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(void *instruction, access_hook *hook, int flags, int kinds, void *data);

/* What a plugin supplies. */
extern const int qemu_plugin_version;
int qemu_plugin_install(uint64_t id, const void *information, int argc, char **argv);

#endif
