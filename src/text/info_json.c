#include "text/info.h"

#include "base/json.h"
#include "perfdata/description.h"
#include "perfdata/recording.h"
#include "text/waits.h"

static void write_members(Json *json, const GArray *facts)
{
    for (size_t i = 0; i < facts->len; i++)
        json_string(json, g_array_index(facts, Fact, i).key, g_array_index(facts, Fact, i).value);
}

static void write_facts(Json *json, const char *key, const GArray *facts)
{
    json_begin_object(json, key);
    write_members(json, facts);
    json_end_object(json);
}

/* Returns `facts`. */
static GArray *fit_for_readers(GArray *facts, bool is_shared)
{
    for (guint i = facts->len; is_shared && i-- > 0;)
        if (g_strv_contains((const char *[]){"host", "command", NULL}, g_array_index(facts, Fact, i).key))
            g_array_remove_index(facts, i);
    return facts;
}

static void write_recording(Json *json, const Profile *profile, bool is_shared)
{
    const Header *header = &profile->recording->header;
    g_autoptr(GArray) facts = fit_for_readers(describe_header(header), is_shared);
    json_string(json, "recording", profile->recording->name);
    write_facts(json, "header", facts);
    if (profile->recording->is_timed)
        json_double(json, "seconds", profile_seconds(profile));
    else
        json_string(json, "seconds", NULL);
    json_begin_array(json, "events");
    for (uint32_t i = 0; i < profile->event_count; i++) {
        g_autoptr(GArray) attributes = describe_event(header, event_at(&header->events, i));
        json_begin_object(json, NULL);
        json_string(json, "name", profile->events[i].name);
        json_unsigned(json, "samples", profile->events[i].total.samples);
        json_unsigned(json, "period", profile->events[i].total.period);
        write_facts(json, "attributes", attributes);
        json_end_object(json);
    }
    json_end_array(json);
    const GPtrArray *parts = profile->recording->parts;
    if (!parts)
        return;
    json_begin_object(json, "files");
    for (size_t i = 0; i < parts->len; i++) {
        const Recording *part = parts->pdata[i];
        g_autoptr(GArray) own = fit_for_readers(describe_part(part), is_shared);
        json_begin_object(json, part->name);
        write_members(json, own);
        waits_append_json(json, part, profile->part_machines->pdata[i]);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_cause(Json *json, const TrustCause *cause)
{
    json_begin_object(json, NULL);
    json_string(json, "cause", cause->name);
    json_unsigned(json, "samples", cause->samples);
    json_string(json, "remedy", cause->remedy);
    json_begin_array(json, "binaries");
    for (size_t i = 0; i < cause->binaries->len; i++) {
        const TrustBinary *binary = &g_array_index(cause->binaries, TrustBinary, i);
        json_begin_object(json, NULL);
        json_string(json, "dso", binary->name);
        json_string(json, "path", binary->path);
        json_unsigned(json, "samples", binary->samples);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_shortfall(Json *json, const Shortfall *shortfall)
{
    json_begin_object(json, shortfall->key);
    json_unsigned(json, "samples", shortfall->samples);
    json_unsigned(json, "out_of", shortfall->out_of);
    json_begin_array(json, "causes");
    for (size_t i = 0; i < shortfall->causes->len; i++)
        write_cause(json, &g_array_index(shortfall->causes, TrustCause, i));
    json_end_array(json);
    json_end_object(json);
}

static void write_info(Json *json, const char *key, const Trust *trust, bool is_shared)
{
    g_autofree char *verdict = trust_verdict(trust);
    json_begin_object(json, key);
    write_recording(json, trust->profile, is_shared);
    waits_append_json(json, trust->profile->recording, trust->profile->machine);
    for (size_t i = 0; i < SHORTFALLS; i++)
        write_shortfall(json, &trust->shortfalls[i]);
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < trust->profile->warnings->len; i++)
        json_string(json, NULL, trust->profile->warnings->pdata[i]);
    json_end_array(json);
    json_bool(json, "sound", trust_is_sound(trust));
    json_string(json, "verdict", verdict);
    json_end_object(json);
}

void info_append_json(Json *json, const char *key, const Trust *trust)
{
    write_info(json, key, trust, false);
}

void info_append_shared_json(Json *json, const char *key, const Trust *trust)
{
    write_info(json, key, trust, true);
}

void info_write_json(Output *output, const Trust *trust)
{
    info_append_json(&(Json){.text = output->text}, NULL, trust);
    g_string_append_c(output->text, '\n');
}
