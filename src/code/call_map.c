#include "code/call_map.h"

#include "base/path.h"

enum { LONGEST_CALL = 8 };

CallMap *call_map_new(const Decoder *decoder, CodeFile *files, size_t count)
{
    CallMap *map = g_new(CallMap, 1);
    *map = (CallMap){files, count, decoder, decoder->open(NULL), 0};
    if (!map->decoder_state)
        g_clear_pointer(&map, call_map_free);
    return map;
}

void call_map_free(CallMap *map)
{
    if (!map)
        return;
    for (CodeFile *file = map->files; file < map->files + map->file_count; file++) {
        linkage_free(file->linkage);
        frame_rules_free(file->rules);
        g_clear_pointer(&file->functions, g_hash_table_unref);
    }
    g_clear_pointer(&map->decoder_state, map->decoder->close);
    g_free(map->files);
    g_free(map);
}

const Linkage *code_file_linkage(CodeFile *file)
{
    if (!file->linkage)
        file->linkage = linkage_read(file->binary);
    return file->linkage;
}

FrameUse code_file_frame_at(CodeFile *file, uint64_t address)
{
    if (!file->rules)
        file->rules = frame_rules_open(file->binary);
    const FrameRule rule = frame_rules_at(file->rules, address);
    if (rule.kind == RULE_FROM_FRAME_POINTER || rule.kind == RULE_GENERAL) {
        /* The expression for PLT stubs saves nothing; that for a realigned stack saves the frame pointer. */
        const uint8_t frame_pointer = binary_arch(file->binary)->registers->slots[SLOT_FRAME_POINTER];
        return rule.kind == RULE_GENERAL && !rule.general->registers[frame_pointer].count ? FRAME_NONE
                                                                                          : FRAME_LINKED;
    }
    if (rule.kind != RULE_FROM_STACK_POINTER)
        return FRAME_UNKNOWN;
    if (rule.cfa_offset <= STACK_WORD) /* an epilogue's rule still names what it has popped */
        return FRAME_NONE;
    if (rule.slots[SLOT_FRAME_POINTER])
        return FRAME_UNLINKED;
    /* Go links every frame, and its rules do not mention that. */
    return code_file_linkage(file)->is_go ? FRAME_LINKED : FRAME_NONE;
}

static void free_function(void *pointer)
{
    Function *function = pointer;
    g_clear_pointer(&function->exits, g_array_unref);
    g_free(function);
}

Function *code_file_function_at(CodeFile *file, uint64_t address)
{
    const Symbol *symbol = binary_symbol_at(file->binary, address);
    const uint64_t start = symbol ? symbol->start : address;
    if (!file->functions)
        file->functions = g_hash_table_new_full(NULL, NULL, NULL, free_function);
    Function *function = g_hash_table_lookup(file->functions, GSIZE_TO_POINTER(start));
    if (!function) {
        function = g_new(Function, 1);
        *function = (Function){.file = file, .start = start, .symbol = symbol};
        g_hash_table_insert(file->functions, GSIZE_TO_POINTER(start), function);
    }
    return function;
}

static Function *function_defined(CodeFile *file, Definition definition)
{
    Function *function = code_file_function_at(file, definition.address);
    function->is_resolver |= definition.is_resolver;
    return function;
}

static Function *function_exported(CodeFile *file, const char *name)
{
    const Definition *definition = g_hash_table_lookup(code_file_linkage(file)->definitions, name);
    return definition ? function_defined(file, *definition) : NULL;
}

/* A library is asked for as libz.so.1, and mapped as libz.so.1.2.13. */
static bool is_library(const CodeFile *file, const char *needed)
{
    return file->binary && g_str_has_prefix(file->name, path_last_part(needed));
}

/* Returns NULL if the recording has two libraries of one name that could be meant. */
static Function *function_imported(CallMap *map, CodeFile *file, const char *name)
{
    Function *found = function_exported(file, name);
    const GPtrArray *needed = code_file_linkage(file)->needed;
    for (size_t i = 0; !found && i < needed->len; i++) {
        for (CodeFile *library = map->files; library < map->files + map->file_count; library++) {
            Function *function =
                is_library(library, needed->pdata[i]) ? function_exported(library, name) : NULL;
            if (function && found && found->file->binary != library->binary)
                return NULL;
            found = found ? found : function;
        }
    }
    return found;
}

