/* Which of annotate/columns.h a listing shows. */
#include "annotate/columns.h"

#include "base/error.h"
#include "base/suggest.h"

static bool is_available(const Annotation *annotation, const ListingColumn *column)
{
    if (column->need == NEEDS_TYPES)
        return annotation->has_types;
    return column->need == NEEDS_NOTHING ||
           (column->need == NEEDS_CYCLES ? annotation->has_cycles : annotation->has_branches);
}

static bool check_data(const Annotation *annotation, const ListingColumn *column, GError **error)
{
    static const char *const remedies[] = {
        [NEEDS_BRANCHES] = "branch records; record with `perf record -b`",
        [NEEDS_TYPES] = "--code-with-type",
        [NEEDS_CYCLES] =
            "branch records with cycle counts; record with `perf record -b` on a processor that counts them",
    };
    return is_available(annotation, column) ||
           fail(error, "the column %s needs %s", column->name, remedies[column->need]);
}

const ListingColumn *listing_column_find(const Annotation *annotation, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_auto(Suggestions) near = {.wanted = name};
    for (const ListingColumn *column = listing_columns; column->name; column++) {
        if (*name && g_ascii_strncasecmp(column->name, name, strlen(name)) == 0)
            return check_data(annotation, column, error) ? column : NULL;
        suggestions_offer(&near, column->name);
        g_string_append_printf(names, "%s%s", names->len ? ", " : "; the columns are ", column->name);
    }
    g_autofree char *hint = suggestions_text(&near, "");
    fail_usage(error, "there is no column '%s'%s", name, *hint ? hint : names->str);
    return NULL;
}

/* Without stacks, calls or inlined code, inclusive cost would only repeat self cost. */
static bool inclusive_differs(const Listing *listing)
{
    const Subject *subject = listing->subject;
    const Profile *profile = listing->annotation->profile;
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (profile->events[event].has_stacks)
            return true;
    for (uint32_t i = 0; i < subject->instruction_count; i++)
        if (instruction_calls(&subject->instructions[i]) || subject->instructions[i].source.count > 1)
            return true;
    return !subject->instruction_count;
}

static bool is_default(const Listing *listing, const ListingColumn *column)
{
    const ListingOptions *options = &listing->options;
    const bool is_in_order = !options->sort && options->layout != LAYOUT_ASSEMBLY;
    if (g_str_equal(column->name, "source"))
        return !is_in_order && listing->subject->line_count;
    if (g_str_equal(column->name, "inclusive"))
        return column == options->sort || inclusive_differs(listing);
    if (g_str_equal(column->name, "line"))
        return is_in_order;
    if (g_str_equal(column->name, "arrows"))
        return !options->sort;
    return column == options->sort ||
           !g_strv_contains((const char *[]){"jumps", "offset", "bytes", NULL}, column->name);
}

static int compare_places(const void *a, const void *b)
{
    return (int)(*(const ListingColumn *const *)a - *(const ListingColumn *const *)b);
}

/* Adds each named column, or takes it away if its name has a - before it. */
static bool apply_names(const Annotation *annotation, const char *names, GPtrArray *columns, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(names ? names : "", "+, ", -1);
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        const bool removes = **word == '-';
        void *column = (void *)listing_column_find(annotation, *word + removes, error);
        if (!column)
            return false;
        if (removes)
            g_ptr_array_remove(columns, column);
        else if (!g_ptr_array_find(columns, column, NULL))
            g_ptr_array_add(columns, column);
    }
    return true;
}

bool listing_check_columns(const Annotation *annotation, const char *names, GError **error)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    return apply_names(annotation, names, columns, error);
}

static GPtrArray *parse_columns(const Listing *listing, const char *names, GError **error)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    const bool changes_default = !names || *names == '+' || *names == '-';
    for (const ListingColumn *column = listing_columns; changes_default && column->name; column++)
        if (is_default(listing, column))
            g_ptr_array_add(columns, (void *)column);
    if (!apply_names(listing->annotation, names, columns, error))
        return NULL;
    if (changes_default)
        g_ptr_array_sort(columns, compare_places);
    return g_steal_pointer(&columns);
}

GArray *listing_choose_columns(const Listing *listing, const char *names, const GArray *events,
                               GError **error)
{
    g_autoptr(GPtrArray) chosen = parse_columns(listing, names, error);
    if (!chosen)
        return NULL;
    const ListingColumn **columns = (const ListingColumn **)chosen->pdata;
    GArray *shown = g_array_new(FALSE, FALSE, sizeof(ShownColumn));
    /* Cost columns that stand together are repeated together, so that each event's are side by side. */
    for (size_t start = 0, end; start < chosen->len; start = end) {
        for (end = start + 1; end < chosen->len && columns[start]->per_event && columns[end]->per_event;)
            end++;
        for (size_t i = 0; i < (columns[start]->per_event ? events->len : 1); i++) {
            for (size_t j = start; j < end; j++) {
                const ShownColumn column = {columns[j], g_array_index(events, uint32_t, i)};
                if (is_available(listing->annotation, columns[j]) &&
                    !(columns[j]->of_instructions && listing->options.layout == LAYOUT_SOURCE))
                    g_array_append_val(shown, column);
            }
        }
    }
    if (!shown->len) /* every row would be blank */
        g_array_append_vals(shown, &(ShownColumn){listing_column_find(listing->annotation, "code", NULL), 0},
                            1);
    return shown;
}
