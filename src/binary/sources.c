#include "binary/sources.h"

#include "base/parallel.h"
#include "binary/binary_internal.h"
#include "binary/generated_code.h"
#include "binary/inlined_calls.h"
#include "binary/jit_dump.h"
#include "binary/line_table.h"
#include "binary/source_cache.h"
#include "binary/source_files.h"

/* The requests of one binary. */
typedef struct {
    Binary *binary;
    GArray *items;           /* of SortItem: an address and the index of its request */
    GArray *units;           /* of UnitTask */
    DebugSections *sections; /* NULL if nothing is to be read */
} Group;

typedef struct {
    Binary *binary;
    Dwarf_Off offset;
    const SortItem *items; /* by address */
    size_t count;
} UnitTask;

/* Units come in order of their binaries, so a worker needs one handle at a time. */
typedef struct {
    Binary *binary;
    Dwarf *dwarf;
} Worker;

typedef struct {
    SourceRequest *requests;
    const Progress *progress;
    GArray *groups;
    GArray
        *sections; /* of SortItem: the largest first, as a group's index * DEBUG_UNIT_SECTIONS + a section */
    GArray *units;
    Worker workers[MAX_JOBS];
} Lookup;

static uint64_t dwarf_address(const SourceRequest *request)
{
    return request->address - binary_debug_shift(request->binary);
}

static void group_by_binary(Lookup *lookup, size_t count)
{
    g_autoptr(GHashTable) items_of = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        SourceRequest *request = &lookup->requests[i];
        request->chain = (SourceChain){0};
        if (!request->binary)
            continue;
        GArray *items = g_hash_table_lookup(items_of, request->binary);
        if (!items) {
            items = g_array_new(false, false, sizeof(SortItem));
            const Group group = {request->binary, items, g_array_new(false, false, sizeof(UnitTask)), NULL};
            g_array_append_val(lookup->groups, group);
            g_hash_table_insert(items_of, request->binary, items);
        }
        g_array_append_vals(items, &(SortItem){dwarf_address(request), i}, 1);
    }
}

static void clear_group(void *pointer)
{
    Group *group = pointer;
    g_array_unref(group->items);
    g_array_unref(group->units);
}

static void answer_from_jit_dump(const Group *group, SourceRequest *requests)
{
    const JitDump *dump = binary_jit_dump(group->binary);
    TextPool *texts = debug_info_texts(binary_debug_info(group->binary));
    const SortItem *items = (void *)group->items->data;
    SourceFrame *frames = g_new0(SourceFrame, group->items->len);
    for (size_t i = 0; i < group->items->len; i++) {
        const char *file;
        if (jit_dump_line(dump, items[i].key, &file, &frames[i].line)) {
            frames[i].file = *file ? text_pool_add(texts, file) : NULL;
            requests[items[i].value].chain = (SourceChain){&frames[i], 1};
        }
    }
    source_cache_add(binary_source_cache(group->binary), items, group->items->len, requests, frames);
}

static void open_group(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    Lookup *lookup = context;
    Group *group = &g_array_index(lookup->groups, Group, index);
    const size_t left = source_cache_answer(binary_source_cache(group->binary), (void *)group->items->data,
                                            group->items->len, lookup->requests);
    g_array_set_size(group->items, (unsigned)left);
    if (left && binary_jit_dump(group->binary))
        answer_from_jit_dump(group, lookup->requests);
    else if (left)
        group->sections = debug_info_sections(binary_debug_info(group->binary));
}

static void list_sections(Lookup *lookup)
{
    for (size_t i = 0; i < lookup->groups->len; i++) {
        const DebugSections *sections = g_array_index(lookup->groups, Group, i).sections;
        for (DebugSection section = 0; sections && section < DEBUG_UNIT_SECTIONS; section++) {
            const SortItem item = {~(uint64_t)debug_section_stored_size(sections, section),
                                   i * DEBUG_UNIT_SECTIONS + section};
            g_array_append_val(lookup->sections, item);
        }
    }
    sort_by_key((void *)lookup->sections->data, lookup->sections->len);
}

static void read_section(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    Lookup *lookup = context;
    const uint64_t which = g_array_index(lookup->sections, SortItem, index).value;
    progress_update(lookup->progress, "Reading debug files", index, lookup->sections->len);
    debug_section(g_array_index(lookup->groups, Group, which / DEBUG_UNIT_SECTIONS).sections,
                  which % DEBUG_UNIT_SECTIONS);
}

/* Orders the group's items by unit and then by address, and makes a task of each unit's. */
static void split_by_unit(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    Lookup *lookup = context;
    Group *group = &g_array_index(lookup->groups, Group, index);
    if (!group->sections)
        return;
    DebugInfo *info = binary_debug_info(group->binary);
    SortItem *items = (void *)group->items->data;
    sort_by_key(items, group->items->len);
    size_t count = 0;
    for (size_t i = 0; i < group->items->len; i++) {
        Dwarf_Off unit;
        if (debug_info_unit_at(info, items[i].key, &unit))
            items[count++] = (SortItem){unit, items[i].value};
    }
    sort_by_key(items, count);
    for (size_t end = 0; end < count;) {
        UnitTask task = {group->binary, items[end].key, items + end, 0};
        for (; end < count && items[end].key == task.offset; end++, task.count++)
            items[end].key = dwarf_address(&lookup->requests[items[end].value]);
        g_array_append_val(group->units, task);
    }
}

