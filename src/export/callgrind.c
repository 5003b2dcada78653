#include "export/export.h"

#include "arch/decoder.h"
#include "base/text.h"
#include "export/call_costs.h"
#include "query/frame_test.h"

#define UNKNOWN_NAME "???"
#define NO_FUNCTION UINT32_MAX

/* Its members are texts, but for the address. */
typedef struct {
    uint32_t name, file, object;
    uint64_t address; /* 0 if it is not known */
    bool is_named;    /* in the output so far */
} Callee;

/* Goes through a function's instructions, to find where its calls start. */
typedef struct {
    const Decoder *decoder;
    void *state;
    const Symbol *symbol;
    uint64_t address;
} Stepper;

typedef struct {
    GString *to;
    Sites *sites;
    GArray *functions; /* of Callee */
    uint32_t *function_of_site;
    bool *is_file_named, *is_object_named; /* by text */
    uint32_t function, file;               /* where the output is */
    Stepper stepper;
} Writer;

static Callee *function_at(const Writer *writer, uint32_t function)
{
    return &g_array_index(writer->functions, Callee, function);
}

/* callgrind_annotate knows a function by its file and name alone, so namesakes in other objects get numbers.
 * The one that the first event meets most keeps its name. */
static void tell_namesakes_apart(Writer *writer, const CallCosts *costs)
{
    const uint32_t count = writer->functions->len;
    g_autofree SortItem *order = g_new0(SortItem, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (SortItem){UINT64_MAX, i};
    for (uint32_t site = 0; site < writer->sites->count; site++)
        order[writer->function_of_site[site]].key -= costs->self[(size_t)site * costs->width].samples;
    for (const SortItem *call = costs->calls; call < costs->calls + costs->call_count; call++)
        if (call->key >> 32 != NO_SITE)
            order[writer->function_of_site[call->key >> 32]].key -=
                call_costs_of(costs, call->value)->samples;
    sort_by_key(order, count);
    g_auto(Interner) seen = interner_new(1, sizeof(uint64_t));
    for (uint32_t i = 0; i < count; i++) {
        Callee *function = function_at(writer, order[i].value);
        uint64_t *record = intern_record(&seen, &(uint64_t){pack_pair(function->file, function->name)}, 1);
        if (!record[1]++)
            continue;
        g_autofree char *name = g_strdup_printf("%s #%" G_GUINT64_FORMAT,
                                                sites_text_at(writer->sites, function->name), record[1]);
        function->name = sites_text(writer->sites, name);
    }
}

/* A symbol's sites are neighbours, and its file is the first that any of them has. */
static const char *file_of_symbol(const Sites *sites, const Site *first)
{
    for (const Site *site = first;
         site < sites->sites + sites->count && site->location->symbol == first->location->symbol; site++)
        if (site->frames->file || !first->location->symbol)
            return site->frames->file;
    return NULL;
}

static void find_functions(Writer *writer)
{
    Sites *sites = writer->sites;
    g_auto(Interner) known = interner_new(2, 0);
    const char *file = NULL;
    for (const Site *site = sites->sites; site < sites->sites + sites->count; site++) {
        const Symbol *symbol = site->location->symbol;
        if (site == sites->sites || symbol != site[-1].location->symbol)
            file = symbol ? file_of_symbol(sites, site) : NULL;
        const Callee function = {sites_function_name(sites, site->frames),
                                 sites_lasting_text(sites, file ? file : UNKNOWN_NAME),
                                 sites_lasting_text(sites, object_path(site->location->object)),
                                 .address = symbol ? symbol->start : 0};
        const uint32_t id =
            intern(&known, (uint64_t[]){pack_pair(function.name, function.file), site->object}, 2);
        if (id == writer->functions->len)
            g_array_append_val(writer->functions, function);
        writer->function_of_site[site - sites->sites] = id;
        sites_lasting_text(sites, site->frames[site->frame_count - 1].file); /* so that all texts are known */
    }
    const uint32_t unknown = sites_text(sites, UNKNOWN_NAME);
    g_array_append_vals(writer->functions,
                        &(Callee){sites_text(sites, UNKNOWN_CALLER), unknown, .object = unknown}, 1);
}

static void stepper_use(Stepper *stepper, const Decoder *decoder)
{
    if (decoder == stepper->decoder)
        return;
    if (stepper->state)
        stepper->decoder->close(stepper->state);
    *stepper = (Stepper){decoder, .state = decoder ? decoder->open(NULL) : NULL};
}

/* A caller's address is the last byte of its call, and readers show only costs at an instruction's first. */
static uint64_t instruction_start(Stepper *stepper, const Location *location)
{
    if (location->flags & LOCATION_UNPLACED)
        return 0;
    Binary *binary = location->object->binary;
    const Arch *arch =
        location->flags & LOCATION_CALLER && location->symbol && binary ? binary_arch(binary) : NULL;
    if (!arch)
        return location->address;
    stepper_use(stepper, arch->decoder);
    if (stepper->symbol != location->symbol || stepper->address > location->address) {
        stepper->symbol = location->symbol;
        stepper->address = location->symbol->start;
    }
    const uint64_t end = location->address + 1;
    Bytes bytes;
    if (!stepper->state || !binary_bytes(binary, stepper->address, end - stepper->address, &bytes, NULL))
        return location->address;
    for (Decoded decoded; stepper->decoder->decode(stepper->state, bytes, stepper->address, &decoded, NULL);
         stepper->address += decoded.size) {
        if (stepper->address + decoded.size >= end)
            return stepper->address;
        bytes = (Bytes){bytes.data + decoded.size, bytes.size - decoded.size};
    }
    return location->address;
}

/* A name is spelt out the first time, and has only its number from then on. */
static void write_name(Writer *writer, const char *key, uint32_t number, uint32_t text, bool *is_named)
{
    g_string_append(writer->to, key);
    g_string_append(writer->to, "=(");
    text_append_decimal(writer->to, number);
    g_string_append_c(writer->to, ')');
    if (!*is_named) {
        g_string_append_c(writer->to, ' ');
        g_string_append(writer->to, sites_text_at(writer->sites, text));
    }
    g_string_append_c(writer->to, '\n');
    *is_named = true;
}

static void write_file(Writer *writer, const char *key, uint32_t text)
{
    write_name(writer, key, text, text, &writer->is_file_named[text]);
}

static void write_object(Writer *writer, const char *key, uint32_t text)
{
    write_name(writer, key, text, text, &writer->is_object_named[text]);
}

static void write_function(Writer *writer, const char *key, uint32_t id)
{
    write_name(writer, key, id + 1, function_at(writer, id)->name, &function_at(writer, id)->is_named);
}

/* `file` is 0 for the function's own. */
static void move_to(Writer *writer, uint32_t id, uint32_t file)
{
    const Callee *function = function_at(writer, id);
    if (id != writer->function) {
        g_string_append_c(writer->to, '\n');
        if (writer->function == NO_FUNCTION ||
            function_at(writer, writer->function)->object != function->object)
            write_object(writer, "ob", function->object);
        write_file(writer, "fl", writer->file = function->file);
        write_function(writer, "fn", writer->function = id);
    }
    file = file ? file : function->file;
    if (file != writer->file)
        write_file(writer, file == function->file ? "fe" : "fi", writer->file = file);
}

static void write_costs(const Writer *writer, const Cost *costs)
{
    for (uint32_t slot = 0; slot < writer->sites->events->len; slot++) {
        g_string_append_c(writer->to, ' ');
        text_append_decimal(writer->to, costs[slot].period);
        g_string_append_c(writer->to, ' ');
        text_append_decimal(writer->to, costs[slot].samples);
    }
    g_string_append_c(writer->to, '\n');
}

static void write_position(const Writer *writer, uint64_t address, uint32_t line)
{
    g_string_append(writer->to, "0x");
    text_append_hex(writer->to, address, 1);
    g_string_append_c(writer->to, ' ');
    text_append_decimal(writer->to, line);
}

/* The format has no way to say that a count is unknown, and with 0 the cost is read as the caller's own. */
static void write_call(Writer *writer, const CallCosts *costs, SortItem call, uint64_t address, uint32_t line)
{
    const Callee *callee = function_at(writer, call.key);
    if (callee->object != function_at(writer, writer->function)->object)
        write_object(writer, "cob", callee->object);
    if (callee->file != writer->file || writer->file != function_at(writer, writer->function)->file)
        write_file(writer, "cfi", callee->file);
    write_function(writer, "cfn", call.key);
    g_string_append(writer->to, "calls=1 ");
    write_position(writer, callee->address, 0);
    g_string_append_c(writer->to, '\n');
    write_position(writer, address, line);
    write_costs(writer, call_costs_of(costs, call.value));
}

static void write_body(Writer *writer, Output *output, const CallCosts *costs)
{
    const SortItem *call = costs->calls, *end = call + costs->call_count;
    for (uint32_t i = 0; i < writer->sites->count; i++) {
        const Site *site = &writer->sites->sites[i];
        const Frame *innermost = &site->frames[site->frame_count - 1];
        const uint64_t address = instruction_start(&writer->stepper, site->location);
        const uint32_t line = innermost->file ? innermost->line : 0;
        const Cost *self = &costs->self[(size_t)i * costs->width];
        move_to(writer, writer->function_of_site[i], sites_lasting_text(writer->sites, innermost->file));
        uint64_t samples = 0;
        for (uint32_t slot = 0; slot < costs->width; slot++)
            samples += self[slot].samples;
        if (samples) {
            write_position(writer, address, line);
            write_costs(writer, self);
        }
        for (; call < end && call->key >> 32 == i; call++)
            write_call(writer, costs, *call, address, line);
        output_drain(output);
    }
    for (; call < end; call++) {
        move_to(writer, writer->functions->len - 1, 0);
        write_call(writer, costs, *call, 0, 0);
    }
}

/* An event's name may have only letters and digits, so cpu-clock is CpuClock. */
static char *short_event_name(const char *name, GHashTable *taken)
{
    GString *word = g_string_new(g_ascii_isalpha(*name) ? "" : "Event");
    for (const char *at = name; *at; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(word, at > name && g_ascii_isalnum(at[-1]) ? *at : g_ascii_toupper(*at));
    const size_t length = word->len;
    for (unsigned number = 2; g_hash_table_contains(taken, word->str); number++)
        text_append_decimal(g_string_truncate(word, length), number);
    g_hash_table_add(taken, word->str);
    return g_string_free(word, FALSE);
}

static void write_totals(const Writer *writer, const char *key)
{
    g_autofree Cost *totals = g_new(Cost, writer->sites->events->len);
    for (uint32_t slot = 0; slot < writer->sites->events->len; slot++)
        totals[slot] = sites_event(writer->sites, slot)->total;
    g_string_append(writer->to, key);
    write_costs(writer, totals);
}

static void write_header(const Writer *writer)
{
    g_string_append(writer->to, "# callgrind format\nversion: 1\ncreator: hotlens " HOTLENS_VERSION "\n"
                                "desc: Note: sampled, so call counts are unknown and given as 1\n"
                                "positions: instr line\n");
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) events = g_string_new("events:");
    for (uint32_t slot = 0; slot < writer->sites->events->len; slot++) {
        const char *name = sites_event(writer->sites, slot)->name;
        const char *word = short_event_name(name, taken);
        const char *shown = sites_text_at(writer->sites, sites_text(writer->sites, name));
        g_string_append_printf(writer->to, "event: %s : %s%s\nevent: %sSamples : %s (samples)\n", word, shown,
                               sites_event_counts_time(writer->sites, slot) ? " (ns)" : "", word, shown);
        g_string_append_printf(events, " %s %sSamples", word, word);
    }
    g_string_append_printf(writer->to, "%s\n", events->str);
    write_totals(writer, "summary:");
}

void export_callgrind(Output *output, const Selection *selection, const ExportOptions *options)
{
    g_autoptr(Sites) sites = sites_new(selection, options->names);
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(Callee));
    g_autofree uint32_t *function_of_site = g_new(uint32_t, sites->count);
    Writer writer = {output->text, sites, functions, function_of_site, .function = NO_FUNCTION};
    write_header(&writer);
    find_functions(&writer);
    g_auto(CallCosts) costs = call_costs_new(sites, function_of_site, functions->len);
    tell_namesakes_apart(&writer, &costs);
    g_autofree bool *is_named = g_new0(bool, 2 * (size_t)sites->texts.list->len);
    writer.is_file_named = is_named;
    writer.is_object_named = is_named + sites->texts.list->len;
    write_body(&writer, output, &costs);
    write_totals(&writer, "\ntotals:");
    stepper_use(&writer.stepper, NULL);
}
