/* What a mapping's path stands for: its name in reports, and the binary behind it. */
#pragma once

#include "perfdata/recording.h"
#include "perfdata/side_band.h"
#include "process/address_space.h"

typedef struct {
    const Recording *recording;
    BinaryStore *binaries;
    GPtrArray *all;      /* of SharedObject, by id; the first are [unknown] in each CpuMode */
    GHashTable *known;   /* by path and build id */
    GHashTable *tenants; /* by device and path, the last file that was mapped without a build id */
    Binary *kernel;      /* in a part of a combined recording, once it is mapped */
} ObjectList;

ObjectList object_list_new(const Recording *recording, BinaryStore *binaries);
void object_list_clear(ObjectList *list);

static inline const SharedObject *object_at(const ObjectList *list, uint32_t id)
{
    return g_ptr_array_index(list->all, id);
}

/* Fills in all but `since`. Returns false for a record that maps nothing. */
bool object_list_map(ObjectList *list, const SideBand *record, Mapping *mapping);

/* Memory with no file behind it that could name its code. */
bool is_anonymous_memory(const SideBand *map);

bool is_jit_dump_path(const char *path);

/* The code in the jitdump file that `map` maps. */
const SharedObject *object_list_jit_dump(ObjectList *list, const SideBand *map);

/* One function that the kernel generated. Offsets are distances from its start. */
const SharedObject *object_list_kernel_code(ObjectList *list, const char *name, uint64_t start);

/* One that a samples table names, as yet without its binary. */
SharedObject *object_list_add_listed(ObjectList *list, const char *path, CpuMode mode);

const SharedObject *object_list_copy_with_warning(ObjectList *list, const SharedObject *object,
                                                  const char *warning);
void object_list_warn_of_jit_memory(ObjectList *list, uint32_t pid, const char *warning);

static inline CpuMode mode_of_record(uint16_t misc)
{
    const unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    return mode < CPU_MODES ? (CpuMode)mode : MODE_UNKNOWN;
}
