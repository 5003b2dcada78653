#include "text/waits.h"

#include "base/sort.h"
#include "base/text.h"
#include "perfdata/waits.h"
#include "process/machine.h"

enum { MOST_THREADS = 20 };

static double seconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

void waits_append_totals(GString *to, const Table *table)
{
    const Profile *profile = &table->report->selection->profile;
    for (uint32_t member = 0; member < table->group->count; member++)
        g_string_append_printf(to, "%s%.6f s %s",
                               member ? ", " : "# Waiting time: ", seconds(table_base(table, member).period),
                               profile->events[table->group->events[member]].name);
    g_string_append_c(to, '\n');
}

static const char *name_of(Machine *machine, const Life *life)
{
    if (!machine)
        return "unknown";
    const Epoch epoch = machine_epoch_at(machine, (Instant){life->to - 1, UINT64_MAX}).epoch;
    return machine_thread_at(machine, life->pid, life->tid, epoch).name;
}

static void append_life(GString *to, Machine *machine, const Life *life)
{
    g_string_append_printf(to, "%17u %10.3f", life->tid, seconds(life->to - life->from));
    for (LifePart part = 0; part < LIFE_PARTS; part++)
        g_string_append_printf(to, " %10.3f", seconds(life->times[part]));
    text_append_printable(g_string_append(to, "  "), name_of(machine, life));
    g_string_append_c(to, '\n');
}

void waits_append_lives(GString *to, const Recording *recording, Machine *machine)
{
    if (recording->wait_advice)
        g_string_append_printf(to, "\nWaiting time       unknown: %s\n", recording->wait_advice);
    const GArray *lives = recording->waits ? recording->waits->lives : NULL;
    if (!lives || !lives->len)
        return;
    g_autofree SortItem *order = g_new(SortItem, lives->len);
    for (size_t i = 0; i < lives->len; i++)
        order[i] = (SortItem){~g_array_index(lives, Life, i).times[LIFE_RUNNING], i};
    sort_by_key(order, lives->len);
    g_string_append_printf(to, "\nThreads, in seconds\n%17s %10s", "tid", "life");
    for (LifePart part = 0; part < LIFE_PARTS; part++)
        g_string_append_printf(to, " %10s", life_part_name(part));
    g_string_append_c(to, '\n');
    for (size_t i = 0; i < MIN(lives->len, MOST_THREADS); i++)
        append_life(to, machine, &g_array_index(lives, Life, order[i].value));
    if (lives->len > MOST_THREADS)
        g_string_append_printf(to, "%19sand %u more, which --format json lists\n", "",
                               lives->len - MOST_THREADS);
}

void waits_append_json(Json *json, const Recording *recording, Machine *machine)
{
    if (recording->wait_advice)
        json_string(json, "wait_advice", recording->wait_advice);
    if (!recording->waits)
        return;
    json_begin_array(json, "threads");
    for (size_t i = 0; i < recording->waits->lives->len; i++) {
        const Life *life = &g_array_index(recording->waits->lives, Life, i);
        json_begin_object(json, NULL);
        json_signed(json, "pid", (int32_t)life->pid);
        json_unsigned(json, "tid", life->tid);
        json_string(json, "comm", name_of(machine, life));
        json_unsigned(json, "life", life->to - life->from);
        for (LifePart part = 0; part < LIFE_PARTS; part++)
            json_unsigned(json, life_part_name(part), life->times[part]);
        json_end_object(json);
    }
    json_end_array(json);
}
