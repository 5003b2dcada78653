#include "export/export.h"

#include "base/text.h"
#include "perfdata/features.h"
#include "perfdata/recording.h"
#include "perfdata/table_format.h"
#include "query/moments.h"

/* Stacks that come again are kept as text, as far as they fit in this. */
enum { MOST_KEPT_BYTES = 64 << 20 };

/* A part of `Writer.texts`; empty until it is first needed. */
typedef struct {
    size_t start, length;
} Piece;

typedef struct {
    const Profile *profile;
    Output *output;
    uint64_t clock_shift;
    GString *texts;
    Piece (*contexts)[2];            /* the cells before the cost, and those after the stack */
    Piece (*locations)[TABLE_LISTS]; /* each with a comma after it */
    Piece *stacks;                   /* by row */
    size_t kept_bytes;
    GArray *path; /* of locations, innermost first */
} Writer;

/* A spreadsheet may start a cell after any comma or semicolon too. */
static void append_escaped(GString *to, const char *text)
{
    bool starts_cell = true;
    for (const char *at = text ? text : ""; *at;) {
        const gunichar character = g_utf8_get_char_validated(at, -1);
        const bool is_plain = g_unichar_validate(character) && !g_unichar_iscntrl(character) &&
                              !(*at == ' ' && (at == text || !at[1])) &&
                              !(starts_cell && strchr("=+-@\"", *at));
        const size_t length = is_plain ? (size_t)(g_utf8_next_char(at) - at) : 1;
        if (*at == '\t' || *at == '\n')
            g_string_append(to, *at == '\t' ? "\\t" : "\\n");
        else if (*at == '\\' || *at == '\'')
            g_string_append_c(g_string_append_c(to, '\\'), *at);
        else if (is_plain)
            g_string_append_len(to, at, (gssize)length);
        else
            text_append_hex(g_string_append(to, "\\x"), (uint8_t)*at, 2);
        starts_cell = *at == ',' || *at == ';' || (starts_cell && *at == ' ');
        at += length;
    }
}

static void append_cell(GString *to, const char *text)
{
    append_escaped(g_string_append_c(to, '\t'), text);
}

static void append_quoted(GString *to, const char *text)
{
    append_escaped(g_string_append_c(to, '\''), text);
    g_string_append_c(to, '\'');
}

/* A table tells its events apart by their names alone. */
static char *event_title(const Profile *profile, uint32_t event)
{
    const char *name = profile->events[event].name;
    unsigned number = 1;
    for (uint32_t i = 0; i < event; i++)
        number += g_str_equal(profile->events[i].name, name);
    return number > 1 ? g_strdup_printf("%s #%u", name, number) : g_strdup(name);
}

static void append_group(GString *to, const Profile *profile, uint32_t event)
{
    const EventList *events = &profile->recording->header.events;
    const Event *leader = event_at(events, event_at(events, event)->leader);
    g_string_append(to, "\t[");
    for (uint32_t i = 0; leader->group_size > 1 && i < leader->group_size; i++) {
        g_autofree char *title = event_title(profile, leader->index + i);
        if (!i)
            append_quoted(to, leader->group_name);
        append_quoted(g_string_append_c(to, ','), title);
    }
    g_string_append_c(to, ']');
}

static Piece piece_since(const Writer *writer, size_t start)
{
    return (Piece){start, writer->texts->len - start};
}

static void format_context(Writer *writer, uint32_t context)
{
    const Profile *profile = writer->profile;
    const uint32_t event = profile_column(profile, context, COLUMN_EVENT);
    const bool has_cpu = profile->events[event].fields & PERF_SAMPLE_CPU;
    g_autofree char *title = event_title(profile, event);
    GString *to = writer->texts;
    size_t start = to->len;
    append_cell(to, profile_text(profile, context, COLUMN_HOST));
    append_cell(to, profile_text(profile, context, COLUMN_COMM));
    g_string_append_printf(to, "\t%d\t%d\t%d", (int)profile_column(profile, context, COLUMN_PID),
                           (int)profile_column(profile, context, COLUMN_TID),
                           has_cpu ? (int)profile_column(profile, context, COLUMN_CPU) : -1);
    append_cell(to, title);
    g_string_append_c(to, '\t');
    writer->contexts[context][0] = piece_since(writer, start);

    start = to->len;
    append_cell(to, table_stack_end(profile_column(profile, context, COLUMN_STACK_END)));
    append_cell(to, profile_text(profile, context, COLUMN_LAST_COMM));
    append_cell(to, profile_text(profile, context, COLUMN_PROCESS_COMM));
    g_string_append_printf(to, "\t%u", event);
    append_group(to, profile, event);
    g_string_append_c(to, '\n');
    writer->contexts[context][1] = piece_since(writer, start);
}

static uint64_t lasting_offset(const Location *location)
{
    const BinaryIdentity *identity =
        location->object->binary ? binary_identity(location->object->binary) : NULL;
    const bool counts_from_start = identity && identity->kind == BINARY_KERNEL && location->symbol &&
                                   g_strcmp0(identity->reference_name, TABLE_KERNEL_START) == 0 &&
                                   location->offset >= identity->reference_address;
    return location->offset - (counts_from_start ? identity->reference_address : 0);
}

static void append_mark(GString *to, const Location *location)
{
    const bool marks[] = {location->flags & LOCATION_CALLER, location->flags & LOCATION_INFERRED,
                          location->flags & LOCATION_UNPLACED, location->object->is_jit};
    g_string_append_c(g_string_append_c(to, '\''), TABLE_MODE_LETTERS[location->object->mode]);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (marks[i])
            g_string_append_c(to, TABLE_MARK_LETTERS[i]);
    g_string_append_c(to, '\'');
}

