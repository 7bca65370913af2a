/* The child process of `native.run` for AArch64 code. It reads and writes 64-bit words, in the order that
 * `child.py` packs them. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ARGUMENTS = 8, NAME_BYTES = 32 };
#define AT_THE_END UINT64_MAX

typedef uint64_t word;
typedef word function(word, word, word, word, word, word, word, word);

typedef struct {
    char *pages, *start;
    size_t mapped, size;
} block;

static void take(void *to, size_t size) {
    if (fread(to, 1, size, stdin) != size)
        exit(EXIT_FAILURE);
}

static word next(void) {
    word value;
    take(&value, sizeof value);
    return value;
}

static void load_image(void) {
    const int occupied = (int)next();
    char *const base = (char *)next();
    const size_t size = next();
    if (mmap(base, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != base)
        exit(occupied);
    take(base, size);
    for (word imports = next(); imports > 0; imports--) {
        char *const place = (char *)next(), name[NAME_BYTES];
        take(name, sizeof name);
        /* ldr x16, .+8; br x16 */
        const word stub[] = {0xd61f020058000050, (word)dlsym(RTLD_DEFAULT, name)};
        memcpy(place, stub, sizeof stub);
    }
    __builtin___clear_cache(base, base + size);
}

static block place_block(void) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), size = next() * sizeof(word);
    const word writable = next(), offset = next();
    const size_t room = (size + (offset == AT_THE_END ? 0 : offset) + page - 1) / page * page;
    block b = {.mapped = room + 2 * page, .size = size};
    b.pages = mmap(NULL, b.mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (b.pages == MAP_FAILED || mprotect(b.pages + page, room, PROT_READ | PROT_WRITE) != 0)
        exit(EXIT_FAILURE);
    b.start = b.pages + page + (offset == AT_THE_END ? room - size : offset);
    take(b.start, size);
    if (!writable && mprotect(b.pages + page, room, PROT_READ) != 0)
        exit(EXIT_FAILURE);
    return b;
}

static void call(void) {
    function *const entry = (function *)next();
    const word count = next();
    block blocks[ARGUMENTS];
    word a[ARGUMENTS];
    for (word i = 0; i < count; i++)
        blocks[i] = place_block();
    for (int i = 0; i < ARGUMENTS; i++) {
        const word is_block = next(), value = next();
        a[i] = is_block ? (word)blocks[value].start : value;
    }
    const word result = entry(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    fwrite(&result, sizeof result, 1, stdout);
    for (word i = 0; i < count; i++) {
        fwrite(blocks[i].start, 1, blocks[i].size, stdout);
        munmap(blocks[i].pages, blocks[i].mapped);
    }
}

int main(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    load_image();
    for (word calls = next(); calls > 0; calls--)
        call();
    return fflush(stdout) != 0;
}
