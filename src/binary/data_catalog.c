#include "binary/data_catalog.h"

#include "binary/binary_internal.h"
#include "binary/entries.h"
#include "binary/unit_index.h"

#include <dwarf.h>

/* Each makes its own copy of the types that it meets, so more would cost more than they save. */
enum { MAX_READERS = 8 };

typedef enum { HOME_INFO, HOME_SHARED_FILE, HOME_TYPES } UnitHome;

typedef struct {
    Once once;
    UnitIndex index;
} Unit;

struct DataCatalog {
    DebugInfo *info;
    DataReader readers[MAX_READERS];
    atomic_uint next_wait;

    Once units_once;
    GArray *offsets;  /* of SortItem, for each unit: the offset of its own entry, and a UnitHome */
    size_t own_count; /* those with HOME_INFO, which come first */
    Unit *units;

    atomic_size_t next_unit;
    Once whole_once;
    GArray *whole[INDEX_KINDS];
};

DataCatalog *data_catalog_new(DebugInfo *info)
{
    DataCatalog *catalog = g_new0(DataCatalog, 1);
    catalog->info = info;
    catalog->units_once = catalog->whole_once = ONCE_INIT;
    for (size_t i = 0; i < MAX_READERS; i++)
        catalog->readers[i] = (DataReader){PTHREAD_MUTEX_INITIALIZER, catalog, .info = info};
    return catalog;
}

static void free_unit(void *unit)
{
    debug_unit_clear(unit);
    g_free(unit);
}

static bool open_reader(DataReader *reader)
{
    reader->dwarf = debug_info_open(reader->info, DATA_SECTIONS);
    if (!reader->dwarf)
        return false;
    reader->units = g_hash_table_new_full(NULL, NULL, NULL, free_unit);
    reader->types = g_hash_table_new(NULL, NULL);
    reader->names = g_hash_table_new(NULL, NULL);
    reader->completions = g_hash_table_new(g_str_hash, g_str_equal);
    reader->memory = g_ptr_array_new_with_free_func(g_free);
    return true;
}

static void close_reader(DataReader *reader)
{
    g_clear_pointer(&reader->scopes, function_names_free);
    g_ptr_array_unref(reader->memory);
    g_hash_table_unref(reader->completions);
    g_hash_table_unref(reader->names);
    g_hash_table_unref(reader->types);
    g_hash_table_unref(reader->units);
    debug_info_close(reader->dwarf);
}

void data_catalog_free(DataCatalog *catalog)
{
    for (size_t i = 0; i < MAX_READERS; i++)
        if (catalog->readers[i].dwarf)
            close_reader(&catalog->readers[i]);
    for (size_t i = 0; catalog->offsets && i < catalog->offsets->len; i++)
        unit_index_clear(&catalog->units[i].index);
    for (IndexKind kind = 0; kind < INDEX_KINDS; kind++)
        g_clear_pointer(&catalog->whole[kind], g_array_unref);
    g_clear_pointer(&catalog->offsets, g_array_unref);
    g_free(catalog->units);
    g_free(catalog);
}

static void add_offsets(Dwarf *dwarf, UnitHome home, GArray *offsets)
{
    uint64_t signature, *if_of_types = home == HOME_TYPES ? &signature : NULL;
    size_t header_size;
    for (Dwarf_Off at = 0, next;
         offsets->len < MAX_INDEXED_UNITS &&
         dwarf_next_unit(dwarf, at, &next, &header_size, NULL, NULL, NULL, NULL, if_of_types, NULL) == 0;
         at = next)
        g_array_append_vals(offsets, &(SortItem){at + header_size, home}, 1);
}

static void list_units(DataCatalog *catalog, Dwarf *dwarf)
{
    catalog->offsets = g_array_new(false, false, sizeof(SortItem));
    add_offsets(dwarf, HOME_INFO, catalog->offsets);
    catalog->own_count = catalog->offsets->len;
    add_offsets(dwarf_getalt(dwarf), HOME_SHARED_FILE, catalog->offsets);
    add_offsets(dwarf, HOME_TYPES, catalog->offsets);
    catalog->units = g_new(Unit, catalog->offsets->len);
    for (size_t i = 0; i < catalog->offsets->len; i++)
        catalog->units[i] = (Unit){.once = ONCE_INIT};
}

static DataReader *lock_reader(DataCatalog *catalog)
{
    for (size_t i = 0; i < MAX_READERS; i++)
        if (pthread_mutex_trylock(&catalog->readers[i].lock) == 0)
            return &catalog->readers[i];
    DataReader *reader = &catalog->readers[catalog->next_wait++ % MAX_READERS];
    pthread_mutex_lock(&reader->lock);
    return reader;
}

DataReader *data_reader_take(Binary *binary)
{
    DataCatalog *catalog = binary->data_catalog;
    if (!debug_info_sections(catalog->info))
        return NULL;
    g_autoptr(DataReader) reader = lock_reader(catalog);
    if (!reader->dwarf && !open_reader(reader))
        return NULL;
    if (once_begin(&catalog->units_once)) {
        list_units(catalog, reader->dwarf);
        once_end(&catalog->units_once);
    }
    return g_steal_pointer(&reader);
}

