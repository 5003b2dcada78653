#include "annotate/field_uses.h"

#include "annotate/choice.h"
#include "base/error.h"
#include "base/interner.h"
#include "base/sort.h"
#include "base/suggest.h"
#include "binary/sources.h"
#include "code/disassembly.h"
#include "query/field_names.h"

static void field_use_clear(void *element)
{
    FieldUse *use = element;
    g_free(use->function);
    g_free(use->text);
    g_free(use->costs);
}

static GArray *new_uses(void)
{
    GArray *uses = g_array_new(FALSE, TRUE, sizeof(FieldUse));
    g_array_set_clear_func(uses, field_use_clear);
    return uses;
}

/* `index` may be that of a new one. */
static FieldUse *use_at(GArray *uses, uint32_t index, const Profile *profile, const Location *code)
{
    if (index == uses->len)
        g_array_append_vals(uses, (&(FieldUse){code, .costs = g_new0(Cost, profile->event_count)}), 1);
    return &g_array_index(uses, FieldUse, index);
}

static int compare_uses(const void *left, const void *right)
{
    const FieldUse *a = left, *b = right;
    const int by_heat = compare_heat(a->heat, b->heat);
    return by_heat ? by_heat : compare_numbers(a->code->address, b->code->address);
}

static void sort_uses(GArray *uses, const Profile *profile)
{
    for (size_t i = 0; i < uses->len; i++)
        g_array_index(uses, FieldUse, i).heat = heat_of(profile, g_array_index(uses, FieldUse, i).costs);
    g_array_sort(uses, compare_uses);
}

/* `functions` keeps each Symbol's Disassembly. */
static char *text_of(const Location *code, NameStyle names, GHashTable *functions)
{
    if (code->symbol && code->is_in_binary && !g_hash_table_contains(functions, code->symbol))
        g_hash_table_insert(
            functions, (void *)code->symbol,
            disassemble(code->object->binary, code->symbol, &(DisassemblyOptions){.names = names}, NULL));
    const Disassembly *function = g_hash_table_lookup(functions, code->symbol);
    const Instruction *instruction = function ? disassembly_find(function, code->address) : NULL;
    return g_strdup(instruction ? instruction->text : "");
}

static void describe(GArray *uses, NameStyle names, unsigned jobs)
{
    g_autofree SourceRequest *requests = g_new(SourceRequest, uses->len);
    for (size_t i = 0; i < uses->len; i++) {
        const Location *code = g_array_index(uses, FieldUse, i).code;
        requests[i] =
            (SourceRequest){code->is_in_binary ? code->object->binary : NULL, .address = code->address};
    }
    sources_find(requests, uses->len, jobs, &(Progress){0});
    g_autoptr(GHashTable) functions =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)disassembly_free);
    for (size_t i = 0; i < uses->len; i++) {
        FieldUse *use = &g_array_index(uses, FieldUse, i);
        const SourceFrame frame = requests[i].chain.count ? requests[i].chain.frames[0] : (SourceFrame){0};
        use->file = frame.file;
        use->line = frame.line;
        use->text = text_of(use->code, names, functions);
        GString *name = g_string_new(NULL);
        demangle_append(name, use->code->symbol ? use->code->symbol->name : "unknown", names);
        use->function = g_string_free(name, FALSE);
    }
}

static void add_lines(FieldUses *uses, const Profile *profile)
{
    g_auto(Interner) lines = interner_new(2, 0);
    for (size_t i = 0; i < uses->instructions->len; i++) {
        const FieldUse *use = &g_array_index(uses->instructions, FieldUse, i);
        if (!use->file)
            continue;
        FieldUse *line = use_at(uses->lines, intern(&lines, (uint64_t[]){(uintptr_t)use->file, use->line}, 2),
                                profile, use->code);
        line->file = use->file;
        line->line = use->line;
        line->function = line->function ? line->function : g_strdup(use->function);
        memory_figures_add(&line->memory, &use->memory);
        for (uint32_t event = 0; event < profile->event_count; event++)
            cost_add(&line->costs[event], use->costs[event]);
    }
}

