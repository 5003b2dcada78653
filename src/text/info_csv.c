#include "text/info.h"

#include "base/csv.h"
#include "perfdata/description.h"
#include "perfdata/recording.h"

#include <inttypes.h>

static void write_fact(Csv *csv, const char *section, const char *subject, const char *key, const char *value)
{
    const char *const cells[] = {section, subject, key, value, "", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        csv_text(csv, cells[i]);
    csv_end_row(csv);
}

static void write_facts(Csv *csv, const char *section, const char *subject, const GArray *facts)
{
    for (size_t i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        write_fact(csv, section, subject, fact->key, fact->value);
    }
}

static void write_count(Csv *csv, const char *const cells[4], uint64_t samples, uint64_t out_of)
{
    for (size_t i = 0; i < 4; i++)
        csv_text(csv, cells[i]);
    g_string_append_printf(csv_number(csv), "%" PRIu64, samples);
    g_string_append_printf(csv_number(csv), "%" PRIu64, out_of);
    csv_end_row(csv);
}

static void write_recording(Csv *csv, const Profile *profile)
{
    const Header *header = &profile->recording->header;
    g_autoptr(GArray) facts = describe_header(header);
    g_autofree char *seconds = g_strdup_printf("%.6f", profile_seconds(profile));
    write_fact(csv, "header", "", "recording", profile->recording->name);
    write_facts(csv, "header", "", facts);
    if (profile->recording->is_timed)
        write_fact(csv, "header", "", "seconds", seconds);
    for (uint32_t i = 0; i < profile->event_count; i++) {
        g_autoptr(GArray) attributes = describe_event(header, event_at(&header->events, i));
        g_autofree char *samples = g_strdup_printf("%" PRIu64, profile->events[i].total.samples);
        write_fact(csv, "event", profile->events[i].name, "samples", samples);
        write_facts(csv, "event", profile->events[i].name, attributes);
    }
    const GPtrArray *parts = profile->recording->parts;
    for (size_t i = 0; parts && i < parts->len; i++) {
        g_autoptr(GArray) own = describe_part(parts->pdata[i]);
        write_facts(csv, "file", ((const Recording *)parts->pdata[i])->name, own);
    }
}

/* Each sample is in one row, so that a spreadsheet can add them up. */
static void write_shortfall(Csv *csv, const Shortfall *shortfall)
{
    if (!shortfall->causes->len)
        write_count(csv, (const char *[]){shortfall->key, "", "", ""}, 0, shortfall->out_of);
    for (size_t i = 0; i < shortfall->causes->len; i++) {
        const TrustCause *cause = &g_array_index(shortfall->causes, TrustCause, i);
        const char *cells[] = {shortfall->key, "", cause->name, cause->remedy};
        if (!cause->binaries->len)
            write_count(csv, cells, cause->samples, shortfall->out_of);
        for (size_t j = 0; j < cause->binaries->len; j++) {
            const TrustBinary *binary = &g_array_index(cause->binaries, TrustBinary, j);
            cells[1] = binary->path;
            write_count(csv, cells, binary->samples, shortfall->out_of);
        }
    }
}

void info_write_csv(Output *output, const Trust *trust)
{
    const GPtrArray *warnings = trust->profile->warnings;
    g_autofree char *verdict = trust_verdict(trust);
    Csv csv = {.text = output->text};
    const char *const titles[] = {"section", "subject", "key", "value", "samples", "out_of"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        csv_text(&csv, titles[i]);
    csv_end_row(&csv);
    write_recording(&csv, trust->profile);
    for (size_t i = 0; i < SHORTFALLS; i++)
        write_shortfall(&csv, &trust->shortfalls[i]);
    for (size_t i = 0; i < warnings->len; i++)
        write_fact(&csv, "warning", "", "", warnings->pdata[i]);
    write_fact(&csv, "verdict", "", trust_is_sound(trust) ? "sound" : "doubtful", verdict);
}
