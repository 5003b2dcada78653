#include "profile/column_values.h"

static uint32_t place_of(Folder *folder, const Sample *sample, uint64_t address)
{
    return locator_find(&folder->locator, mode_of_record(sample->misc), address, 0);
}

uint64_t rare_column_value(Folder *folder, const Sample *sample, Column column)
{
    switch (column) {
    case COLUMN_TIME_SLICE:
        return sample->time - sample->time % folder->plan->time_quantum;
    case COLUMN_PROCESS_COMM:
        return (uintptr_t)folder->tracker.thread.process_name;
    case COLUMN_FILE:
        return (uintptr_t)folder->plan->recording->name;
    case COLUMN_HOST:
        return (uintptr_t)folder->plan->host;
    case COLUMN_MODE:
        return mode_of_record(sample->misc);
    case COLUMN_CGROUP:
        return sample->cgroup;
    case COLUMN_CODE_ADDRESS:
        return sample->ip;
    case COLUMN_DATA_ADDRESS:
        return sample->address;
    case COLUMN_PHYSICAL_ADDRESS:
        return sample->physical_address;
    case COLUMN_CODE_PAGE_SIZE:
        return sample->code_page_size;
    case COLUMN_DATA_PAGE_SIZE:
        return sample->data_page_size;
    case COLUMN_DATA_SOURCE:
        return sample->data_source;
    case COLUMN_TRANSACTION:
        return sample->transaction;
    case COLUMN_WEIGHT1:
    case COLUMN_WEIGHT2:
    case COLUMN_WEIGHT3:
        return weight_of(sample, column);
    case COLUMN_BRANCH_FLAGS:
        return folder->branch.flags;
    case COLUMN_BRANCH_CYCLES:
        return folder->branch.cycles;
    case COLUMN_BRANCH_SOURCE:
        return locator_intern(&folder->locator,
                              locator_resolve_branch(&folder->locator, folder->branch.source));
    case COLUMN_BLOCK_START:
        return locator_intern(&folder->locator,
                              locator_resolve_branch(&folder->locator, folder->block_start));
    case COLUMN_CODE:
        if (folder->plan->counting == COUNT_BLOCKS)
            return locator_intern(&folder->locator, locator_resolve_branch(&folder->locator, sample->ip));
        return place_of(folder, sample, sample->ip);
    case COLUMN_DATA:
        return place_of(folder, sample, sample->address);
    case COLUMN_DATA_OBJECT:
        return locator_intern(
            &folder->locator,
            (Place){.object =
                        locator_resolve(&folder->locator, mode_of_record(sample->misc), sample->address, 0)
                            .object});
    case COLUMN_CACHE_LINE:
        return place_of(folder, sample, sample->address & -folder->plan->cache_line_size);
    default:
        return 0;
    }
}
