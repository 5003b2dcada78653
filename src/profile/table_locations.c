#include "profile/table_profile.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "perfdata/table.h"
#include "process/machine.h"

/* Where a table's kernel is taken to be. Any address would do. */
#define KERNEL_BASE 0xffffffff81000000

/* What the frames of one object share. */
typedef struct {
    uint64_t build_id, path, kind;
    SharedObject *object;
} Owner;

enum { OWNER_WORDS = 3, CAN_BE_FOUND = 1, IS_JIT = 2 };

typedef struct {
    BinaryStore *binaries;
    const Progress *progress;
    Interner owners;
} Search;

static BuildId build_id_of(const char *hex)
{
    BuildId id = {0};
    for (; hex && *hex; hex += 2)
        id.bytes[id.size++] = g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]);
    return id;
}

/* NULL unless the very file is at hand. Without a build id, nothing could tell. */
static Binary *find_file(BinaryStore *binaries, const SharedObject *object, BinaryIdentity identity)
{
    if (object->mode == MODE_USER) {
        identity.kind = g_str_equal(object->path, "[vdso]") ? BINARY_VDSO : BINARY_ELF;
    } else {
        identity.kind = BINARY_KERNEL;
        identity.reference_name = TABLE_KERNEL_START;
        identity.reference_address = KERNEL_BASE;
    }
    Binary *binary = binary_store_get(binaries, &identity);
    Elf *elf = binary_open_elf(binary, ELF_CODE);
    if (!elf)
        return NULL;
    elf_end(elf);
    binary_symbols(binary, &(size_t){0});
    return binary;
}

static void find_binary(void *context, size_t index, unsigned worker)
{
    const Search *search = context;
    const Owner *owner = interner_record(&search->owners, index);
    SharedObject *object = owner->object;
    const BinaryIdentity identity = {BINARY_LISTED, object->path,
                                     .build_id = build_id_of(table_text(owner->build_id))};
    progress_update(search->progress, "Reading symbols", index, search->owners.count);
    if (owner->kind & CAN_BE_FOUND)
        object->binary = find_file(search->binaries, object, identity);
    if (!object->binary)
        object->binary = binary_store_get(search->binaries, &identity);
}

static const SharedObject *object_of(Search *search, ObjectList *objects, const TableFrame *frame)
{
    const CpuMode mode = frame->mark >> 32;
    const char *path = frame->object ? table_text(frame->object) : "[unknown]";
    if (g_str_equal(path, "[unknown]") && !frame->name && !frame->build_id)
        return object_at(objects, mode);
    /* A kernel's frame that has its run-time address cannot be placed in the file. */
    const bool is_placed = mode == MODE_USER || (mode == MODE_KERNEL && g_str_equal(path, KERNEL_NAME) &&
                                                 frame->offset <= INT32_MAX);
    const bool can_be_found = frame->build_id && is_placed && !(frame->mark & (MARK_JIT | MARK_NO_OFFSET));
    const uint64_t kind =
        pack_pair(mode, (can_be_found ? CAN_BE_FOUND : 0) | (frame->mark & MARK_JIT ? IS_JIT : 0));
    Owner *owner =
        intern_record(&search->owners, (uint64_t[]){frame->build_id, frame->object, kind}, OWNER_WORDS);
    if (!owner->object) {
        owner->object = object_list_add_listed(objects, path, mode);
        owner->object->is_jit = frame->mark & MARK_JIT;
    }
    return owner->object;
}

/* The table's name also serves where the file that was found is a stripped copy. */
static void name_location(Location *location, const TableFrame *frame)
{
    Binary *binary = location->object->binary;
    if (!binary)
        return;
    location->offset += binary_identity(binary)->reference_address;
    location->is_in_binary = binary_address_of(binary, location->offset, &location->address);
    if (location->is_in_binary)
        location->symbol = binary_symbol_at(binary, location->address);
    if (!location->symbol && frame->name)
        location->symbol = binary_listed_symbol(
            binary, table_text(frame->name),
            frame->symbol_offset < frame->offset ? location->address - frame->symbol_offset : 0);
}

void table_add_locations(Profile *profile, const LoadOptions *options)
{
    const Interner *frames = &profile->recording->table->values.frames;
    ObjectList *objects = &profile->machine->objects;
    Search search = {objects->binaries, &options->progress, interner_new(OWNER_WORDS, sizeof(uint64_t))};
    profile->location_count = frames->count;
    profile->locations = table_memory_new(frames->count * sizeof(Location));
    for (uint32_t id = 0; id < frames->count; id++) {
        const TableFrame *frame = interner_record(frames, id);
        profile->locations[id] =
            (Location){object_of(&search, objects, frame), .offset = frame->offset, .address = frame->offset,
                       .flags = (frame->mark & MARK_CALLER ? LOCATION_CALLER : 0) |
                                (frame->mark & MARK_INFERRED ? LOCATION_INFERRED : 0) |
                                (frame->mark & MARK_UNPLACED ? LOCATION_UNPLACED : 0)};
    }
    parallel_for(options->jobs, search.owners.count, find_binary, &search);
    for (uint32_t id = 0; id < frames->count; id++)
        name_location(&profile->locations[id], interner_record(frames, id));
    interner_clear(&search.owners);
}
