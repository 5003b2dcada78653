#include "text/info.h"

#include "base/text.h"
#include "perfdata/description.h"
#include "perfdata/recording.h"
#include "text/waits.h"

#include <inttypes.h>

enum { TITLE_WIDTH = 19, MOST_BINARIES = 5 };

static void write_line(GString *text, int indent, const char *title, const char *value)
{
    g_string_append_printf(text, "%*s%-*s", indent, "", TITLE_WIDTH - indent, title);
    text_append_printable(text, value);
    g_string_append_c(text, '\n');
}

static void write_facts(GString *text, int indent, const GArray *facts)
{
    for (size_t i = 0; i < facts->len; i++)
        write_line(text, indent, g_array_index(facts, Fact, i).title, g_array_index(facts, Fact, i).value);
}

static void write_recording(GString *text, const Profile *profile)
{
    const Header *header = &profile->recording->header;
    g_autoptr(GArray) facts = describe_header(header);
    g_autofree char *duration = g_strdup_printf("%.3f s", profile_seconds(profile));
    write_line(text, 0, "Recording", profile->recording->name);
    write_facts(text, 0, facts);
    write_line(text, 0, "Duration", profile->recording->is_timed ? duration : "unknown");
    for (uint32_t i = 0; i < profile->event_count; i++) {
        g_autoptr(GArray) attributes = describe_event(header, event_at(&header->events, i));
        g_autofree char *samples = g_strdup_printf("%" PRIu64, profile->events[i].total.samples);
        g_string_append_c(text, '\n');
        write_line(text, 0, "Event", profile->events[i].name);
        write_line(text, 2, "Samples", samples);
        write_facts(text, 2, attributes);
    }
    const GPtrArray *parts = profile->recording->parts;
    for (size_t i = 0; parts && i < parts->len; i++) {
        const Recording *part = parts->pdata[i];
        g_autoptr(GArray) own = describe_part(part);
        write_line(g_string_append_c(text, '\n'), 0, "File", part->name);
        write_facts(text, 2, own);
        waits_append_lives(text, part, profile->part_machines->pdata[i]);
    }
}

static void write_share(GString *text, int indent, uint64_t samples, uint64_t out_of, const char *name)
{
    g_string_append_printf(text, "%*s%6.2f%%  ", indent, "", 100 * (double)samples / (double)out_of);
    text_append_printable(text, name);
    g_string_append_c(text, '\n');
}

static void write_cause(GString *text, const TrustCause *cause, uint64_t out_of)
{
    const GArray *binaries = cause->binaries;
    write_share(text, 2, cause->samples, out_of, cause->name);
    g_string_append_printf(text, "%11sfix: %s\n", "", cause->remedy);
    for (size_t i = 0; i < MIN(binaries->len, MOST_BINARIES); i++) {
        const TrustBinary *binary = &g_array_index(binaries, TrustBinary, i);
        write_share(text, 11, binary->samples, out_of, binary->path);
    }
    if (binaries->len > MOST_BINARIES)
        g_string_append_printf(text, "%20sand %u more, which --format json lists\n", "",
                               binaries->len - MOST_BINARIES);
}

static void write_shortfall(GString *text, const Shortfall *shortfall)
{
    g_string_append_printf(text, "\n%-*s", TITLE_WIDTH, shortfall->title);
    if (!shortfall->out_of) {
        g_string_append(text, "no stacks were recorded; for callers, use perf record --call-graph dwarf\n");
        return;
    }
    text_append_percent(text, shortfall->samples, shortfall->out_of);
    g_string_append_printf(text, "%% (%" PRIu64 " of %" PRIu64 " samples)\n", shortfall->samples,
                           shortfall->out_of);
    for (size_t i = 0; i < shortfall->causes->len; i++)
        write_cause(text, &g_array_index(shortfall->causes, TrustCause, i), shortfall->out_of);
}

static void write_findings(GString *text, const Trust *trust)
{
    const GPtrArray *warnings = trust->profile->warnings;
    write_recording(text, trust->profile);
    waits_append_lives(text, trust->profile->recording, trust->profile->machine);
    for (size_t i = 0; i < SHORTFALLS; i++)
        write_shortfall(text, &trust->shortfalls[i]);
    g_string_append_c(text, '\n');
    for (size_t i = 0; i < warnings->len; i++)
        write_line(text, 0, "Warning", warnings->pdata[i]);
}

static void write_verdict(GString *text, const Trust *trust)
{
    g_autofree char *verdict = trust_verdict(trust);
    write_line(text, 0, "Verdict", verdict);
}

void info_append_page(GString *text, const Trust *trust)
{
    write_verdict(text, trust);
    write_findings(g_string_append_c(text, '\n'), trust);
}

void info_write_text(Output *output, const Trust *trust)
{
    write_findings(output->text, trust);
    write_verdict(output->text, trust);
}
