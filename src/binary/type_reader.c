#include "binary/type_reader.h"

#include "base/sort.h"
#include "binary/entries.h"
#include "binary/type_names.h"

#include <dwarf.h>

typedef struct {
    DataType type;
    DataReader *reader;
    Dwarf_Die entry;
    bool is_rust;
    _Atomic(const DataType *) target;
} PointerType;

static const DataType VOID_TYPE = {TYPE_VOID, "void", .id = 1},
                      UNKNOWN_TYPE = {TYPE_VOID, "?", .id = 2, .is_incomplete = true};

static const DataType *finish(DataType *type)
{
    uint64_t id = number_hash(number_hash(name_hash(0, type->name), type->kind), type->size);
    if (type->element) {
        id = number_hash(id, type->element->id);
        type->depth = type->element->depth + 1;
    }
    for (const DataMember *member = type->members;
         type->members && member < type->members + type->member_count; member++) {
        id = number_hash(name_hash(id, member->name ? member->name : ""), member->type->id);
        id = number_hash(number_hash(id, member->offset * 8 + member->bit_offset), member->bit_size);
        type->depth = MAX(type->depth, member->type->depth + 1);
        type->has_pointers |= type->kind != TYPE_FUNCTION && member->type->has_pointers;
    }
    type->id = id;
    return type->depth > MAX_TYPE_DEPTH || type->size > MAX_TYPE_SIZE ? &UNKNOWN_TYPE : type;
}

static DataType *new_type(DataReader *reader, TypeKind kind, const TypeName *name, uint64_t size)
{
    DataType *type =
        data_reader_keep(reader, g_malloc0(kind == TYPE_POINTER ? sizeof(PointerType) : sizeof(DataType)));
    *type = (DataType){kind, name->text, .size = size};
    return type;
}

static uint8_t address_size(Dwarf_Die *entry)
{
    uint8_t size = 0;
    dwarf_diecu(entry, &(Dwarf_Die){0}, &size, NULL);
    return size;
}

static const DataType *read_pointer(DataReader *reader, BareType *bare)
{
    PointerType *pointer =
        (PointerType *)new_type(reader, TYPE_POINTER, type_name(reader, bare), address_size(&bare->entry));
    pointer->type.has_pointers = true;
    pointer->reader = reader;
    pointer->entry = bare->entry;
    pointer->is_rust = reader->is_rust;
    return finish(&pointer->type);
}

static uint64_t member_offset(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Block block;
    if (!dwarf_attr(entry, DW_AT_data_member_location, &attribute))
        return 0;
    if (dwarf_formblock(&attribute, &block) != 0)
        return entry_number(entry, DW_AT_data_member_location, UINT64_MAX);
    /* DWARF 2 writes every offset as an expression. Any other finds a virtual base class. */
    Cursor cursor = cursor_over((Bytes){block.data, block.length}, false);
    return cursor_u8(&cursor) == DW_OP_plus_uconst ? cursor_uleb128(&cursor) : UINT64_MAX;
}

static void place_bits(DataReader *reader, Dwarf_Die *entry, DataMember *member)
{
    uint64_t first = 8 * member->offset + entry_number(entry, DW_AT_data_bit_offset, 0);
    if (dwarf_hasattr(entry, DW_AT_bit_offset)) {
        /* The older attribute counts from the most significant bit of the storage unit. */
        const uint64_t above = entry_number(entry, DW_AT_bit_offset, 0),
                       unit = 8 * entry_number(entry, DW_AT_byte_size, member->size);
        const bool is_big_endian =
            debug_sections_swapped(debug_info_sections(reader->info)) != (G_BYTE_ORDER == G_BIG_ENDIAN);
        first += is_big_endian ? above : unit - above - member->bit_size;
    }
    member->offset = first / 8;
    member->bit_offset = first % 8;
    member->size = ((uint64_t)member->bit_offset + member->bit_size + 7) / 8;
}

static int compare_offsets(const void *a, const void *b)
{
    const DataMember *left = a, *right = b;
    return compare_numbers(left->offset, right->offset);
}

typedef struct {
    DataReader *reader;
    DataType *type;
    GArray *members;
    unsigned depth;
} MemberList;

static void keep_members(MemberList *list)
{
    g_array_sort(list->members, compare_offsets);
    list->type->member_count = list->members->len;
    list->type->members = data_reader_keep(
        list->reader, g_memdup2(list->members->data, list->members->len * sizeof(DataMember)));
    g_array_unref(list->members);
}

// NOLINTBEGIN(misc-no-recursion): types are made of types, and the depth is bounded
static const DataType *type_within(DataReader *reader, BareType *bare, unsigned depth);

static const DataType *type_of_owner(DataReader *reader, Dwarf_Die *owner, unsigned depth)
{
    BareType bare = bare_type_of(owner);
    return type_within(reader, &bare, depth + 1);
}

