#include "web/annotation_rows.h"

#include "annotate/choice.h"
#include "annotate/code_json.h"
#include "annotate/columns.h"
#include "annotate/namesakes.h"
#include "annotate/subject.h"
#include "base/text.h"
#include "web/route.h"

enum { LEAD_IN = 4 }; /* lines: enough for most signatures */

typedef struct {
    Json *json;
    const Subject *subject;
    const Profile *profile;
    RowOptions options;
    GString *scratch;
    uint32_t *row_of_line; /* for each of the subject's lines */
    uint32_t row_count;    /* so far; those of the source come first */
} Writer;

static const char *const row_names[] = {[ROW_INSTRUCTION] = "instruction",
                                        [ROW_CALLEE] = "callee",
                                        [ROW_LINE] = "line",
                                        [ROW_HEADING] = "heading",
                                        [ROW_UNPLACED] = "unplaced"};

void json_event_costs(Json *json, const char *key, const Profile *profile, const Cost *costs)
{
    json_begin_array(json, key);
    for (uint32_t event = 0; event < profile->event_count; event++)
        json_cost(json, NULL, costs[event]);
    json_end_array(json);
}

char *copy_name(const SharedObject *object, const Symbol *symbol)
{
    const BinaryIdentity *identity = binary_identity(object->binary);
    return g_strdup_printf("%" G_GINT64_MODIFIER "x.%x", symbol->start,
                           g_str_hash(identity->path) ^ g_str_hash(build_id_hex(&identity->build_id).text));
}

void json_symbol(Json *json, const SharedObject *object, const Symbol *symbol, NameStyle names)
{
    g_autoptr(GString) name = g_string_new(NULL);
    demangle_append(name, symbol ? symbol->name : "[unknown]", names);
    g_autofree char *copy = symbol ? copy_name(object, symbol) : NULL;
    json_string(json, "name", name->str);
    json_string(json, "symbol", symbol ? symbol->name : NULL);
    json_string(json, "dso", object->name);
    json_bool(json, "inlined", false);
    json_bool(json, "kernel", object->mode == MODE_KERNEL || object->mode == MODE_GUEST_KERNEL);
    json_string(json, "copy", copy);
}

static GString *empty_scratch(const Writer *writer)
{
    return g_string_truncate(writer->scratch, 0);
}

static void write_name(const Writer *writer, const char *key, const char *name)
{
    demangle_append(empty_scratch(writer), name, writer->options.names);
    json_string(writer->json, key, writer->scratch->str);
}

static void write_link(const Writer *writer, const SharedObject *object, const Symbol *symbol)
{
    json_begin_object(writer->json, "link");
    json_symbol(writer->json, object, symbol, writer->options.names);
    json_end_object(writer->json);
}

static void begin_row(Writer *writer, const char *kind, const Cost *self, const Cost *inclusive)
{
    writer->row_count++;
    json_begin_object(writer->json, NULL);
    json_string(writer->json, "row", kind);
    if (self && has_samples(writer->profile, self))
        json_event_costs(writer->json, "self", writer->profile, self);
    if (inclusive && has_samples(writer->profile, inclusive))
        json_event_costs(writer->json, "inclusive", writer->profile, inclusive);
}

static void write_doubts(const Writer *writer, const Listing *listing, const ListingRow *row)
{
    bool is_open = false;
    for (uint32_t event = 0; event < writer->profile->event_count; event++) {
        if (!listing_may_cost_more(listing, row, event))
            continue;
        if (!is_open)
            json_begin_array(writer->json, "unsure");
        is_open = true;
        json_unsigned(writer->json, NULL, event);
    }
    if (is_open)
        json_end_array(writer->json);
}

static void write_lanes(const Writer *writer, const Listing *listing, const ListingRow *row)
{
    GString *lanes = empty_scratch(writer);
    for (unsigned lane = ARROW_LANES - listing->lanes_used; lane < ARROW_LANES; lane++)
        text_append_decimal(lanes, row->lanes[lane]);
    if (lanes->str[strspn(lanes->str, "0")])
        json_string(writer->json, "lanes", lanes->str);
}

static void write_chain(const Writer *writer, SourceChain chain)
{
    json_begin_array(writer->json, "lines");
    for (uint32_t i = 0; i < chain.count; i++) {
        const AnnotatedLine *line = subject_line(writer->subject, &chain.frames[i]);
        if (line)
            json_unsigned(writer->json, NULL, writer->row_of_line[line - writer->subject->lines]);
    }
    json_end_array(writer->json);
    if (chain.count > 1 && chain.frames[0].function)
        write_name(writer, "inlined", chain.frames[0].function);
    if (writer->options.inlined && chain_inlines(chain, writer->options.inlined))
        json_bool(writer->json, "within", true);
}

