/* What hotlens knows about a processor architecture: one descriptor, in one file, for each. */
#pragma once

typedef struct RegisterLayout RegisterLayout; /* arch/registers.h */
typedef struct Decoder Decoder;               /* arch/decoder.h */
typedef struct Lowering Lowering;             /* arch/operations.h */

typedef struct {
    const char *name;
    unsigned elf_machine;
    const RegisterLayout *registers;                /* NULL if stack dumps cannot be unwound */
    const Decoder *decoder;                         /* NULL if no library decodes it */
    const Lowering *lowering;                       /* NULL if data types cannot be followed */
    unsigned char system_call[4], system_call_size; /* the instruction's bytes */
    unsigned char short_system_call[2]; /* the same in Thumb; zeros where there is no second form */
} Arch;

/* Both return NULL for an architecture without a descriptor. `name` is as uname gives it. */
const Arch *arch_by_name(const char *name);
const Arch *arch_by_elf_machine(unsigned machine);
