#include "profile/branch_history.h"

/* No processor keeps more. */
enum { MAX_BRANCHES = 256 };

typedef struct {
    uint64_t source, target;
    uint32_t flags, cycles, iterations;
} Step;

static uint32_t read_steps(Step *steps, Bytes records, bool swapped)
{
    Cursor rest = cursor_over(records, swapped);
    uint32_t count = 0;
    for (Branch branch; count < MAX_BRANCHES && branch_next(&rest, &branch);)
        if (branch.source || branch.target)
            steps[count++] = (Step){branch.source, branch.target, branch.flags, branch.cycles, 1};
    return count;
}

static bool are_alike(const Step *a, const Step *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (a[i].source != b[i].source || a[i].target != b[i].target)
            return false;
    return true;
}

/* The fewest of the last kept steps that the next ones repeat, as far as those go; or 0. */
static uint32_t loop_length(const Step *steps, uint32_t kept, uint32_t next, uint32_t count)
{
    for (uint32_t length = 1; length <= kept; length++)
        if (are_alike(steps + kept - length, steps + next, MIN(length, count - next)))
            return length;
    return 0;
}

static uint32_t remove_loops(Step *steps, uint32_t count)
{
    uint32_t kept = 0;
    for (uint32_t next = 0; next < count;) {
        const uint32_t length = loop_length(steps, kept, next, count);
        if (length)
            steps[kept - length].iterations += next + length <= count;
        else
            steps[kept++] = steps[next];
        next += MAX(length, 1);
    }
    return kept;
}

static uint32_t place_of(Locator *locator, uint64_t address, uint32_t flags)
{
    Place place = locator_resolve_branch(locator, address);
    place.flags = flags;
    return locator_intern(locator, place);
}

void branch_history_add(Frames *frames, Locator *locator, const Sample *sample, bool swapped)
{
    if (sample->event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
        return;
    Step steps[MAX_BRANCHES];
    const uint32_t count = remove_loops(steps, read_steps(steps, sample->branches, swapped));
    if (!count)
        return;
    const bool has_stack = sample->event->sample_type & STACK_FIELDS;
    const uint32_t added = 2 * count + has_stack;
    frames->depth = MIN(frames->depth + added, MAX_FRAMES);
    memmove(frames->places + added, frames->places, (frames->depth - added) * sizeof *frames->places);
    uint32_t *next = frames->places;
    for (const Step *step = steps; step < steps + count; step++) {
        *next++ =
            place_of(locator, step->target, LOCATION_BRANCH_TARGET | step->flags << HISTORY_FLAGS_SHIFT);
        *next++ = place_of(locator, step->source,
                           LOCATION_BRANCH_SOURCE | step->cycles << HISTORY_CYCLES_SHIFT |
                               MIN(step->iterations, UINT8_MAX) << HISTORY_ITERATIONS_SHIFT);
    }
    if (has_stack)
        *next = locator_find(locator, mode_of_record(sample->misc), sample->ip, 0);
}
