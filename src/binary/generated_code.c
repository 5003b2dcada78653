#include "binary/generated_code.h"

#include "base/path.h"
#include "base/sort.h"
#include "binary/source_files.h"

#include <dwarf.h>

/* Distances in the generated C. A statement starts with a store of its number. Then come a #line, the tag and
 * another #line; and a blank line and a comment before the next statement. */
enum { STORE_TO_TAG_END = 3, STORE_TO_NEXT_STORE = 6, COMMENT_LINES = 2, GAP_BEFORE_EXIT = 5 };

typedef struct {
    const char *file;
    uint32_t line;
    uint32_t before, after; /* the generated lines of the rows on either side; 0 if there is none */
} Tag;

#define NO_TAG UINT64_MAX

struct GeneratedCode {
    LineTable *table;
    const char *path; /* of the C, interned */
    char *helpers_path;
    GArray *tags;
    GArray *lines;  /* of SortItem: the generated lines that have code */
    GArray *starts; /* of SortItem: a generated line, and the tag that holds from there on, or NO_TAG */
    uint32_t last_line;
    bool is_after_tag;
};

bool generated_code_is_origin(const char *path)
{
    return !g_str_has_suffix(path, ".c") && !g_str_has_suffix(path, ".h") && !g_str_has_suffix(path, ">");
}

/* The variables of the programs in NAME.c are in NAME.c.l.h, or in NAME.c.l1.h and so on. */
static bool is_storage_of(const char *name, const char *unit_name)
{
    if (!g_str_has_prefix(name, unit_name))
        return false;
    const char *rest = name + strlen(unit_name);
    return g_str_has_prefix(rest, ".l") && g_str_equal(rest + 2 + strspn(rest + 2, G_CSET_DIGITS), ".h");
}

/* The path of the unit's own file, if GnuCOBOL wrote that. */
static const char *generated_path(DebugUnit *unit, LineTable *table)
{
    const char *unit_path = entry_string(&unit->root, DW_AT_name);
    if (!unit_path || !g_str_has_suffix(unit_path, ".c"))
        return NULL;
    const char *unit_name = path_last_part(unit_path);
    uint64_t own = UINT64_MAX;
    bool has_storage = false;
    for (uint64_t file = 0; file < line_table_file_count(table); file++) {
        const char *name = path_last_part(line_table_file_name(table, file));
        has_storage |= is_storage_of(name, unit_name);
        own = g_str_equal(name, unit_name) ? file : own;
    }
    return has_storage ? line_table_file(table, own) : NULL;
}

static void add_item(GArray *items, uint64_t key, uint64_t value)
{
    g_array_append_vals(items, &(SortItem){key, value}, 1);
}

static void take_row(void *context, LineRow row)
{
    GeneratedCode *code = context;
    const char *file = line_table_file(code->table, row.file);
    if (!file || !row.line)
        return;
    if (file == code->path) {
        if (code->is_after_tag)
            g_array_index(code->tags, Tag, code->tags->len - 1).after = row.line;
        code->is_after_tag = false;
        code->last_line = row.line;
        add_item(code->lines, row.line, 0);
    } else if (generated_code_is_origin(file)) {
        /* Of an entry, its section and its paragraph, the last has the code. */
        g_array_set_size(code->tags, code->tags->len - code->is_after_tag);
        g_array_append_vals(code->tags, &(Tag){file, row.line, code->last_line, 0}, 1);
        code->is_after_tag = true;
    }
}

/* The first key from `key` on, or UINT64_MAX. */
static uint64_t next_key(const GArray *items, uint64_t key)
{
    const size_t index = first_key_from((void *)items->data, items->len, key);
    return index < items->len ? g_array_index(items, SortItem, index).key : UINT64_MAX;
}

static bool could_be_store(const GeneratedCode *code, uint64_t line)
{
    return line > COMMENT_LINES && next_key(code->lines, line - COMMENT_LINES) == line &&
           next_key(code->lines, line + 1) > line + STORE_TO_TAG_END;
}