static void write_chain(SourceFrame *frames, LineTable *table, LineRow row, const Scope *scopes,
                        uint32_t innermost)
{
    const Scope *scope = &scopes[innermost];
    *frames = (SourceFrame){scope->function, row.is_found ? line_table_file(table, row.file) : NULL, row.line,
                            scope->first_line};
    for (; scope->depth; scope = &scopes[scope->caller])
        *++frames = (SourceFrame){scopes[scope->caller].function, line_table_file(table, scope->file),
                                  scope->line, scopes[scope->caller].first_line};
}

static bool shares_chain(const LineRow *rows, const uint32_t *innermost, size_t i)
{
    return i && innermost[i] == innermost[i - 1] && rows[i].is_found == rows[i - 1].is_found &&
           rows[i].file == rows[i - 1].file && rows[i].line == rows[i - 1].line;
}

static void note_files(Binary *binary, DebugUnit *unit, const LineTable *table,
                       const GeneratedCode *generated)
{
    for (uint64_t file = 0; file < line_table_file_count(table); file++) {
        const uint8_t *md5;
        const char *path = line_table_used_file(table, file, &md5);
        if (path && generated && generated_code_is_origin(path))
            source_file_note(binary, path, md5, generated_code_sections(generated, unit, path));
        else if (path && md5)
            source_file_note(binary, path, md5, NULL);
        if (path && generated && !generated_code_is_origin(path) && !binary->search->keeps_generated_lines)
            source_file_note_generated(binary, path);
    }
}

static bool answer_from_unit(DebugUnit *unit, const UnitTask *task, SourceRequest *requests)
{
    g_autoptr(LineTable) table = line_table_open(unit);
    g_autofree LineRow *rows = g_new0(LineRow, task->count);
    g_autofree uint32_t *innermost = g_new0(uint32_t, task->count);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Scope));
    const bool has_lines = line_table_find(table, task->items, task->count, rows);
    const bool has_calls = inlined_calls_find(unit, task->items, task->count, found, innermost);
    if (!has_lines)
        memset(rows, 0, task->count * sizeof *rows);

    g_autoptr(GeneratedCode) generated = generated_code_open(unit, table);
    const bool folds = generated && !task->binary->search->keeps_generated_lines;
    const Scope *scopes = (void *)found->data;
    size_t total = 0;
    for (size_t i = 0; i < task->count; i++)
        total += shares_chain(rows, innermost, i) ? 0 : scopes[innermost[i]].depth + 1;
    SourceFrame *frames = g_new(SourceFrame, total), *next = frames;
    SourceChain chain = {0};
    for (size_t i = 0; i < task->count; i++) {
        if (!shares_chain(rows, innermost, i)) {
            const uint32_t depth = scopes[innermost[i]].depth;
            write_chain(next, table, rows[i], scopes, innermost[i]);
            chain = (SourceChain){next, depth || rows[i].is_found ? depth + 1 : 0};
            for (uint32_t level = 0; folds && level <= depth; level++)
                next[level].first_line = 0; /* it is a line of the generated file */
            if (folds)
                chain = generated_code_fold(generated, next, chain.count);
            next += depth + 1;
        }
        requests[task->items[i].value].chain = chain;
    }
    note_files(task->binary, unit, table, generated);
    source_cache_add(binary_source_cache(task->binary), task->items, task->count, requests, frames);
    return has_lines && has_calls;
}

static void read_unit(void *context, size_t index, unsigned worker)
{
    Lookup *lookup = context;
    const UnitTask *task = &g_array_index(lookup->units, UnitTask, index);
    DebugInfo *info = binary_debug_info(task->binary);
    Worker *own = &lookup->workers[worker];
    progress_update(lookup->progress, "Finding source lines", index, lookup->units->len);
    if (own->binary != task->binary) {
        debug_info_close(own->dwarf);
        *own = (Worker){task->binary, debug_info_open(info, DEBUG_UNIT_SECTIONS)};
    }
    g_auto(DebugUnit) unit = {0};
    if (!debug_unit_open(&unit, info, own->dwarf, task->offset, DEBUG_UNIT_SECTIONS) ||
        !answer_from_unit(&unit, task, lookup->requests))
        debug_info_complain_of_damage(info);
}

void sources_find(SourceRequest *requests, size_t count, unsigned jobs, const Progress *progress)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Group));
    g_autoptr(GArray) sections = g_array_new(false, false, sizeof(SortItem));
    g_autoptr(GArray) units = g_array_new(false, false, sizeof(UnitTask));
    g_array_set_clear_func(groups, clear_group);
    Lookup lookup = {requests, progress, groups, sections, .units = units};
    jobs = MIN(jobs, MAX_JOBS);

    group_by_binary(&lookup, count);
    parallel_for(jobs, groups->len, open_group, &lookup);
    list_sections(&lookup);
    parallel_for(jobs, sections->len, read_section, &lookup);
    parallel_for(jobs, groups->len, split_by_unit, &lookup);
    for (size_t i = 0; i < groups->len; i++) {
        const GArray *own = g_array_index(groups, Group, i).units;
        g_array_append_vals(units, own->data, own->len);
    }
    parallel_for(jobs, units->len, read_unit, &lookup);
    for (size_t i = 0; i < MAX_JOBS; i++)
        debug_info_close(lookup.workers[i].dwarf);
}

void sources_prepare(Binary *binary, unsigned jobs, const Progress *progress)
{
    /* No code has this address, so no unit is read. */
    sources_find(&(SourceRequest){.binary = binary, .address = UINT64_MAX}, 1, jobs, progress);
}

const char *sources_warning(Binary *binary)
{
    return debug_info_complaint(binary_debug_info(binary));
}