/* `nesting` is 1 for the tag of a Rust enum, and 2 for a variant. */
static void add_member(MemberList *list, Dwarf_Die *entry, unsigned nesting)
{
    DataMember member = {.offset = member_offset(entry)};
    /* Before DWARF 5, a static member is a declared one. */
    if (member.offset > MAX_TYPE_SIZE || dwarf_hasattr(entry, DW_AT_declaration))
        return;
    member.is_base = dwarf_tag(entry) == DW_TAG_inheritance;
    member.is_variant = nesting > 1;
    member.name = entry_string(entry, DW_AT_name);
    if (nesting == 1 && !member.name)
        member.name = "<tag>";
    member.type = type_of_owner(list->reader, entry, list->depth);
    member.size = member.type->size;
    member.bit_size = (uint32_t)entry_number(entry, DW_AT_bit_size, 0);
    if (member.bit_size)
        place_bits(list->reader, entry, &member);
    if (member.offset > list->type->size || list->members->len == MAX_TYPE_MEMBERS) {
        list->type->is_incomplete = true;
        return;
    }
    member.size = MIN(member.size, list->type->size - member.offset);
    g_array_append_val(list->members, member);
}

static void add_members(MemberList *list, Dwarf_Die *parent, unsigned nesting)
{
    Dwarf_Die child;
    int status = dwarf_child(parent, &child);
    for (; status == 0 && !list->type->is_incomplete; status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_member || tag == DW_TAG_inheritance) {
            add_member(list, &child, nesting);
        } else if ((tag == DW_TAG_variant_part && nesting == 0) || (tag == DW_TAG_variant && nesting == 1)) {
            list->type->kind = TYPE_UNION;
            add_members(list, &child, nesting + 1);
        }
    }
    list->type->is_incomplete |= status < 0;
}

static const DataType *read_aggregate(DataReader *reader, BareType *bare, unsigned depth)
{
    DataType *type = new_type(reader, bare->tag == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT,
                              type_name(reader, bare), entry_number(&bare->entry, DW_AT_byte_size, 0));
    Dwarf_Die namer = bare->namer;
    type->is_anonymous = !entry_to_owner(&namer, DW_AT_name);
    type->is_incomplete = dwarf_hasattr(&bare->entry, DW_AT_declaration);
    MemberList list = {reader, type, g_array_new(false, false, sizeof(DataMember)), depth};
    add_members(&list, &bare->entry, 0);
    keep_members(&list);
    for (size_t i = 0; i < type->member_count; i++)
        type->is_open_ended =
            type->members[i].type->is_open_ended || (type->kind == TYPE_UNION && type->is_open_ended);
    return finish(type);
}

/* Reading every unit's copy of a common type would be slow, and one from the same line is taken for one. */
static uint64_t definition_mark(Dwarf_Die *entry)
{
    const uint64_t line = entry_number(entry, DW_AT_decl_line, dwarf_dieoffset(entry));
    return number_hash(number_hash(0, line), entry_number(entry, DW_AT_byte_size, 0));
}

/* NULL if no unit defines it, or if they differ. */
static const DataType *find_definition(DataReader *reader, const char *name, unsigned depth)
{
    size_t count;
    const SortItem *items = data_reader_named(reader, INDEX_DEFINITIONS, name, &count);
    const DataType *found = NULL;
    uint64_t mark = 0;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Die entry;
        if (!data_reader_entry(reader, items[i].value, &entry) || (found && definition_mark(&entry) == mark))
            continue;
        const DataType *type = type_within(reader, &(BareType){entry, entry, dwarf_tag(&entry)}, depth + 1);
        if (found && found->id != type->id)
            return NULL;
        found = type;
        mark = definition_mark(&entry);
    }
    return found;
}

static const DataType *read_declared(DataReader *reader, BareType *bare, unsigned depth)
{
    g_autofree char *name = type_scoped_name(reader, &bare->entry);
    void *type = NULL;
    if (name && !g_hash_table_lookup_extended(reader->completions, name, NULL, &type)) {
        const bool is_rust = reader->is_rust;
        type = (void *)find_definition(reader, name, depth);
        reader->is_rust = is_rust;
        g_hash_table_insert(reader->completions, data_reader_keep(reader, g_strdup(name)), type);
    }
    return type ? type : read_aggregate(reader, bare, depth);
}