/* The generated line at which a tag's code starts, or 0 if it has none. The row before a statement's tag is
 * its store, but that before a paragraph's is whatever came last in the machine code. */
static uint32_t start_of(const GeneratedCode *code, guint index)
{
    const Tag *tag = &g_array_index(code->tags, Tag, index);
    const bool is_empty = index + 1 < code->tags->len && tag[1].before == tag->after;
    const uint32_t reach = is_empty ? STORE_TO_NEXT_STORE : STORE_TO_NEXT_STORE - 1;
    if (tag->before < tag->after && tag->after - tag->before <= reach)
        return tag->before;
    if (is_empty)
        return 0;
    const bool follows_one_line = index && tag[-1].after == tag->before;
    return !follows_one_line && could_be_store(code, tag->before) ? tag->before : tag->after;
}

static void place_tags(GeneratedCode *code)
{
    for (guint i = 0; i < code->tags->len; i++) {
        const uint32_t start = start_of(code, i);
        if (start)
            add_item(code->starts, start, i);
    }
    sort_by_key((void *)code->starts->data, code->starts->len);
}

static GArray *function_lines(const GeneratedCode *code, DebugUnit *unit)
{
    GArray *lines = g_array_new(false, false, sizeof(SortItem));
    Dwarf_Die entry;
    for (int status = dwarf_child(&unit->root, &entry); status == 0; status = dwarf_siblingof(&entry, &entry))
        if (dwarf_tag(&entry) == DW_TAG_subprogram &&
            line_table_file(code->table, entry_number(&entry, DW_AT_decl_file, UINT64_MAX)) == code->path)
            add_item(lines, entry_number(&entry, DW_AT_decl_line, 0), 0);
    sort_by_key((void *)lines->data, lines->len);
    return lines;
}

/* A program's last statement ends at the comments that head the exit code. */
static void end_programs(GeneratedCode *code, DebugUnit *unit)
{
    g_autoptr(GArray) functions = function_lines(code, unit);
    const guint count = code->starts->len;
    for (guint i = 0; i < count; i++) {
        const SortItem *start = &g_array_index(code->starts, SortItem, i);
        const uint64_t limit = next_key(functions, start->key + 1);
        if (i + 1 < count && start[1].key < limit)
            continue;
        uint64_t last = MAX(start->key, g_array_index(code->tags, Tag, start->value).after);
        for (uint64_t next; (next = next_key(code->lines, last + 1)) < last + GAP_BEFORE_EXIT;)
            last = next;
        add_item(code->starts, MIN(last + 1, limit), NO_TAG);
    }
    sort_by_key((void *)code->starts->data, code->starts->len);
}

GeneratedCode *generated_code_open(DebugUnit *unit, LineTable *table)
{
    const char *path = generated_path(unit, table);
    if (!path)
        return NULL;
    GeneratedCode *code = g_new(GeneratedCode, 1);
    *code = (GeneratedCode){table,
                            path,
                            g_strconcat(path, ".h", NULL),
                            .tags = g_array_new(false, false, sizeof(Tag)),
                            .lines = g_array_new(false, false, sizeof(SortItem)),
                            .starts = g_array_new(false, false, sizeof(SortItem))};
    line_table_visit_statements(table, take_row, code);
    sort_by_key((void *)code->lines->data, code->lines->len);
    place_tags(code);
    end_programs(code, unit);
    return code;
}

void generated_code_free(GeneratedCode *code)
{
    g_free(code->helpers_path);
    g_array_unref(code->tags);
    g_array_unref(code->lines);
    g_array_unref(code->starts);
    g_free(code);
}

static bool fold_frame(const GeneratedCode *code, SourceFrame *frame)
{
    if (frame->file != code->path)
        return false;
    const SortItem *starts = (void *)code->starts->data;
    const size_t end = first_key_from(starts, code->starts->len, frame->line + 1ULL);
    if (!end || starts[end - 1].value == NO_TAG)
        return false;
    const Tag *tag = &g_array_index(code->tags, Tag, starts[end - 1].value);
    frame->file = tag->file;
    frame->line = tag->line;
    return true;
}

