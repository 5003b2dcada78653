/* Single-steps itself with the trap flag, and prints its maps, then a stack dump for every instruction. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <alloca.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#ifndef CHAINED
#define CHAINED 0 /* whether to run only code that frame pointers can follow */
#endif

#define SEPARATE __attribute__((noinline))

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a signal handler reaches nothing else
static char **stack_end;
static volatile long sink;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

static void put(const void *bytes, size_t size)
{
    if (write(STDOUT_FILENO, bytes, size) != (ssize_t)size)
        _exit(1);
}

static void on_step(int signal, siginfo_t *information, void *context)
{
    (void)signal, (void)information;
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint64_t size = (uintptr_t)stack_end - registers[REG_RSP];
    put(registers, (REG_RIP + 1) * sizeof *registers);
    put(&size, sizeof size);
    put((char *)stack_end - size, size);
}

/* Written in assembly so that its own instructions are described too. */
void toggle_stepping(void);
void framed_by_rbx(void (*callee)(void));
__asm__(".pushsection .text\n"
        ".type toggle_stepping, @function\n"
        "toggle_stepping: .cfi_startproc\n"
        "pushf; .cfi_adjust_cfa_offset 8\n"
        "xorl $0x100, (%rsp)\n"
        "popf; .cfi_adjust_cfa_offset -8\n"
        "ret; .cfi_endproc\n"
        ".size toggle_stepping, . - toggle_stepping\n"
        ".type framed_by_rbx, @function\n"
        "framed_by_rbx: .cfi_startproc\n"
        "push %rbx; .cfi_adjust_cfa_offset 8; .cfi_offset %rbx, -16\n"
        "mov %rsp, %rbx; .cfi_def_cfa_register %rbx\n"
        "and $-256, %rsp\n"
        "call *%rdi\n"
        "mov %rbx, %rsp; .cfi_def_cfa_register %rsp\n"
        "pop %rbx; .cfi_adjust_cfa_offset -8\n"
        "ret; .cfi_endproc\n"
        ".size framed_by_rbx, . - framed_by_rbx\n"
        ".popsection");

SEPARATE static int compare(const void *left, const void *right)
{
    return *(const char *)left - *(const char *)right;
}

SEPARATE static void realigned(size_t size)
{
    _Alignas(128) char fixed[] = "cab";
    char *variable = memcpy(alloca(size), fixed, size);
    qsort(fixed, size, 1, compare);
    qsort(variable, size, 1, compare);
}

SEPARATE static void leaf(void)
{
    sink += 0;
}

SEPARATE static void jumps_to_leaf(void)
{
    leaf();
}

SEPARATE static void copies(void)
{
    char copy[4];
    jumps_to_leaf();
    memmove(copy, "cab", 3 + (size_t)sink);
    sink = copy[0] - 'c';
}

/* The depth is volatile so that the recursion stays one. */
SEPARATE static void recurse(volatile int depth) /* NOLINT(misc-no-recursion) */
{
    const long kept = sink;
    if (depth > 0)
        recurse(depth - 1);
    else if (CHAINED)
        copies();
    else
        realigned(3 + (size_t)sink);
    sink = kept;
}

SEPARATE static void work(void)
{
    recurse(2);
    sink++;
}

/* The signal arrives at its first byte, where one byte earlier is another function. */
__attribute__((naked)) SEPARATE static void faults_at_once(void)
{
    __asm__("ud2");
}

static void on_fault(int signal)
{
    toggle_stepping();
    framed_by_rbx(work);
    toggle_stepping();
    _exit(signal != SIGILL);
}

int main(int count, char **arguments)
{
    static char trap_stack[1 << 16], maps[1 << 16];
    stack_end = arguments;
    FILE *file = fopen("/proc/self/maps", "r");
    if (!file)
        return 1;
    put(maps, fread(maps, 1, sizeof maps - 1, file) + 1);
    sigaltstack(&(stack_t){.ss_sp = trap_stack, .ss_size = sizeof trap_stack}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
    sigaction(SIGILL, &(struct sigaction){.sa_handler = on_fault}, NULL);
    if (count > 1)
        faults_at_once();
    toggle_stepping();
    if (CHAINED)
        work();
    else
        framed_by_rbx(work);
    toggle_stepping();
    return fclose(file);
}
