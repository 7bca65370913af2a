/* The child process of `native.run`. It reads and writes 64-bit words, in the order that `native.py` has. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { NAME_BYTES = 32, VECTOR_WORDS = 8, STACK_WORDS = 128, MOST_BLOCKS = 256 };
#define AT_THE_END UINT64_MAX

typedef uint64_t word;

typedef struct {
    char *pages, *start;
    size_t room, size;
    int writable;
} block;

/* `enter` calls `entry` with these in place, and leaves the results in general[0], general[1] and vectors[0].
 */
typedef struct {
    word entry, width, general[9], vectors[8 * VECTOR_WORDS], stack[STACK_WORDS];
} frame;
_Static_assert(offsetof(frame, vectors) == 88 && offsetof(frame, stack) == 600, "the offsets in enter");
void enter(frame *);

/* clang-format off */
#ifdef __x86_64__
#define BY_WIDTH(xmm, ymm, zmm) \
    "cmpq $4, 8(%rbx); je 4f; ja 8f\n" xmm "\njmp 9f\n4:\n" ymm "\njmp 9f\n8:\n" zmm "\n9:\n"
#define LOAD(move, size) ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n" move " 88+64*\\n(%rbx), %" size "mm\\n\n.endr"
__asm__(".text\nenter: push %rbx; mov %rdi, %rbx; sub $1024, %rsp\n"
        "lea 600(%rbx), %rsi; mov %rsp, %rdi; mov $128, %ecx; rep movsq\n"
        BY_WIDTH(LOAD("movdqu", "x"), LOAD("vmovdqu", "y"), LOAD("vmovdqu64", "z"))
        "mov 16(%rbx), %rdi; mov 24(%rbx), %rsi; mov 32(%rbx), %rdx\n"
        "mov 40(%rbx), %rcx; mov 48(%rbx), %r8; mov 56(%rbx), %r9\n"
        "call *(%rbx); mov %rax, 16(%rbx); mov %rdx, 24(%rbx)\n"
        BY_WIDTH("movdqu %xmm0, 88(%rbx)", "vmovdqu %ymm0, 88(%rbx)", "vmovdqu64 %zmm0, 88(%rbx)")
        "add $1024, %rsp; pop %rbx; ret");
static const word jump = 0x0000000025ff9066; /* nop; jmp [rip], to the address that follows */
#else
__asm__(".text\nenter: stp x19, x30, [sp, -16]!; mov x19, x0; sub sp, sp, 1024\n"
        "add x9, x19, 600; mov x10, 0\n"
        "1: ldr x11, [x9, x10]; str x11, [sp, x10]; add x10, x10, 8; cmp x10, 1024; b.ne 1b\n"
        "add x9, x19, 88\n.irp n, 0, 1, 2, 3, 4, 5, 6, 7\nldr q\\n, [x9, 64*\\n]\n.endr\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8\nldr x\\n, [x19, 16+8*\\n]\n.endr\n"
        "ldr x9, [x19]; blr x9; stp x0, x1, [x19, 16]; stur q0, [x19, 88]\n"
        "add sp, sp, 1024; ldp x19, x30, [sp], 16; ret");
static const word jump = 0xd61f020058000050; /* ldr x16, .+8; br x16 */
#endif
/* clang-format on */

static block blocks[MOST_BLOCKS];

static void require(int condition) {
    if (!condition)
        exit(EXIT_FAILURE);
}

static void take(void *to, size_t size) {
    require(fread(to, 1, size, stdin) == size);
}

static word next(void) {
    word value;
    take(&value, sizeof value);
    return value;
}

static word next_datum(void) {
    const word is_block = next(), value = next();
    return is_block ? (word)blocks[value].start : value;
}

static void take_data(word *to, word count) {
    for (word i = 0; i < count; i++)
        to[i] = next_datum();
}

static void load_image(void) {
    const int occupied = (int)next(), flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *const base = (char *)next();
    const size_t extent = next(), size = next();
    if (mmap(base, extent, PROT_READ | PROT_WRITE | PROT_EXEC, flags, -1, 0) != base)
        exit(occupied);
    take(base, size);
    for (word imports = next(); imports > 0; imports--) {
        char *const place = (char *)next(), name[NAME_BYTES];
        take(name, sizeof name);
        const word stub[] = {jump, (word)dlsym(RTLD_DEFAULT, name)};
        memcpy(place, stub, sizeof stub);
        __builtin___clear_cache(place, place + sizeof stub);
    }
    __builtin___clear_cache(base, base + size);
}

static block place_block(size_t page) {
    const size_t size = next(), offset = next(), alignment = next();
    block b = {.size = size, .writable = (int)next()};
    b.room = (size + (offset == AT_THE_END ? 0 : offset) + page - 1) / page * page;
    b.pages = mmap(NULL, b.room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(b.pages != MAP_FAILED && mprotect(b.pages + page, b.room, PROT_READ | PROT_WRITE) == 0);
    b.start = b.pages + page + (offset == AT_THE_END ? (b.room - size) / alignment * alignment : offset);
    return b;
}

static void fill_block(const block *b, size_t page) {
    for (size_t i = 0; i < b->size; i += sizeof(word)) {
        const word value = next_datum();
        memcpy(b->start + i, &value, b->size - i < sizeof value ? b->size - i : sizeof value);
    }
    require(b->writable || mprotect(b->pages + page, b->room, PROT_READ) == 0);
}

static void call(size_t page) {
    static const char padding[sizeof(word)];
    const word count = next();
    frame f = {0};
    require(count <= MOST_BLOCKS);
    for (word i = 0; i < count; i++)
        blocks[i] = place_block(page);
    for (word i = 0; i < count; i++)
        fill_block(&blocks[i], page);
    for (word functions = next(); functions > 0; functions--) {
        f.entry = next();
        f.width = next();
        take_data(f.general, 9);
        take_data(f.vectors, next());
        take_data(f.stack, next());
        enter(&f);
    }
    fwrite(f.general, sizeof(word), 2, stdout);
    fwrite(f.vectors, sizeof(word), VECTOR_WORDS, stdout);
    for (word i = 0; i < count; i++) {
        fwrite(blocks[i].start, 1, blocks[i].size, stdout);
        fwrite(padding, 1, -blocks[i].size % sizeof(word), stdout);
        munmap(blocks[i].pages, blocks[i].room + 2 * page);
    }
}

int main(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    load_image();
    for (word calls = next(); calls > 0; calls--)
        call((size_t)sysconf(_SC_PAGESIZE));
    return fflush(stdout) != 0;
}
