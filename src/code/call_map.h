/* Which function passes control to which, across the binaries of a recording. Each function is decoded on
 * first use. A map is for one thread. */
#pragma once

#include "arch/decoder.h"
#include "binary/binary.h"
#include "binary/frame_rules.h"
#include "code/linkage.h"

/* The creator of a map sets the first two members. */
typedef struct {
    Binary *binary;   /* NULL for a file that is to be ignored */
    const char *name; /* without its folder */
    Linkage *linkage;
    FrameRules *rules;
    GHashTable *functions; /* by their starts */
} CodeFile;

typedef struct Function Function;

typedef enum {
    EXIT_CALL,
    EXIT_TAIL_JUMP,
    EXIT_TO_OWN_PART, /* a jump that keeps the frame, as to name.cold */
} ExitKind;

typedef struct {
    ExitKind kind;
    bool is_indirect; /* it may lead to any function */
    uint64_t address; /* of the instruction's last byte */
    Function *target; /* NULL if it is indirect, or leads to a library that is not at hand */
} Exit;

typedef enum {
    FRAME_UNKNOWN,
    FRAME_NONE,     /* the frame pointer is still the caller's */
    FRAME_UNLINKED, /* the caller's is saved, and the register is free for anything */
    FRAME_LINKED,
} FrameUse;

struct Function {
    CodeFile *file;
    uint64_t start;
    const Symbol *symbol; /* without one its extent is not known, and it has no exits */
    bool is_resolver;     /* its exits are then jumps to each implementation */
    GArray *exits;        /* see `call_map_exits` */
    FrameUse frame;       /* while it calls; set along with `exits` */
    uint64_t visit;       /* for searches to mark it */
};

typedef struct {
    CodeFile *files;
    size_t file_count;
    const Decoder *decoder;
    void *decoder_state;
    uint64_t visit;
} CallMap;

/* Takes over `files`. Returns NULL if the decoder cannot be opened. */
CallMap *call_map_new(const Decoder *decoder, CodeFile *files, size_t count);
void call_map_free(CallMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallMap, call_map_free)

const Linkage *code_file_linkage(CodeFile *file);
FrameUse code_file_frame_at(CodeFile *file, uint64_t address);
Function *code_file_function_at(CodeFile *file, uint64_t address);

/* An array of Exit, in address order. */
const GArray *call_map_exits(CallMap *map, Function *function);

/* Finds the call whose last byte is at `address`, without decoding the function around it. */
bool call_map_call_ending_at(CallMap *map, CodeFile *file, uint64_t address, Exit *call);
