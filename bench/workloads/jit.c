/* `jit map N` and `jit dump N` generate N x86-64 functions, running each a few times as they go, and describe
 * them in /tmp/perf-PID.map or in jit-PID.dump. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { SLOT = 32, CALLS = 4, SPINS = 12000, X86_64 = 62, CODE_LOAD = 0 };

/* push %rbp; mov %rsp,%rbp; 1: dec %edi; jnz 1b; pop %rbp; ret */
static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xcf, 0x75, 0xfc, 0x5d, 0xc3};

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* Mapping the file tells the recorder of it. */
static void begin_dump(FILE *file)
{
    const uint32_t head[] = {0x4A695444, 1, 40, X86_64, 0, getpid()};
    fwrite(head, sizeof head, 1, file);
    fwrite((uint64_t[]){now(), 0}, sizeof(uint64_t), 2, file);
    if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED)
        abort();
}

static void add_to_dump(FILE *file, const char *name, uint64_t start, uint64_t index)
{
    fwrite((uint32_t[]){CODE_LOAD, 56 + strlen(name) + 1 + sizeof code}, sizeof(uint32_t), 2, file);
    fwrite(&(uint64_t){now()}, sizeof(uint64_t), 1, file);
    fwrite((uint32_t[]){getpid(), getpid()}, sizeof(uint32_t), 2, file);
    fwrite((uint64_t[]){start, start, sizeof code, index}, sizeof(uint64_t), 4, file);
    fwrite(name, strlen(name) + 1, 1, file);
    fwrite(code, sizeof code, 1, file);
}

int main(int argc, char **argv)
{
    const long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1)
        return 2;
    const int is_dump = strcmp(argv[1], "dump") == 0;
    char text[100];
    snprintf(text, sizeof text, is_dump ? "jit-%d.dump" : "/tmp/perf-%d.map", getpid());
    FILE *file = fopen(text, "w+");
    unsigned char *memory =
        mmap(NULL, count * SLOT, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!file || memory == MAP_FAILED)
        abort();
    if (is_dump)
        begin_dump(file);
    unsigned seed = 1;
    for (long i = 0; i < count; i++) {
        const uintptr_t start = (uintptr_t)memcpy(memory + i * SLOT, code, sizeof code);
        snprintf(text, sizeof text, "JS:*handler%ld app/module%ld.js:%ld", i, i / 50, i % 50 * 20 + 1);
        if (is_dump)
            add_to_dump(file, text, start, i);
        else
            fprintf(file, "%lx %zx %s\n", start, sizeof code, text);
        for (int call = 0; call < CALLS; call++) {
            const unsigned char *callee = memory + (call ? rand_r(&seed) % (i + 1) : i) * SLOT;
            void (*function)(int);
            memcpy((void *)&function, (const void *)&callee, sizeof function);
            function(SPINS);
        }
    }
    return fclose(file) != 0;
}