SourceChain generated_code_fold(const GeneratedCode *code, SourceFrame *frames, uint32_t count)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < count; i++)
        if (fold_frame(code, &frames[i]) && i && g_strcmp0(frames[i - 1].file, code->helpers_path) == 0)
            first = i;
    return (SourceChain){frames + first, count - first};
}

#define SECTION_LABEL "SECTION_"
#define IMPLICIT_SECTION "MAIN_20SECTION"

static void add_section_labels(const GeneratedCode *code, Dwarf_Die *function, const char *path,
                               GArray *labels)
{
    Dwarf_Die entry;
    for (int status = dwarf_child(function, &entry); status == 0; status = dwarf_siblingof(&entry, &entry)) {
        const char *name = dwarf_tag(&entry) == DW_TAG_label ? entry_string(&entry, DW_AT_name) : NULL;
        if (!name || !g_str_has_prefix(name, SECTION_LABEL) ||
            line_table_file(code->table, entry_number(&entry, DW_AT_decl_file, UINT64_MAX)) != path)
            continue;
        const SourceRegion label = {"section", name + strlen(SECTION_LABEL),
                                    (uint32_t)entry_number(&entry, DW_AT_decl_line, 0), 0};
        g_array_append_val(labels, label);
    }
}

static int compare_first_lines(const void *left, const void *right)
{
    const SourceRegion *a = left, *b = right;
    return compare_numbers(a->first_line, b->first_line);
}

GArray *generated_code_sections(const GeneratedCode *code, DebugUnit *unit, const char *path)
{
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(SourceRegion));
    Dwarf_Die entry;
    for (int status = dwarf_child(&unit->root, &entry); status == 0; status = dwarf_siblingof(&entry, &entry))
        if (dwarf_tag(&entry) == DW_TAG_subprogram)
            add_section_labels(code, &entry, path, labels);
    g_array_sort(labels, compare_first_lines);

    GArray *sections = g_array_new(false, false, sizeof(SourceRegion));
    for (guint i = 0; i < labels->len; i++) {
        SourceRegion *label = &g_array_index(labels, SourceRegion, i);
        if (g_str_equal(label->name, IMPLICIT_SECTION))
            continue;
        g_autoptr(GString) name = g_string_new(label->name);
        g_string_replace(name, "__", "-", 0);
        label->name = text_pool_add(unit->texts, name->str);
        label->last_line = i + 1 < labels->len ? label[1].first_line - 1 : INT32_MAX;
        g_array_append_val(sections, *label);
    }
    return sections;
}

/* Program A-B has the functions A__B_ and A__B_module_init; a nested one has A__B_0_ and so on. */
const Symbol *generated_code_body(Binary *binary, const char *program)
{
    g_autoptr(GString) stem = g_string_new(program);
    g_string_replace(stem, "-", "__", 0);
    g_string_append_c(stem, '_');
    size_t count;
    const Symbol *symbols = binary_symbols(binary, &count), *body = NULL;
    for (const Symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        if (*symbol->name != *stem->str || strncmp(symbol->name, stem->str, stem->len) != 0)
            continue;
        /* The optimizer may have split off a part, such as NAME_.part.0, which then has the statements. */
        const char *rest = symbol->name + stem->len;
        const size_t digits = strspn(rest, G_CSET_DIGITS);
        rest += digits && rest[digits] == '_' ? digits + 1 : 0;
        if ((!*rest || (*rest == '.' && !strstr(rest, ".cold"))) && (!body || symbol->size > body->size))
            body = symbol;
    }
    for (size_t i = 0; body && i < count; i++)
        if (g_str_has_prefix(symbols[i].name, "cob_module_global_enter"))
            return body;
    return NULL;
}
