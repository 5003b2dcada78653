/* Something that code runs in: a mapped file, the kernel, a module, a process's JIT code, or nothing known.
 */
#pragma once

#include "binary/store.h"

#define KERNEL_NAME "[kernel.kallsyms]"

typedef enum {
    MODE_UNKNOWN,
    MODE_KERNEL,
    MODE_USER,
    MODE_HYPERVISOR,
    MODE_GUEST_KERNEL,
    MODE_GUEST_USER
} CpuMode;
enum { CPU_MODES = MODE_GUEST_USER + 1 };

typedef struct {
    uint32_t id;      /* dense, within one machine */
    const char *name; /* as in a report; equal names are one pointer */
    const char *path; /* as recorded */
    CpuMode mode;
    uint64_t code_size;    /* of its largest executable mapping; 0 without one */
    uint64_t kernel_start; /* where a module or generated kernel code was last loaded; else 0 */
    bool is_mapped;        /* false for [unknown] */
    bool is_data;          /* a program mapped it, but never as code */
    bool is_jit;           /* then a function may lie in several pieces, which have one name pointer */
    Binary *binary;        /* NULL where there can be none */
    const char *warning;   /* to be given if an address in it stays without a name; may be NULL */
} SharedObject;
