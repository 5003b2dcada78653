#include "process/objects.h"

#include "binary/binary.h"
#include "process/origin.h"

#include <inttypes.h>

typedef struct {
    SharedObject *object;
    FileNumber file;
    uint32_t pid;
    const char *path;
    int64_t overwritten; /* when a later file took the path or the inode, if the file's time tells; else 0 */
} Tenant;

/* Tenants go by their place: a path on a device. */
static guint hash_place(const void *tenant)
{
    return g_str_hash(((const Tenant *)tenant)->path) + ((const Tenant *)tenant)->file.minor;
}

static gboolean places_equal(const void *left, const void *right)
{
    const Tenant *a = left, *b = right;
    return a->file.major == b->file.major && a->file.minor == b->file.minor && g_str_equal(a->path, b->path);
}

static SharedObject *add_object(ObjectList *list, const char *name, const char *path, CpuMode mode)
{
    GStringChunk *texts = list->recording->texts;
    SharedObject *object = g_new(SharedObject, 1);
    *object = (SharedObject){.id = list->all->len,
                             .name = g_string_chunk_insert_const(texts, name),
                             .path = g_string_chunk_insert_const(texts, path),
                             .mode = mode};
    g_ptr_array_add(list->all, object);
    return object;
}

ObjectList object_list_new(const Recording *recording, BinaryStore *binaries)
{
    ObjectList list = {recording,
                       binaries,
                       g_ptr_array_new_with_free_func(g_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       g_hash_table_new_full(hash_place, places_equal, g_free, NULL),
                       NULL};
    for (unsigned mode = 0; mode < CPU_MODES; mode++)
        add_object(&list, "[unknown]", "[unknown]", mode);
    return list;
}

void object_list_clear(ObjectList *list)
{
    g_ptr_array_unref(list->all);
    g_hash_table_unref(list->known);
    g_hash_table_unref(list->tenants);
}

static char *object_key(CpuMode mode, const BinaryIdentity *identity)
{
    return g_strdup_printf("%u %" PRIx64 " %" PRIx64 " %s %s", mode, identity->reference_address,
                           identity->file.inode, build_id_hex(&identity->build_id).text, identity->path);
}

/* Without `has_binary`, the identity gives only the path. */
static SharedObject *object_for(ObjectList *list, const char *name, CpuMode mode, BinaryIdentity identity,
                                bool has_binary)
{
    identity = origin_complete(list, identity, has_binary);
    g_autofree char *key = object_key(mode, &identity);
    SharedObject *object = g_hash_table_lookup(list->known, key);
    if (!object) {
        object = add_object(list, name, identity.path, mode);
        object->is_mapped = true;
        object->binary = has_binary ? binary_store_get(list->binaries, &identity) : NULL;
        g_hash_table_insert(list->known, g_steal_pointer(&key), object);
    }
    return object;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

SharedObject *object_list_add_listed(ObjectList *list, const char *path, CpuMode mode)
{
    SharedObject *object = add_object(list, base_name(path), path, mode);
    object->is_mapped = true;
    return object;
}

/* …/snd-hda.ko.xz is [snd_hda]. */
static char *module_name(const char *path)
{
    const char *base = base_name(path), *extension = g_strrstr(base, ".ko");
    if (!extension || (extension[3] && extension[3] != '.'))
        return g_strdup(base);
    return g_strdelimit(g_strdup_printf("[%.*s]", (int)(extension - base), base), "-", '_');
}

static bool map_kernel(ObjectList *list, const SideBand *record, Mapping *mapping)
{
    const char *path = record->text;
    BinaryIdentity identity = {.path = path, .build_id = record->map.build_id};
    if (g_str_has_prefix(path, KERNEL_NAME)) {
        g_autofree char *kcore_dir = origin_kcore_dir(list);
        identity.kcore_dir = kcore_dir;
        identity.kind = BINARY_KERNEL;
        identity.path = KERNEL_NAME;
        identity.reference_name = path + strlen(KERNEL_NAME);
        identity.reference_address = record->map.offset;
        identity.mapped_size = record->map.size;
        mapping->object = object_for(list, KERNEL_NAME, MODE_KERNEL, identity, true);
        /* The same kernel of another boot may stand in for it. */
        mapping->bias =
            binary_identity(mapping->object->binary)->reference_address - identity.reference_address;
        list->kernel = list->recording->part_number ? mapping->object->binary : NULL;
        /* A recorder that may not see kernel addresses writes zeros. */
        if (!mapping->start && !mapping->end)
            mapping->end = UINT64_MAX;
        return true;
    }
    if (path[0] != '/' && path[0] != '[')
        return false;
    g_autofree char *name = module_name(path);
    identity.kind = BINARY_MODULE;
    identity.reference_address = mapping->start;
    mapping->object = object_for(list, name, MODE_KERNEL, identity, true);
    mapping->bias = -mapping->start;
    return true;
}

const SharedObject *object_list_kernel_code(ObjectList *list, const char *name, uint64_t start)
{
    const SharedObject *object =
        object_for(list, name, MODE_KERNEL, (BinaryIdentity){.kind = BINARY_KERNEL_CODE, .path = name}, true);
    ((SharedObject *)g_ptr_array_index(list->all, object->id))->kernel_start = start;
    return object;
}

bool is_anonymous_memory(const SideBand *map)
{
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "[stack",
                                           "/SYSV",  "[heap]",    "[anon:",         "[anon_shmem:"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (map->text[0] && map->text[1] == prefixes[i][1] && g_str_has_prefix(map->text, prefixes[i]))
            return true;
    /* A compiler that writes through one mapping and runs through another needs a nameless file. One with a
     * build id holds an ordinary program. */
    return g_str_has_prefix(map->text, "/memfd:") && !map->map.build_id.size;
}

bool is_jit_dump_path(const char *path)
{
    const char *name = base_name(path);
    return g_str_has_prefix(name, "jit-") && g_ascii_isdigit(name[strlen("jit-")]) &&
           g_str_has_suffix(name, ".dump");
}

static SharedObject *jit_object(ObjectList *list, BinaryKind kind, const char *path, uint32_t pid)
{
    g_autofree char *name = g_strdup_printf("[JIT] tid %d", (int)pid);
    SharedObject *object =
        object_for(list, name, MODE_USER, (BinaryIdentity){.kind = kind, .path = path, .pid = pid}, true);
    object->is_jit = true;
    return object;
}

static SharedObject *jit_memory(ObjectList *list, uint32_t pid)
{
    g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", (int)pid);
    return jit_object(list, BINARY_JIT_MAP, path, pid);
}

const SharedObject *object_list_jit_dump(ObjectList *list, const SideBand *map)
{
    return jit_object(list, BINARY_JIT_DUMP, map->text, map->pid);
}

const SharedObject *object_list_copy_with_warning(ObjectList *list, const SharedObject *object,
                                                  const char *warning)
{
    SharedObject *copy = g_memdup2(object, sizeof *object);
    copy->id = list->all->len;
    copy->warning = g_string_chunk_insert_const(list->recording->texts, warning);
    g_ptr_array_add(list->all, copy);
    return copy;
}

void object_list_warn_of_jit_memory(ObjectList *list, uint32_t pid, const char *warning)
{
    jit_memory(list, pid)->warning = g_string_chunk_insert_const(list->recording->texts, warning);
}

/* The maps that perf makes up for a running process have no generation. */
static bool is_same_file(const FileNumber *a, const FileNumber *b)
{
    return a->inode == b->inode && (!a->generation || !b->generation || a->generation == b->generation);
}

static void supersede(ObjectList *list, const Tenant *tenant)
{
    const BinaryIdentity before =
        origin_complete(list, (BinaryIdentity){.path = tenant->object->path, .file = tenant->file}, true);
    g_autofree char *key = object_key(MODE_USER, &before);
    g_hash_table_remove(list->known, key);
    BinaryIdentity identity = {
        .path = tenant->object->path, .file = tenant->file, .is_superseded = true, .pid = tenant->pid};
    origin_add(list, &identity);
    if (tenant->overwritten)
        identity.recording_time = tenant->overwritten - 1;
    tenant->object->binary = binary_store_get(list->binaries, &identity);
}

/* perf reads a path's build id when it ends, so that says nothing of a file that had the path earlier. */
static SharedObject *tenant_of_path(ObjectList *list, const BinaryIdentity *identity, uint64_t time)
{
    const FileNumber *file = &identity->file;
    Tenant tenant = {NULL, *file, identity->pid, identity->path, 0};
    Tenant *last = g_hash_table_lookup(list->tenants, &tenant);
    const int64_t mapped = origin_latest_time_of_day(list, time);
    if (last && !is_same_file(&last->file, file)) {
        supersede(list, last);
    } else if (last && (last->overwritten ? mapped < last->overwritten
                                          : !binary_identity(last->object->binary)->is_superseded)) {
        /* Every process of a build maps the same few files. */
        last->file = *file;
        last->pid = identity->pid;
        return last->object;
    }
    tenant.object = object_for(list, base_name(identity->path), MODE_USER, *identity, true);
    tenant.overwritten = origin_time_of_overwriting(list, *identity, mapped);
    if (tenant.overwritten)
        supersede(list, &tenant);
    g_hash_table_add(list->tenants, g_memdup2(&tenant, sizeof tenant));
    return tenant.object;
}

static void map_user(ObjectList *list, const SideBand *record, CpuMode mode, Mapping *mapping)
{
    const char *path = record->text;
    BinaryIdentity identity = {
        .kind = BINARY_ELF,
        .path = path,
        .build_id = record->map.build_id,
        .file = {record->map.major, record->map.minor, record->map.inode, record->map.generation},
        .pid = record->pid};
    const bool is_anonymous = is_anonymous_memory(record);
    if (is_anonymous && record->map.is_executable) {
        mapping->object = jit_memory(list, record->pid);
    } else if (is_anonymous || is_jit_dump_path(path)) {
        mapping->object = object_for(list, base_name(path), mode, identity, false);
    } else if (g_str_equal(path, "[vdso]")) {
        identity.kind = BINARY_VDSO;
        mapping->object = object_for(list, path, mode, identity, true);
        mapping->bias = -mapping->start;
    } else {
        mapping->object = path[0] != '[' && identity.file.inode && !identity.build_id.size
                              ? tenant_of_path(list, &identity, record->instant.time)
                              : object_for(list, base_name(path), mode, identity, path[0] != '[');
        mapping->bias = record->map.offset - mapping->start;
    }
}

bool object_list_map(ObjectList *list, const SideBand *record, Mapping *mapping)
{
    const CpuMode mode = mode_of_record(record->misc);
    *mapping = (Mapping){.start = record->map.start};
    if (__builtin_add_overflow(record->map.start, record->map.size, &mapping->end))
        mapping->end = UINT64_MAX;
    if (mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER)
        return false;
    if (mode != MODE_KERNEL)
        map_user(list, record, MODE_USER, mapping);
    else if (!map_kernel(list, record, mapping))
        return false;
    SharedObject *object = g_ptr_array_index(list->all, mapping->object->id);
    if (record->map.is_executable)
        object->code_size = MAX(object->code_size, record->map.size);
    if (mode == MODE_KERNEL)
        object->kernel_start = -mapping->bias;
    object->is_data = mode != MODE_KERNEL && !object->code_size;
    return true;
}
