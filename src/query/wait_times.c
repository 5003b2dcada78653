#include "query/wait_times.h"

#include "perfdata/sample.h"

bool wait_clip(Moment *wait, const NumberRange *spans, size_t count)
{
    if (wait->time >= MADE_UP_TIMES)
        return false;
    const uint64_t start = wait->time, end = start + MIN(wait->period, MADE_UP_TIMES - start);
    wait->period = 0;
    for (size_t i = count; i-- > 0;) {
        const uint64_t from = MAX(start, spans[i].first), to = MIN(end, MIN(spans[i].last, end) + 1);
        if (from < to) {
            wait->time = from;
            wait->period += to - from;
        }
    }
    return wait->period;
}