void data_reader_release(DataReader *reader)
{
    pthread_mutex_unlock(&reader->lock);
}

void *data_reader_keep(DataReader *reader, void *memory)
{
    g_ptr_array_add(reader->memory, memory);
    return memory;
}

static DebugUnit *open_unit(DataReader *reader, size_t number)
{
    const DataCatalog *catalog = reader->catalog;
    DebugUnit *unit = g_hash_table_lookup(reader->units, &catalog->units[number]);
    if (!unit) {
        unit = g_new0(DebugUnit, 1);
        g_hash_table_insert(reader->units, &catalog->units[number], unit);
        const SortItem place = g_array_index(catalog->offsets, SortItem, number);
        Dwarf *dwarf = place.value == HOME_SHARED_FILE ? dwarf_getalt(reader->dwarf) : reader->dwarf;
        if (place.value != HOME_TYPES)
            debug_unit_open(unit, reader->info, dwarf, place.key, DATA_SECTIONS);
        else if (dwarf_offdie_types(dwarf, place.key, &unit->head))
            *unit = (DebugUnit){reader->info, debug_info_texts(reader->info),
                                debug_info_sections(reader->info), unit->head, .root = unit->head};
    }
    if (unit->root.addr && !reader->scopes)
        reader->scopes = function_names_new(unit);
    return unit->root.addr ? unit : NULL;
}

static const UnitIndex *index_of(DataReader *reader, size_t number)
{
    Unit *own = &reader->catalog->units[number];
    if (once_begin(&own->once)) {
        DebugUnit *unit = open_unit(reader, number);
        if (!unit || !unit_index_read(&own->index, unit, number))
            debug_info_complain_of_damage(reader->info);
        once_end(&own->once);
    }
    return &own->index;
}

const SortItem *data_reader_named(DataReader *reader, IndexKind kind, const char *name, size_t *count)
{
    size_t total = 0;
    const SortItem *items = reader ? data_reader_index(reader, kind, &total) : NULL;
    const uint64_t key = name_hash(0, name);
    const size_t first = first_key_from(items, total, key);
    for (*count = 0; first + *count < total && items[first + *count].key == key;)
        ++*count;
    return *count ? items + first : NULL;
}

bool data_reader_entry(DataReader *reader, uint64_t value, Dwarf_Die *entry)
{
    DebugUnit *unit = open_unit(reader, value >> ENTRY_DISTANCE_BITS);
    if (!unit)
        return false;
    const uint64_t language = entry_number(&unit->root, DW_AT_language, 0);
    reader->is_rust = language == DW_LANG_Rust;
    const uint64_t distance = value & ((UINT64_C(1) << ENTRY_DISTANCE_BITS) - 1);
    return dwarf_die_addr_die(dwarf_cu_getdwarf(unit->root.cu), (char *)unit->root.addr + distance, entry);
}

DebugUnit *data_reader_function_at(DataReader *reader, uint64_t address, Dwarf_Die *function)
{
    const DataCatalog *catalog = reader->catalog;
    Dwarf_Off offset;
    if (!debug_info_unit_at(reader->info, address, &offset))
        return NULL;
    const size_t number = first_key_from((void *)catalog->offsets->data, catalog->own_count, offset);
    uint64_t value;
    return number < catalog->own_count && unit_index_function_at(index_of(reader, number), address, &value) &&
                   data_reader_entry(reader, value, function)
               ? open_unit(reader, number)
               : NULL;
}

static GArray *join_indexes(DataReader *reader, IndexKind kind)
{
    GArray *whole = g_array_new(false, false, sizeof(SortItem));
    for (size_t i = 0; i < reader->catalog->offsets->len; i++) {
        const GArray *part = index_of(reader, i)->items[kind];
        if (part)
            g_array_append_vals(whole, part->data, part->len);
    }
    sort_by_key((void *)whole->data, whole->len);
    return whole;
}

const SortItem *data_reader_index(DataReader *reader, IndexKind kind, size_t *count)
{
    DataCatalog *catalog = reader->catalog;
    /* Whoever needs the index helps to make it. */
    for (size_t i; (i = catalog->next_unit++) < catalog->offsets->len;)
        index_of(reader, i);
    if (once_begin(&catalog->whole_once)) {
        for (IndexKind each = 0; each < INDEX_KINDS; each++)
            catalog->whole[each] = join_indexes(reader, each);
        once_end(&catalog->whole_once);
    }
    *count = catalog->whole[kind]->len;
    return (void *)catalog->whole[kind]->data;
}

size_t data_reader_unit_count(const DataReader *reader)
{
    return reader->catalog->offsets->len;
}

bool data_reader_root(DataReader *reader, size_t unit, Dwarf_Die *root)
{
    return data_reader_entry(reader, (uint64_t)unit << ENTRY_DISTANCE_BITS, root);
}