FieldUses field_uses_find(const TypeListing *listing, const FieldRow *row, NameStyle names, unsigned jobs)
{
    const Profile *profile = listing->types->profile;
    FieldUses uses = {new_uses(), new_uses()};
    g_auto(Interner) places = interner_new(1, 0);
    for (uint32_t i = 0; i < row->hit_count; i++) {
        const TypeHit *hit = row->hits[i].hit;
        FieldUse *use = use_at(uses.instructions, intern(&places, &hit->code->offset, 1), profile, hit->code);
        cost_add(&use->costs[hit->event], hit->cost);
        memory_figures_add(&use->memory, &hit->memory);
    }
    describe(uses.instructions, names, jobs);
    sort_uses(uses.instructions, profile);
    add_lines(&uses, profile);
    sort_uses(uses.lines, profile);
    return uses;
}

void field_uses_clear(FieldUses *uses)
{
    g_array_unref(uses->instructions);
    g_array_unref(uses->lines);
}

/* Every other path is offered to `near`, which may be NULL. */
static GHashTable *find_fields(const TypeListing *listing, const char *name, Suggestions *near)
{
    GHashTable *found = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree char *suffix = g_strconcat(".", name, NULL);
    g_autoptr(GString) path = g_string_new(NULL);
    size_t lengths[MAX_TYPE_DEPTH + 2] = {0};
    for (size_t i = 0; i < listing->rows->len; i++) {
        const FieldRow *row = type_listing_row(listing, i);
        if (!row->member)
            continue;
        g_string_truncate(path, lengths[row->depth - 1]);
        if (row->member->name) {
            g_string_append(g_string_append_c(path, '.'), row->member->name);
            if (g_str_has_suffix(path->str, suffix))
                g_hash_table_insert(found, (void *)row, g_strdup(path->str + 1));
            else if (near)
                suggestions_offer(near, strchr(name, '.') ? path->str + 1 : row->member->name);
        }
        lengths[row->depth] = path->len;
    }
    return found;
}

GHashTable *fields_named(const TypeListing *listing, const char *name)
{
    return find_fields(listing, name, NULL);
}

bool fields_check_name(const TypeProfile *types, const char *name, GError **error)
{
    g_auto(Suggestions) near = {.wanted = name};
    for (size_t i = 0; i < types->types->len; i++) {
        g_autoptr(TypeListing) listing =
            type_listing_new(types, &g_array_index(types->types, SampledType, i), (void *)types->events->data,
                             types->events->len, false);
        g_autoptr(GHashTable) found = find_fields(listing, name, &near);
        if (g_hash_table_size(found))
            return true;
    }
    g_autofree char *hint = suggestions_text(&near, "");
    return fail(error, "no sample touched a field named '%s'%s", name,
                *hint ? hint : "; leave out --field to list the fields");
}

static void shared_line_clear(void *element)
{
    g_ptr_array_unref(((SharedLine *)element)->fields);
}

static int compare_shared_lines(const void *left, const void *right)
{
    const SharedLine *a = left, *b = right;
    int order = compare_numbers(b->stores, a->stores);
    order = order ? order : compare_numbers(a->line.pid, b->line.pid);
    return order ? order : compare_numbers(a->line.address, b->line.address);
}

GArray *shared_lines_find(const TypeListing *listing)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(SharedLine));
    g_array_set_clear_func(lines, shared_line_clear);
    g_auto(Interner) known = interner_new(2, 0);
    g_autoptr(GString) path = g_string_new(NULL);
    const FieldRow *whole = type_listing_row(listing, 0);
    for (uint32_t i = 0; i < whole->hit_count; i++) {
        const TypeHit *hit = whole->hits[i].hit;
        if (!hit->memory.shared)
            continue;
        const uint32_t index =
            intern(&known, (uint64_t[]){hit->shared_line.address, hit->shared_line.pid}, 2);
        if (index == lines->len)
            g_array_append_vals(
                lines, (&(SharedLine){hit->shared_line, 0, g_ptr_array_new_with_free_func(g_free)}), 1);
        SharedLine *line = &g_array_index(lines, SharedLine, index);
        line->stores += hit->memory.shared;
        access_append_field(g_string_truncate(path, 0), &hit->access);
        if (!g_ptr_array_find_with_equal_func(line->fields, path->str, g_str_equal, NULL))
            g_ptr_array_add(line->fields, g_strdup(path->str));
    }
    g_array_sort(lines, compare_shared_lines);
    return lines;
}