static void append_item(GString *to, const Location *location, TableColumn column)
{
    const SharedObject *object = location->object;
    const Symbol *symbol = location->symbol;
    if (column == TABLE_BUILD_IDS) {
        const BuildId id = object->binary ? binary_build_id(object->binary) : (BuildId){0};
        append_quoted(to, build_id_hex(&id).text);
    } else if (column == TABLE_OFFSETS) {
        text_append_decimal(to, lasting_offset(location));
    } else if (column == TABLE_OBJECTS) {
        append_quoted(to, object->mode == MODE_USER && !object->is_jit ? object->path : object->name);
    } else if (column == TABLE_NAMES) {
        append_quoted(to, symbol ? symbol->name : NULL);
    } else if (column == TABLE_SYMBOL_OFFSETS) {
        text_append_decimal(to, symbol ? location->address - symbol->start : 0);
    } else {
        append_mark(to, location);
    }
}

static void format_location(Writer *writer, uint32_t location)
{
    for (unsigned list = 0; list < TABLE_LISTS; list++) {
        const size_t start = writer->texts->len;
        append_item(writer->texts, &writer->profile->locations[location], TABLE_BUILD_IDS + list);
        g_string_append_c(writer->texts, ',');
        writer->locations[location][list] = piece_since(writer, start);
    }
}

static void write_piece(const Writer *writer, Piece piece)
{
    g_string_append_len(writer->output->text, writer->texts->str + piece.start, (gssize)piece.length);
}

static void write_lists(Writer *writer, uint32_t stack)
{
    const StackNode *nodes = writer->profile->nodes;
    GString *to = writer->output->text;
    GArray *path = g_array_set_size(writer->path, 0);
    size_t length = TABLE_LISTS * strlen("\t[");
    for (uint32_t node = stack; node != NO_STACK; node = nodes[node].caller) {
        const Piece *items = writer->locations[nodes[node].location];
        if (!items->length)
            format_location(writer, nodes[node].location);
        length += items[TABLE_LISTS - 1].start + items[TABLE_LISTS - 1].length - items->start;
        g_array_append_vals(path, &nodes[node].location, 1);
    }
    g_string_set_size(to, to->len + length);
    char *at = to->str + to->len - length;
    for (unsigned list = 0; list < TABLE_LISTS; list++) {
        *at++ = '\t';
        *at++ = '[';
        for (size_t i = 0; i < path->len; i++) {
            const Piece item = writer->locations[g_array_index(path, uint32_t, i)][list];
            at = mempcpy(at, writer->texts->str + item.start, item.length);
        }
        at[-1] = ']';
    }
}

static void write_stack(Writer *writer, uint32_t row)
{
    const GString *line = writer->output->text;
    const size_t start = line->len;
    if (writer->stacks[row].length) {
        write_piece(writer, writer->stacks[row]);
        return;
    }
    write_lists(writer, writer->profile->rows[row].stack);
    if (writer->profile->rows[row].cost.samples > 1 && writer->kept_bytes < MOST_KEPT_BYTES) {
        writer->stacks[row] = (Piece){writer->texts->len, line->len - start};
        writer->kept_bytes += line->len - start;
        g_string_append_len(writer->texts, line->str + start, (gssize)(line->len - start));
    }
}

static void write_line(Writer *writer, uint32_t chosen, uint32_t row, uint64_t time, Cost cost)
{
    const Profile *profile = writer->profile;
    const uint32_t context = profile->rows[row].context,
                   event = profile_column(profile, context, COLUMN_EVENT);
    GString *to = writer->output->text;
    if (chosen != EVERY_EVENT && event != chosen)
        return;
    if (!writer->contexts[context][0].length)
        format_context(writer, context);
    text_append_decimal(to, time ? time + writer->clock_shift : 0);
    write_piece(writer, writer->contexts[context][0]);
    text_append_decimal(to, cost.period);
    text_append_decimal(g_string_append_c(to, '\t'), cost.samples);
    write_stack(writer, row);
    write_piece(writer, writer->contexts[context][1]);
    output_drain(writer->output);
}

void export_samples(Output *output, const Selection *selection, const ExportOptions *options)
{
    const Profile *profile = &selection->profile;
    Writer writer = {profile,
                     output,
                     feature_wall_clock_shift(&profile->recording->header),
                     g_string_new(NULL),
                     g_malloc0_n(profile->context_count, sizeof *writer.contexts),
                     g_malloc0_n(profile->location_count, sizeof *writer.locations),
                     g_new0(Piece, profile->row_count),
                     .path = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    for (unsigned column = 0; column < TABLE_COLUMNS; column++)
        g_string_append_printf(output->text, "%s%c", table_title(column),
                               column + 1 < TABLE_COLUMNS ? '\t' : '\n');
    if (selection->whole->profile->moment_count) {
        const Moments moments = moments_of(&(Answer){.selection = (Selection *)selection});
        for (size_t i = 0; i < moments.count && !output->failure; i++) {
            const uint32_t row = moments_row(&moments, i);
            if (row != NO_ROW)
                write_line(&writer, options->event, row, moments_at(&moments, i).time,
                           (Cost){1, moments_at(&moments, i).period});
        }
    } else { /* a summed table with too many samples for a moment each */
        for (uint32_t row = 0; row < profile->row_count; row++)
            write_line(&writer, options->event, row, 0, profile->rows[row].cost);
    }
    g_string_free(writer.texts, TRUE);
    g_free(writer.contexts);
    g_free(writer.locations);
    g_free(writer.stacks);
    g_array_unref(writer.path);
}
