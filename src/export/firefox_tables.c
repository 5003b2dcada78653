#include "export/firefox_tables.h"

#include "query/moments.h"

#include <gelf.h>

static uint64_t name_id(FirefoxTables *tables, const char *name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    demangle_append(text, name, tables->options->names);
    return text_table_add(&tables->strings, text->str);
}

/* The format's addresses count from a binary's first segment. */
static uint64_t base_address(Binary *binary)
{
    Elf *elf = binary ? binary_open_elf(binary, ELF_CODE) : NULL;
    uint64_t base = NONE;
    GElf_Phdr segment;
    for (int i = 0; elf && base == NONE && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            base = segment.p_vaddr;
    elf_end(elf);
    return base;
}

static uint64_t library_id(FirefoxTables *tables, const SharedObject *object)
{
    const uint32_t known = tables->libraries.count,
                   id = intern(&tables->libraries, &(uint64_t){(uintptr_t)object}, LIBRARY_KEY);
    if (id == known) {
        uint64_t *library = interner_record(&tables->libraries, id);
        library[LIBRARY_NAME] = text_table_add(&tables->strings, object->name);
        library[LIBRARY_BASE] = base_address(object->binary);
    }
    return id;
}

/* The reader keeps an address in 31 bits. */
static uint64_t relative_address(const FirefoxTables *tables, uint64_t library, uint64_t address)
{
    const uint64_t base = ((uint64_t *)interner_record(&tables->libraries, library))[LIBRARY_BASE];
    return base != NONE && address - base <= INT32_MAX ? address - base : NONE;
}

static uint64_t symbol_id(FirefoxTables *tables, uint64_t library, const Symbol *symbol)
{
    const uint64_t start = symbol ? relative_address(tables, library, symbol->start) : NONE;
    if (start == NONE)
        return NONE;
    const uint64_t key[] = {library, start, name_id(tables, symbol->name), symbol->size};
    return intern(&tables->symbols, key, SYMBOL_KEY);
}

/* Namesakes stay apart: real functions by their address, and inlined ones by their file. */
static uint64_t function_id(FirefoxTables *tables, const Frame *frame, uint64_t library, uint64_t source)
{
    const Location *location = frame->location;
    uint64_t key[FUNCTION_KEY] = {[FUNCTION_LIBRARY] = library};
    if (frame->inlined) {
        key[FUNCTION_NAME] = name_id(tables, frame->inlined);
        key[FUNCTION_PLACE] = ~source;
    } else if (location->symbol) {
        key[FUNCTION_NAME] = name_id(tables, location->symbol->name);
        key[FUNCTION_PLACE] = location->object->is_jit ? 0 : location->symbol->start;
    } else {
        const char *object = location->object->name;
        g_autofree char *name = g_strdup_printf(object[0] == '[' ? "%s" : "[%s]", object);
        key[FUNCTION_NAME] = text_table_add(&tables->strings, name);
    }
    const uint32_t known = tables->functions.count, id = intern(&tables->functions, key, FUNCTION_KEY);
    uint64_t *function = interner_record(&tables->functions, id);
    if (id == known || function[FUNCTION_SOURCE] == NONE)
        function[FUNCTION_SOURCE] = source;
    return id;
}

static uint64_t category_of(const SharedObject *object)
{
    if (object->is_jit)
        return CATEGORY_JIT;
    if (object->mode == MODE_KERNEL || object->mode == MODE_GUEST_KERNEL)
        return CATEGORY_KERNEL;
    return object->mode == MODE_USER || object->mode == MODE_GUEST_USER ? CATEGORY_USER : CATEGORY_OTHER;
}

static uint32_t frame_id(FirefoxTables *tables, const Frame *frame, uint32_t depth)
{
    const Location *location = frame->location;
    const uint64_t library = location->object->is_mapped ? library_id(tables, location->object) : NONE,
                   source = frame->file
                                ? intern(&tables->sources,
                                         &(uint64_t){text_table_add(&tables->strings, frame->file)}, 1)
                                : NONE,
                   function = function_id(tables, frame, library, source);
    const bool is_placed =
        library != NONE && location->is_in_binary && !(location->flags & LOCATION_UNPLACED);
    /* A function has one file, so a line of another would be shown in the wrong one. */
    const bool has_line =
        frame->line && ((uint64_t *)interner_record(&tables->functions, function))[FUNCTION_SOURCE] == source;
    const uint64_t key[FRAME_KEY] = {
        [FRAME_FUNCTION] = function,
        [FRAME_LIBRARY] = library,
        [FRAME_ADDRESS] = is_placed ? relative_address(tables, library, location->address) : NONE,
        [FRAME_SYMBOL] = is_placed ? symbol_id(tables, library, location->symbol) : NONE,
        [FRAME_DEPTH] = MIN(depth, UINT8_MAX),
        [FRAME_LINE] = has_line ? frame->line : NONE,
        [FRAME_CATEGORY] = category_of(location->object),
    };
    return intern(&tables->frames, key, FRAME_KEY);
}

static uint32_t stack_id(FirefoxTables *tables, uint32_t node)
{
    const StackNode *nodes = tables->selection->profile.nodes;
    const FrameSet *set = tables->selection->frames;
    g_array_set_size(tables->pending, 0);
    for (; node != NO_STACK && !tables->stack_ids[node]; node = nodes[node].caller)
        g_array_append_val(tables->pending, node);
    uint64_t stack = node == NO_STACK ? NONE : tables->stack_ids[node] - 1;
    for (uint32_t i = tables->pending->len; i-- > 0;) {
        node = g_array_index(tables->pending, uint32_t, i);
        const FrameRange range = frames_in_stack(set, nodes[node].location);
        for (uint32_t depth = 0; depth < range.count; depth++) {
            const Frame *frame = &set->frames[range.first + depth];
            uint32_t *id = &tables->frame_ids[range.first + depth];
            if (!*id)
                *id = frame_id(tables, frame, frame->inlined ? MAX(depth, 1) : 0) + 1;
            stack = intern(&tables->stacks, (uint64_t[]){*id - 1, stack}, STACK_KEY);
        }
        tables->stack_ids[node] = stack + 1;
    }
    return stack;
}

static void gather_samples(FirefoxTables *tables)
{
    static const Column identity[THREAD_KEY] = {COLUMN_FILE, COLUMN_HOST, COLUMN_PID, COLUMN_TID};
    const Profile *profile = &tables->selection->profile;
    const Moments moments = moments_of(&(Answer){.selection = (Selection *)tables->selection});
    for (size_t i = 0; i < moments.count; i++) {
        const uint32_t index = moments_row(&moments, i);
        const ProfileRow *row = index == NO_ROW ? NULL : &profile->rows[index];
        if (!row || profile_column(profile, row->context, COLUMN_EVENT) != tables->options->event)
            continue;
        uint64_t key[THREAD_KEY];
        for (size_t word = 0; word < THREAD_KEY; word++)
            key[word] = profile_column(profile, row->context, identity[word]);
        FirefoxThread *thread = intern_record(&tables->threads, key, THREAD_KEY);
        if (!thread->samples) {
            thread->samples = g_array_new(FALSE, FALSE, sizeof(FirefoxSample));
            thread->origin = intern(&tables->origins, key, THREAD_PID);
        }
        const FirefoxSample sample = {moments_at(&moments, i), stack_id(tables, row->stack), row->context};
        g_array_append_val(thread->samples, sample);
    }
}

FirefoxTables firefox_tables_new(const Selection *selection, const ExportOptions *options)
{
    FirefoxTables tables = {
        .selection = selection,
        .options = options,
        .strings = text_table_new(),
        .libraries = interner_new(LIBRARY_KEY, (LIBRARY_WORDS - LIBRARY_KEY) * sizeof(uint64_t)),
        .symbols = interner_new(SYMBOL_KEY, 0),
        .sources = interner_new(1, 0),
        .functions = interner_new(FUNCTION_KEY, sizeof(uint64_t)),
        .frames = interner_new(FRAME_KEY, 0),
        .stacks = interner_new(STACK_KEY, 0),
        .origins = interner_new(THREAD_PID, 0),
        .threads = interner_new(THREAD_KEY, sizeof(FirefoxThread) - offsetof(FirefoxThread, samples)),
        .frame_ids = g_new0(uint32_t, selection->frames->count),
        .stack_ids = g_new0(uint32_t, selection->profile.node_count),
        .pending = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    gather_samples(&tables);
    return tables;
}

void firefox_tables_clear(FirefoxTables *tables)
{
    for (uint32_t id = 0; id < tables->threads.count; id++)
        g_array_unref(((FirefoxThread *)interner_record(&tables->threads, id))->samples);
    Interner *all[] = {&tables->libraries, &tables->symbols, &tables->sources, &tables->functions,
                       &tables->frames,    &tables->stacks,  &tables->origins, &tables->threads};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        interner_clear(all[i]);
    text_table_clear(&tables->strings);
    g_array_unref(tables->pending);
    g_free(tables->frame_ids);
    g_free(tables->stack_ids);
}
