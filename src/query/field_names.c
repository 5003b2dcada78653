#include "query/field_names.h"

#include "base/text.h"

/* Unions within unions have exponentially many paths. */
enum { MAX_VISITS = 4096, MAX_NAMED_FITS = 3 };

typedef enum { FIT_NONE, FIT_HOLE, FIT_WITHIN, FIT_START, FIT_EXACT } Fit;

typedef struct {
    const Access *access;
    GString *path, *best;
    Fit best_fit;
    unsigned visits, fit_count; /* how many fields have the best fit */
} Search;

static void offer(Search *search, Fit fit)
{
    if (fit > search->best_fit) {
        search->best_fit = fit;
        search->fit_count = 1;
        g_string_assign(search->best, search->path->str);
    } else if (fit == search->best_fit && fit != FIT_HOLE && search->fit_count++ <= MAX_NAMED_FITS) {
        g_string_append_printf(search->best, "|%s",
                               search->fit_count > MAX_NAMED_FITS ? "..." : search->path->str);
    }
}

/* An instruction touches whole bytes, so it may mean any of the bit fields that it covers. */
static void offer_bit_fields(Search *search, const DataType *type, uint32_t first, uint64_t end)
{
    for (uint32_t i = first + 1; type->kind == TYPE_STRUCT && i < type->member_count &&
                                 type->members[i].bit_size && type->members[i].offset < end;
         i++)
        if (type->members[i].name)
            g_string_append(g_string_append_c(search->path, '|'), type->members[i].name);
    offer(search, FIT_START);
}

static void visit(Search *search, const DataType *type, uint64_t offset)
{
    GString *path = search->path;
    search->visits++;
    for (; type->kind == TYPE_ARRAY && type->element->size; type = type->element) {
        if (type->element->depth && search->access->is_indexed)
            g_string_append(path, "[]");
        else if (type->element->depth)
            g_string_append_printf(path, "[%" G_GUINT64_FORMAT "]", offset / type->element->size);
        offset %= type->element->size;
    }
    if (type->kind != TYPE_STRUCT && type->kind != TYPE_UNION) {
        offer(search, offset ? FIT_WITHIN : type->size == search->access->size ? FIT_EXACT : FIT_START);
        return;
    }
    offer(search, FIT_HOLE);
    const size_t length = path->len;
    for (uint32_t i = 0; i < type->member_count && type->members[i].offset <= offset; i++) {
        const DataMember *member = &type->members[i];
        if ((search->best_fit == FIT_EXACT && search->fit_count > MAX_NAMED_FITS) ||
            search->visits > MAX_VISITS)
            return;
        if (!member_holds(type, member, offset))
            continue;
        if (member->name)
            g_string_append(g_string_append(path, length ? "." : ""), member->name);
        if (member->bit_size)
            offer_bit_fields(search, type, i, offset + MAX(search->access->size, 1));
        else
            visit(search, member->type, offset - member->offset);
        g_string_truncate(path, length);
        if (member->bit_size && type->kind == TYPE_STRUCT)
            return;
    }
}

void access_append_field(GString *to, const Access *access)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GString) best = g_string_new(NULL);
    visit(&(Search){.access = access, .path = path, .best = best}, access->type, access->offset);
    g_string_append(to, best->len ? best->str : "no field");
}

void access_append_type(GString *to, const Access *access)
{
    static const char *const names[ACCESS_STATUSES] = {[ACCESS_NO_MEMORY] = "(no memory access)",
                                                       [ACCESS_STACK] = "(stack operation)",
                                                       [ACCESS_CANARY] = "(stack canary)"};
    const char *name = access->type ? access->type->name : names[access->status];
    g_string_append(to, name ? name : "(unknown)");
}

void access_append_place(GString *to, const Access *access)
{
    access_append_type(to, access);
    if (!access->type)
        return;
    text_append_hex(g_string_append(to, access->offset ? " +0x" : " +"), access->offset, 1);
    access_append_field(g_string_append(to, " ("), access);
    g_string_append_c(to, ')');
}