static void write_instruction(const Writer *writer, const AnnotatedInstruction *instruction)
{
    Json *json = writer->json;
    const Instruction *code = instruction->code;
    json_instruction(json, code);
    json_unsigned(json, "mnemonic", code->decoded.mnemonic_length);
    json_unsigned(json, "offset", code->address - instruction->part->start);
    GString *bytes = empty_scratch(writer);
    for (size_t i = 0; i < code->decoded.size; i++)
        text_append_hex(g_string_append(bytes, i ? " " : ""), code->bytes[i], 2);
    json_string(json, "bytes", bytes->str);
    write_chain(writer, instruction->source);
    if (instruction->jump_sources)
        json_bool(json, "isTarget", true);
    if (instruction->jump_target != NO_INDEX)
        json_address(json, "jump", writer->subject->instructions[instruction->jump_target].code->address);
    else if (code->decoded.target_kind == TARGET_CODE && code->target_symbol)
        write_link(writer, writer->subject->object, code->target_symbol);
    json_branches(json, instruction->branches);
}

static void write_line(const Writer *writer, const ListingRow *row)
{
    const Subject *subject = writer->subject;
    const AnnotatedLine *line =
        subject_line(subject, &(SourceFrame){.file = row->file->path, .line = row->number});
    json_unsigned(writer->json, "line", row->number);
    if (line) {
        writer->row_of_line[line - subject->lines] = writer->row_count - 1;
        json_bool(writer->json, "hasCode", true);
    }
    if (writer->options.with_text) {
        listing_append_source(empty_scratch(writer), row->file, row->number);
        json_string(writer->json, "text", writer->scratch->str);
    }
}

/* Those that start after the line `before`, and hold the row's. */
static void write_regions(Writer *writer, const ListingRow *row, uint32_t before)
{
    const SourceFile *source = row->file->source;
    for (uint32_t i = 0; i < source->region_count; i++) {
        const SourceRegion *region = &source->regions[i];
        if (region->first_line <= before || region->first_line > row->number ||
            region->last_line < row->number)
            continue;
        begin_row(writer, "region", row->file->regions[i].self, row->file->regions[i].inclusive);
        g_string_printf(writer->scratch, "%s %s", region->kind, region->name);
        json_string(writer->json, "text", writer->scratch->str);
        json_unsigned(writer->json, "file", (uint64_t)(row->file - writer->subject->files));
        json_unsigned(writer->json, "line", region->first_line);
        json_end_object(writer->json);
    }
}

static void write_row(Writer *writer, const Listing *listing, const ListingRow *row)
{
    begin_row(writer, row_names[row->kind], row->self, row->inclusive);
    write_doubts(writer, listing, row);
    write_lanes(writer, listing, row);
    if (row->file)
        json_unsigned(writer->json, "file", (uint64_t)(row->file - writer->subject->files));
    if (row->kind == ROW_INSTRUCTION)
        write_instruction(writer, row->instruction);
    else if (row->kind == ROW_LINE)
        write_line(writer, row);
    else if (row->kind == ROW_CALLEE)
        write_link(writer, row->callee->object, row->callee->symbol);
    else if (row->kind == ROW_HEADING && !row->file)
        write_name(writer, "text", row->text);
    json_end_object(writer->json);
}

static void write_listing(Writer *writer, const char *key, const Annotation *annotation, ListingLayout layout)
{
    g_autoptr(Listing) listing =
        listing_new(annotation, writer->subject, &(ListingOptions){.layout = layout, .lead_in = LEAD_IN});
    json_begin_array(writer->json, key);
    /* Without lines or without code, a listing falls back on the other layout. */
    for (uint32_t i = 0; listing->options.layout == layout && i < listing->count; i++) {
        const ListingRow *row = &listing->rows[i];
        if (row->kind == ROW_LINE && writer->options.with_text)
            write_regions(writer, row, i && row[-1].file == row->file ? row[-1].number : 0);
        write_row(writer, listing, row);
    }
    json_end_array(writer->json);
}

void annotation_write_rows(Json *json, const Annotation *annotation, RowOptions options)
{
    const Subject *subject = annotation->subjects;
    json_begin_array(json, "files");
    for (const AnnotatedFile *file = subject->files; file && file < subject->files + subject->file_count;
         file++) {
        json_begin_object(json, NULL);
        json_string(json, "path", file->path);
        json_string(json, "problem", options.with_text ? subject_complaint(subject, file) : NULL);
        json_end_object(json);
    }
    json_end_array(json);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autofree uint32_t *row_of_line = g_new0(uint32_t, subject->line_count + 1);
    Writer writer = {json, subject, annotation->profile, options, scratch, row_of_line, 0};
    write_listing(&writer, "source", annotation, LAYOUT_SOURCE);
    write_listing(&writer, "assembly", annotation, LAYOUT_ASSEMBLY);
}
