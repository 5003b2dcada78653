#include "perfdata/recording.h"
#include "record/ledger.h"
#include "record/window.h"

#include "../unit.h"

#include <sys/mman.h>
#include <unistd.h>

enum { SAMPLE_SIZE = 24, EXEC = PERF_RECORD_MISC_COMM_EXEC };

/* A record is known by its time, which is also its last word. */
static void add(Ledger *ledger, uint32_t type, uint16_t misc, const uint64_t body[5], uint64_t time)
{
    struct {
        struct perf_event_header header;
        uint64_t body[5], time;
    } bytes = {{type, misc, sizeof bytes}, .time = time};
    memcpy(bytes.body, body, sizeof bytes.body);
    Cursor cursor = cursor_over((Bytes){(const uint8_t *)&bytes, sizeof bytes}, false);
    Record record;
    assert_true(record_next(&cursor, &record));
    ledger_add(ledger, &record, time);
}

static uint64_t ids(uint32_t first, uint32_t second)
{
    uint64_t word;
    memcpy(&word, (uint32_t[]){first, second}, sizeof word);
    return word;
}

static void add_task(Ledger *ledger, uint32_t type, uint32_t pid, uint32_t tid, uint32_t parent,
                     uint64_t time)
{
    add(ledger, type, 0, (uint64_t[5]){ids(pid, parent), ids(tid, parent)}, time);
}

static void add_map(Ledger *ledger, uint32_t pid, uint64_t start, uint64_t size, uint64_t time)
{
    add(ledger, PERF_RECORD_MMAP, 0, (uint64_t[5]){ids(pid, pid), start, size}, time);
}

static void add_name(Ledger *ledger, uint32_t pid, uint16_t misc, uint64_t time)
{
    add(ledger, PERF_RECORD_COMM, misc, (uint64_t[5]){ids(pid, pid)}, time);
}

/* Prunes twice, since the first time must leave all that the second needs to know. */
static void assert_keeps(Ledger *ledger, uint32_t sampled_id, uint64_t oldest, const char *times)
{
    g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
    g_hash_table_add(sampled, GUINT_TO_POINTER(sampled_id));
    for (int round = 0; round < 2; round++)
        ledger_prune(ledger, &(LedgerNeeds){sampled, 100, oldest});
    g_autoptr(GString) bytes = g_string_new(NULL), kept = g_string_new(NULL);
    ledger_write(ledger, bytes);
    Cursor cursor = cursor_over((Bytes){(const uint8_t *)bytes->str, bytes->len}, false);
    for (Record record; record_next(&cursor, &record);)
        g_string_append_printf(kept, "%s%u", kept->len ? " " : "",
                               (unsigned)load_u64(record.body.end - 8, false));
    assert_string_equal(kept->str, times);
}

static void an_ended_process_stays_until_its_samples_have_faded(void **state)
{
    Ledger *ledger = ledger_new();
    add_map(ledger, 1, 0x1000, 0x1000, 1);
    add_task(ledger, PERF_RECORD_FORK, 2, 2, 1, 2);
    add_map(ledger, 2, 0x2000, 0x1000, 3);
    add_task(ledger, PERF_RECORD_EXIT, 2, 2, 1, 5);
    assert_keeps(ledger, 2, 4, "1 2 3 5");
    assert_keeps(ledger, 1, 50, "1");
    ledger_free(ledger);
}

static void an_ended_parent_stays_until_its_child_runs_another_program(void **state)
{
    Ledger *ledger = ledger_new();
    add_map(ledger, 1, 0x1000, 0x1000, 1);
    add_task(ledger, PERF_RECORD_FORK, 2, 2, 1, 2);
    add_task(ledger, PERF_RECORD_EXIT, 1, 1, 0, 3);
    assert_keeps(ledger, 2, 50, "1 2 3");
    add_name(ledger, 2, EXEC, 60);
    add_map(ledger, 2, 0x5000, 0x1000, 61);
    assert_keeps(ledger, 2, 50, "1 2 3 60 61");
    assert_keeps(ledger, 2, 70, "60 61");
    ledger_free(ledger);
}