static const DataType *read_array(DataReader *reader, BareType *bare, unsigned depth)
{
    BareType inner = bare_type_of(&bare->entry);
    const DataType *element = type_within(reader, &inner, depth + 1);
    const TypeName *name = type_name(reader, &inner);
    uint64_t counts[MAX_DIMENSIONS], size;
    for (size_t i = array_dimensions(&bare->entry, counts); i--;) {
        if (__builtin_mul_overflow(counts[i], element->size, &size))
            return &UNKNOWN_TYPE;
        name = type_name_of_array(reader, name, counts[i]);
        DataType *type = new_type(reader, TYPE_ARRAY, name, size);
        type->element = element;
        type->count = counts[i];
        type->is_open_ended = counts[i] <= (reader->is_rust ? 0 : 1);
        type->is_float = dwarf_hasattr(&bare->entry, DW_AT_GNU_vector);
        type->has_pointers = element->has_pointers;
        element = finish(type);
    }
    return element;
}

static const DataType *read_function(DataReader *reader, BareType *bare, unsigned depth)
{
    DataType *type = new_type(reader, TYPE_FUNCTION, type_name(reader, bare), 0);
    type->element = type_of_owner(reader, &bare->entry, depth);
    MemberList list = {reader, type, g_array_new(false, false, sizeof(DataMember)), depth};
    Dwarf_Die child;
    for (int status = dwarf_child(&bare->entry, &child); status == 0 && list.members->len < MAX_TYPE_MEMBERS;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        const DataType *own = type_of_owner(reader, &child, depth);
        const DataMember parameter = {entry_string(&child, DW_AT_name), own, .size = own->size};
        g_array_append_val(list.members, parameter);
    }
    keep_members(&list);
    return finish(type);
}

static const DataType *read_scalar(DataReader *reader, BareType *bare, unsigned depth)
{
    DataType *type = new_type(reader, bare->tag == DW_TAG_enumeration_type ? TYPE_ENUM : TYPE_BASE,
                              type_name(reader, bare), entry_number(&bare->entry, DW_AT_byte_size, 0));
    const uint64_t encoding = entry_number(&bare->entry, DW_AT_encoding, 0);
    type->is_float = encoding == DW_ATE_float || encoding == DW_ATE_complex_float;
    if (bare->tag == DW_TAG_ptr_to_member_type)
        type->size = (uint64_t)address_size(&bare->entry)
                     << (bare_type_of(&bare->entry).tag == DW_TAG_subroutine_type);
    else if (!type->size)
        type->size = type_of_owner(reader, &bare->entry, depth)->size;
    return finish(type);
}

static const DataType *read_type(DataReader *reader, BareType *bare, unsigned depth)
{
    if (tag_is_pointer(bare->tag))
        return read_pointer(reader, bare);
    if (tag_is_aggregate(bare->tag))
        return dwarf_hasattr(&bare->entry, DW_AT_declaration) ? read_declared(reader, bare, depth)
                                                              : read_aggregate(reader, bare, depth);
    switch (bare->tag) {
    case DW_TAG_array_type:
        return read_array(reader, bare, depth);
    case DW_TAG_subroutine_type:
    case DW_TAG_subprogram:
        return read_function(reader, bare, depth);
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_ptr_to_member_type:
        return read_scalar(reader, bare, depth);
    default:
        return &UNKNOWN_TYPE;
    }
}

static const DataType *type_within(DataReader *reader, BareType *bare, unsigned depth)
{
    if (!bare->tag)
        return &VOID_TYPE;
    const DataType *type = g_hash_table_lookup(reader->types, bare->namer.addr);
    if (type || depth > MAX_TYPE_DEPTH)
        return type ? type : &UNKNOWN_TYPE;
    /* This is what a type finds if it holds itself. */
    g_hash_table_insert(reader->types, bare->namer.addr, (void *)&UNKNOWN_TYPE);
    type = read_type(reader, bare, depth);
    g_hash_table_insert(reader->types, bare->namer.addr, (void *)type);
    return type;
}
// NOLINTEND(misc-no-recursion)

const DataType *type_of_entry(DataReader *reader, Dwarf_Die *owner)
{
    return type_of_owner(reader, owner, 0);
}

const DataType *type_of_function(DataReader *reader, Dwarf_Die *function)
{
    /* An instance may list its parameters in another order, or only some. */
    Dwarf_Die declared = *function;
    for (unsigned steps = 0;
         dwarf_hasattr(&declared, DW_AT_abstract_origin) && entry_to_origin(&declared, &steps);) {
    }
    const DataType *type = type_within(reader, &(BareType){declared, declared, dwarf_tag(&declared)}, 0);
    return type->kind == TYPE_FUNCTION ? type : NULL;
}

const DataType *data_type_target(const DataType *pointer)
{
    if (!pointer || pointer->kind != TYPE_POINTER)
        return NULL;
    PointerType *own = (PointerType *)pointer;
    if (!own->target) {
        pthread_mutex_lock(&own->reader->lock);
        own->reader->is_rust = own->is_rust;
        own->target = type_of_entry(own->reader, &own->entry);
        data_reader_release(own->reader);
    }
    return own->target;
}
