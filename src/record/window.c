#include "record/window.h"

#include "perfdata/header.h"
#include "perfdata/sample.h"
#include "record/ledger.h"

#include <math.h>

enum {
    STREAM_HEADER_SIZE = 16,
    LONGEST_LIFE = 6,          /* in half-lives */
    SETTLING_TIME = 500000000, /* how far, in nanoseconds, one processor's records may lag another's */
};

/* A sample, or a record that tells of lost ones. */
typedef struct {
    double expiry;
    uint64_t time;
    uint32_t pid, tid, size;
} Life;

struct Window {
    size_t most_bytes;
    GString *unread;
    GString *preamble; /* what perf says of the recording */
    Header header;     /* only its events are of use */
    Ledger *ledger;
    GString *samples;
    GArray *lives; /* one for each of the samples */
    GRand *chance;
    double now;      /* in half-lives */
    uint64_t latest; /* of the records' times */
    bool has_begun;
};

Window *window_new(size_t most_bytes)
{
    Window *window = g_new(Window, 1);
    *window = (Window){.most_bytes = most_bytes,
                       .unread = g_string_new(NULL),
                       .preamble = g_string_new(NULL),
                       .ledger = ledger_new(),
                       .samples = g_string_new(NULL),
                       .lives = g_array_new(FALSE, FALSE, sizeof(Life)),
                       .chance = g_rand_new_with_seed(0)};
    header_init(&window->header);
    return window;
}

void window_free(Window *window)
{
    g_string_free(window->unread, TRUE);
    g_string_free(window->preamble, TRUE);
    header_clear(&window->header);
    ledger_free(window->ledger);
    g_string_free(window->samples, TRUE);
    g_array_unref(window->lives);
    g_rand_free(window->chance);
    g_free(window);
}

void window_fade(Window *window, double half_lives)
{
    window->now += half_lives;
    g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
    const uint64_t settled = window->latest - MIN(window->latest, SETTLING_TIME);
    LedgerNeeds needs = {sampled, settled, settled};
    size_t from = 0, to = 0, count = 0;
    for (size_t i = 0; i < window->lives->len; i++) {
        const Life life = g_array_index(window->lives, Life, i);
        if (life.expiry >= window->now) {
            memmove(window->samples->str + to, window->samples->str + from, life.size);
            to += life.size;
            g_array_index(window->lives, Life, count++) = life;
            g_hash_table_add(sampled, GUINT_TO_POINTER(life.pid));
            g_hash_table_add(sampled, GUINT_TO_POINTER(life.tid));
            needs.oldest = MIN(needs.oldest, life.time);
        }
        from += life.size;
    }
    g_string_truncate(window->samples, to);
    g_array_set_size(window->lives, count);
    ledger_prune(window->ledger, &needs);
}

static void add_fading(Window *window, const Record *record, Life life)
{
    const double lifetime = -log2(1 - g_rand_double(window->chance));
    life.expiry = window->now + MIN(lifetime, LONGEST_LIFE);
    life.size = record->size;
    g_array_append_val(window->lives, life);
    g_string_append_len(window->samples, (const char *)record->body.at - RECORD_HEADER_SIZE, record->size);
    while (window->samples->len > window->most_bytes)
        window_fade(window, 0.5);
}

static void add_kernel_record(Window *window, const Record *record)
{
    const EventList *events = &window->header.events;
    window->has_begun = true;
    Sample sample = {.pid = NOT_RECORDED, .tid = NOT_RECORDED};
    if (record->type != PERF_RECORD_SAMPLE)
        sample.time = record_time(events, record);
    else if (!sample_read(&(SampleReader){.list = events}, record, &sample))
        return;
    window->latest = MAX(window->latest, sample.time);
    if (record->type == PERF_RECORD_SAMPLE || record->type == PERF_RECORD_LOST)
        add_fading(window, record, (Life){.time = sample.time, .pid = sample.pid, .tid = sample.tid});
    else
        ledger_add(window->ledger, record, sample.time);
}

/* `end` is past any data that follows the record. */
static bool add_perf_record(Window *window, const Record *record, const uint8_t *end, GError **error)
{
    const uint32_t type = record->type;
    const uint8_t *start = record->body.at - RECORD_HEADER_SIZE;
    if (type == RECORD_ATTRIBUTE || type == RECORD_TRACING_DATA || type == RECORD_BUILD_ID ||
        type == RECORD_EVENT_UPDATE || type == RECORD_FEATURE)
        g_string_append_len(window->preamble, (const char *)start, end - start);
    if (type == RECORD_ATTRIBUTE && !header_apply_record(&window->header, record, error))
        return false;
    /* Each of those samples counts from the one before, which may have faded. */
    return !(event_list_fields(&window->header.events) & PERF_SAMPLE_READ) ||
           fail(error, "counters that samples read (:S) cannot be shown live; use `hotlens record`");
}

bool window_feed(Window *window, const void *bytes, size_t size, GError **error)
{
    GString *unread = g_string_append_len(window->unread, bytes, (gssize)size);
    if (!window->preamble->len) {
        if (unread->len < STREAM_HEADER_SIZE)
            return true;
        if (!header_check_magic((Bytes){(const uint8_t *)unread->str, unread->len}, NULL))
            return fail(error, "perf wrote something other than a recording");
        g_string_append_len(window->preamble, unread->str, STREAM_HEADER_SIZE);
        g_string_erase(unread, 0, STREAM_HEADER_SIZE);
    }
    Cursor cursor = cursor_over((Bytes){(const uint8_t *)unread->str, unread->len}, false);
    size_t used = 0;
    Record record;
    for (; record_next(&cursor, &record); used = unread->len - cursor_left(&cursor)) {
        Cursor body = record.body;
        if (record.type == RECORD_TRACING_DATA)
            cursor_take(&cursor, cursor_u32(&body));
        if (cursor.overrun)
            break;
        if (record.type < RECORD_FIRST_OF_PERF)
            add_kernel_record(window, &record);
        else if (!add_perf_record(window, &record, cursor.at, error))
            return false;
    }
    g_string_erase(unread, 0, (gssize)used);
    return !record_is_damaged(&record) || fail(error, "perf wrote a damaged record");
}

bool window_has_begun(const Window *window)
{
    return window->has_begun;
}

void window_write(const Window *window, Output *output)
{
    g_string_append_len(output->text, window->preamble->str, (gssize)window->preamble->len);
    ledger_write(window->ledger, output->text);
    output_write(output, window->samples->str, window->samples->len);
}
