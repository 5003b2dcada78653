#include "base/memory.h"
#include "profile/time_order.h"

#include "../unit.h"

enum { BATCHES = 70, BATCH_MOMENTS = 1001, MOMENTS = BATCHES * BATCH_MOMENTS, ROWS_OF_LOG = 10 };

/* A moment's period is its place in the file. Times rise and fall, and many are equal. */
static Moment moment_at(uint64_t place)
{
    return (Moment){place % 5000 < 2500 ? place / 7 : place * 2654435761U % 9973, place,
                    .row = place % ROWS_OF_LOG};
}

/* The threads take their batches from the end, which the order must not show. */
static void assert_ordered(unsigned threads)
{
    MomentLog *logs[3];
    for (unsigned i = 0; i < threads; i++) {
        logs[i] = moment_log_new();
        logs[i]->first_row = i * ROWS_OF_LOG;
    }
    for (uint64_t batch = BATCHES; batch-- > 0;) {
        moment_log_begin(logs[batch % threads], batch);
        for (uint64_t i = 0; i < BATCH_MOMENTS; i++)
            *moment_log_extend(logs[batch % threads], 1) = moment_at(batch * BATCH_MOMENTS + i);
    }
    ProfileRow rows[G_N_ELEMENTS(logs) * ROWS_OF_LOG];
    for (uint32_t i = 0; i < G_N_ELEMENTS(rows); i++)
        rows[i] = (ProfileRow){.context = i / 2};
    Profile profile = {.rows = rows};
    moment_logs_join(&profile, logs, threads, threads);
    assert_int_equal(profile.moment_count, MOMENTS);
    for (const Moment *at = profile.moments; at < profile.moments + MOMENTS; at++) {
        const Moment logged = moment_at(at->period);
        assert_int_equal(at->time, logged.time);
        assert_int_equal(at->row, logged.row + at->period / BATCH_MOMENTS % threads * ROWS_OF_LOG);
        assert_int_equal(at->context, at->row / 2);
        assert_true(at == profile.moments || at[-1].time < at->time ||
                    (at[-1].time == at->time && at[-1].period < at->period));
    }
    table_memory_free(profile.moments, MOMENTS * sizeof(Moment));
}

static void moments_go_by_time_and_then_by_the_file_for_any_threads(void **state)
{
    assert_ordered(1);
    assert_ordered(3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moments_go_by_time_and_then_by_the_file_for_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