static void maps_outlast_the_first_thread_and_ended_threads_go(void **state)
{
    Ledger *ledger = ledger_new();
    add_map(ledger, 1, 0x1000, 0x1000, 1);
    add_task(ledger, PERF_RECORD_FORK, 1, 2, 1, 2);
    add_task(ledger, PERF_RECORD_FORK, 1, 3, 1, 3);
    add_task(ledger, PERF_RECORD_EXIT, 1, 3, 0, 4);
    add_task(ledger, PERF_RECORD_EXIT, 1, 1, 0, 5);
    assert_keeps(ledger, 0, 50, "1 2 5");
    ledger_free(ledger);
}

static void what_was_replaced_goes_unless_a_child_inherited_it(void **state)
{
    Ledger *ledger = ledger_new();
    add_map(ledger, 1, 0x8000, 0x1000, 1);
    add_task(ledger, PERF_RECORD_FORK, 2, 2, 1, 2);
    add_map(ledger, 1, 0x8000, 0x2000, 3);
    add_name(ledger, 1, 0, 4);
    add_name(ledger, 1, 0, 5);
    add_map(ledger, 1, 0x7000, 0x3000, 6);
    assert_keeps(ledger, 1, 5, "1 2 3 4 5 6");
    assert_keeps(ledger, 1, 50, "1 2 5 6");
    ledger_free(ledger);
}

static Window *window_of_samples(size_t most_bytes, size_t count)
{
    const struct {
        char magic[8];
        uint64_t size;
        struct perf_event_header header;
        struct perf_event_attr attribute;
    } start = {"PERFILE2",
               16,
               {RECORD_ATTRIBUTE, 0, sizeof start - 16},
               {.size = sizeof start.attribute, .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME}};
    Window *window = window_new(most_bytes);
    for (size_t i = 0; i < sizeof start; i++)
        assert_true(window_feed(window, (const char *)&start + i, 1, NULL));
    for (size_t i = 0; i < count; i++) {
        const struct {
            struct perf_event_header header;
            uint64_t ip, time;
        } sample = {{PERF_RECORD_SAMPLE, 0, SAMPLE_SIZE}, 0x1000, i + 1};
        assert_true(window_feed(window, &sample, sizeof sample, NULL));
    }
    return window;
}

static size_t samples_in(const Window *window)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Output output = {.text = text, .descriptor = memfd_create("window", 0)};
    window_write(window, &output);
    g_autoptr(Recording) recording = recording_from_descriptor(output.descriptor, "window", NULL);
    close(output.descriptor);
    assert_non_null(recording);
    return recording->sample_records;
}

static void half_of_the_samples_fade_in_each_half_life(void **state)
{
    Window *window = window_of_samples(1 << 20, 40000);
    assert_int_equal(samples_in(window), 40000);
    window_fade(window, 1);
    assert_in_range(samples_in(window), 19500, 20500);
    window_fade(window, 2);
    assert_in_range(samples_in(window), 4700, 5300);
    window_fade(window, 3.01);
    assert_int_equal(samples_in(window), 0);
    window_free(window);
}

static void a_full_window_fades_faster(void **state)
{
    Window *window = window_of_samples((size_t)1000 * SAMPLE_SIZE, 40000);
    assert_in_range(samples_in(window), 600, 1000);
    window_free(window);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ended_process_stays_until_its_samples_have_faded),
        cmocka_unit_test(an_ended_parent_stays_until_its_child_runs_another_program),
        cmocka_unit_test(maps_outlast_the_first_thread_and_ended_threads_go),
        cmocka_unit_test(what_was_replaced_goes_unless_a_child_inherited_it),
        cmocka_unit_test(half_of_the_samples_fade_in_each_half_life),
        cmocka_unit_test(a_full_window_fades_faster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