static Exit exit_of(CallMap *map, CodeFile *file, const Decoded *decoded, uint64_t address)
{
    Exit exit = {.kind = decoded->kind == INSTRUCTION_CALL ? EXIT_CALL : EXIT_TAIL_JUMP,
                 .address = address + decoded->size - 1};
    const Slot *slot =
        decoded->target_kind == TARGET_DATA
            ? g_hash_table_lookup(code_file_linkage(file)->slots, GSIZE_TO_POINTER(decoded->target))
            : NULL;
    if (decoded->target_kind == TARGET_CODE)
        exit.target = code_file_function_at(file, decoded->target);
    else if (!slot)
        exit.is_indirect = true;
    else if (slot->name)
        exit.target = function_imported(map, file, slot->name);
    else
        exit.target = function_defined(file, (Definition){slot->resolver, true});
    return exit;
}

static void add_exit(CallMap *map, Function *function, const Decoded *decoded, uint64_t address)
{
    CodeFile *file = function->file;
    if (decoded->kind == INSTRUCTION_JUMP && decoded->target_kind == TARGET_CODE &&
        decoded->target - function->start < function->symbol->size)
        return;
    Exit exit = exit_of(map, file, decoded, address);
    if (exit.kind == EXIT_CALL) {
        if (function->frame != FRAME_LINKED && function->frame != FRAME_UNLINKED)
            function->frame = code_file_frame_at(file, address);
    } else if (code_file_frame_at(file, address) > FRAME_NONE) {
        if (!exit.target) /* a switch */
            return;
        exit.kind = EXIT_TO_OWN_PART;
    }
    g_array_append_val(function->exits, exit);
}

static void add_implementation(Function *resolver, uint64_t address)
{
    if (!binary_is_code(resolver->file->binary, address))
        return;
    const Exit exit = {EXIT_TAIL_JUMP, false, resolver->start,
                       code_file_function_at(resolver->file, address)};
    g_array_append_val(resolver->exits, exit);
}

const GArray *call_map_exits(CallMap *map, Function *function)
{
    if (function->exits)
        return function->exits;
    function->exits = g_array_new(FALSE, FALSE, sizeof(Exit));
    Bytes bytes;
    if (!function->symbol ||
        !binary_bytes(function->file->binary, function->start, function->symbol->size, &bytes, NULL))
        return function->exits;
    const bool is_stub = g_str_has_suffix(function->symbol->name, "@plt");
    for (size_t at = 0; at < bytes.size && !(is_stub && function->exits->len);) {
        const uint64_t address = function->start + at;
        Decoded decoded;
        if (!map->decoder->decode(map->decoder_state, (Bytes){bytes.data + at, bytes.size - at}, address,
                                  &decoded, NULL))
            decoded = (Decoded){.kind = INSTRUCTION_BYTES, .size = map->decoder->unit};
        if (decoded.kind == INSTRUCTION_CALL || decoded.kind == INSTRUCTION_JUMP)
            add_exit(map, function, &decoded, address);
        else if (function->is_resolver && decoded.target_kind == TARGET_DATA)
            add_implementation(function, decoded.target);
        at += decoded.size;
    }
    return function->exits;
}

/* The last bytes of one call can look like a shorter one. A call to the start of code is no accident. */
bool call_map_call_ending_at(CallMap *map, CodeFile *file, uint64_t address, Exit *call)
{
    bool found = false;
    for (size_t size = LONGEST_CALL; size > 0; size--) {
        const uint64_t start = address + 1 - size;
        Bytes bytes;
        Decoded decoded;
        if (!binary_bytes(file->binary, start, size, &bytes, NULL) ||
            !map->decoder->decode(map->decoder_state, bytes, start, &decoded, NULL) ||
            decoded.kind != INSTRUCTION_CALL || decoded.size != size ||
            (decoded.target_kind == TARGET_CODE && !binary_is_code(file->binary, decoded.target)))
            continue;
        *call = exit_of(map, file, &decoded, start);
        if (!call->is_indirect)
            return true;
        found = true;
    }
    return found;
}
