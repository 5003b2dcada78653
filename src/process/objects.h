/* What a mapping's path stands for: its name in reports, and the binary behind it. */
#pragma once

#include "perfdata/recording.h"
#include "perfdata/side_band.h"
#include "process/address_space.h"

typedef struct {
    const Recording *recording;
    BinaryStore *binaries;
    GPtrArray *all;    /* of SharedObject, by id; the first are [unknown] in each CpuMode */
    GHashTable *known; /* by path and build id */
} ObjectList;

ObjectList object_list_new(const Recording *recording, BinaryStore *binaries);
void object_list_clear(ObjectList *list);

static inline const SharedObject *object_at(const ObjectList *list, uint32_t id)
{
    return g_ptr_array_index(list->all, id);
}

/* Fills in all but `since`. Returns false for a record that maps nothing. */
bool object_list_map(ObjectList *list, const SideBand *record, Mapping *mapping);

static inline CpuMode mode_of_record(uint16_t misc)
{
    const unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    return mode < CPU_MODES ? (CpuMode)mode : MODE_UNKNOWN;
}
