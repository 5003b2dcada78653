#include "../unit.h"
#include "base/parallel.h"

enum { JOBS = 8, COUNT = 50000 };

typedef struct {
    unsigned visits[COUNT];
    size_t calls_by_worker[JOBS]; /* not atomic: the thread sanitizer objects if two calls share a worker */
    Once once;
    unsigned times_made;
} Tally;

static void visit(void *context, size_t index, unsigned worker)
{
    Tally *tally = context;
    if (once_begin(&tally->once)) {
        tally->times_made++;
        once_end(&tally->once);
    }
    tally->visits[index] += tally->times_made;
    tally->calls_by_worker[worker]++;
}

TEST(each_index_is_visited_once_and_sees_what_was_made_once)
{
    for (unsigned jobs = 1; jobs <= JOBS; jobs++) {
        Tally tally = {.once = ONCE_INIT};
        parallel_for(jobs, COUNT, visit, &tally);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(tally.visits[i], 1);
        size_t calls = 0;
        for (unsigned worker = 0; worker < jobs; worker++)
            calls += tally.calls_by_worker[worker];
        assert_int_equal(calls, COUNT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_index_is_visited_once_and_sees_what_was_made_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
