#include "binary/locations.h"

#include <dwarf.h>

LocationReader location_reader(DebugUnit *unit)
{
    LocationReader reader = {unit, .swapped = debug_sections_swapped(unit->sections)};
    dwarf_cu_info(unit->root.cu, &reader.version, NULL, NULL, NULL, NULL, &reader.address_size,
                  &reader.offset_size);
    dwarf_lowpc(&unit->head, &reader.lowest_address);
    reader.addresses = debug_unit_addresses(unit);
    if (unit->split) {
        reader.lists = unit->location_lists;
        reader.list_table = reader.offset_size == 8 ? 20 : 12; /* just after the header */
    } else {
        reader.lists = debug_section(unit->sections, reader.version >= 5 ? DEBUG_LOCLISTS : DEBUG_LOC);
        reader.list_table = entry_number(&unit->root, DW_AT_loclists_base, 0);
    }
    return reader;
}

static uint64_t table_item(Bytes table, uint64_t start, uint64_t index, size_t size, bool swapped)
{
    Cursor cursor = cursor_over(table, swapped);
    cursor_take(&cursor, start);
    cursor_array(&cursor, index, size);
    return cursor_unsigned(&cursor, size);
}

static uint64_t take_indexed_address(const LocationReader *reader, Cursor *cursor)
{
    return table_item(reader->addresses, 0, cursor_uleb128(cursor), reader->address_size, reader->swapped);
}

bool location_list_open(LocationList *list, const LocationReader *reader, Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(entry, name, &attribute))
        return false;
    *list = (LocationList){reader, .base = reader->lowest_address, .end = UINT64_MAX};
    Dwarf_Block block;
    if (dwarf_formblock(&attribute, &block) == 0) {
        list->is_single = true;
        list->expression = cursor_over((Bytes){block.data, block.length}, reader->swapped);
        return true;
    }
    Dwarf_Word offset;
    if (dwarf_formudata(&attribute, &offset) != 0)
        return false;
    if (dwarf_whatform(&attribute) == DW_FORM_loclistx)
        offset = reader->list_table +
                 table_item(reader->lists, reader->list_table, offset, reader->offset_size, reader->swapped);
    list->list = cursor_over(reader->lists, reader->swapped);
    cursor_take(&list->list, offset);
    return true;
}

typedef enum { LIST_ENDS, LIST_GOES_ON, LIST_HAS_RANGE } ListStep;

/* Before DWARF 5. */
static ListStep take_address_pair(LocationList *list)
{
    const size_t size = list->reader->address_size;
    const uint64_t start = cursor_unsigned(&list->list, size), end = cursor_unsigned(&list->list, size);
    if (start == (size == 4 ? UINT32_MAX : UINT64_MAX)) {
        list->base = end;
        return LIST_GOES_ON;
    }
    list->start = list->base + start;
    list->end = list->base + end;
    return start || end ? LIST_HAS_RANGE : LIST_ENDS;
}

/* GNU's split DWARF 4 has the first four of these kinds, with a length of fixed size. */
static ListStep take_list_entry(LocationList *list)
{
    const LocationReader *reader = list->reader;
    Cursor *cursor = &list->list;
    switch (cursor_u8(cursor)) {
    case DW_LLE_base_addressx:
        list->base = take_indexed_address(reader, cursor);
        return LIST_GOES_ON;
    case DW_LLE_base_address:
        list->base = cursor_unsigned(cursor, reader->address_size);
        return LIST_GOES_ON;
    case DW_LLE_startx_endx:
        list->start = take_indexed_address(reader, cursor);
        list->end = take_indexed_address(reader, cursor);
        return LIST_HAS_RANGE;
    case DW_LLE_startx_length:
        list->start = take_indexed_address(reader, cursor);
        list->end = list->start + (reader->version >= 5 ? cursor_uleb128(cursor) : cursor_u32(cursor));
        return LIST_HAS_RANGE;
    case DW_LLE_offset_pair:
        list->start = list->base + cursor_uleb128(cursor);
        list->end = list->base + cursor_uleb128(cursor);
        return LIST_HAS_RANGE;
    case DW_LLE_default_location:
        list->start = list->end = 0;
        return LIST_HAS_RANGE;
    case DW_LLE_start_end:
        list->start = cursor_unsigned(cursor, reader->address_size);
        list->end = cursor_unsigned(cursor, reader->address_size);
        return LIST_HAS_RANGE;
    case DW_LLE_start_length:
        list->start = cursor_unsigned(cursor, reader->address_size);
        list->end = list->start + cursor_uleb128(cursor);
        return LIST_HAS_RANGE;
    default:
        return LIST_ENDS;
    }
}

static bool take_expression(LocationList *list)
{
    const LocationReader *reader = list->reader;
    while (cursor_left(&list->list)) {
        const ListStep step =
            reader->version >= 5 || reader->unit->split ? take_list_entry(list) : take_address_pair(list);
        if (step == LIST_ENDS)
            return false;
        if (step == LIST_GOES_ON)
            continue;
        const uint64_t size = reader->version >= 5 ? cursor_uleb128(&list->list) : cursor_u16(&list->list);
        list->expression = cursor_over(cursor_array(&list->list, size, 1), reader->swapped);
        list->piece_bits = 0;
        if (list->start < list->end)
            return true;
    }
    return false;
}

/* An expression's stack, as far as it is understood: one value, and perhaps a constant on top of it. */
typedef struct {
    Location *location;
    unsigned height;
    uint64_t constant;
    bool is_lost;
} Stack;

static void push(Stack *stack, uint64_t base, uint64_t offset)
{
    if (!stack->height++) {
        stack->location->base = (uint32_t)base;
        stack->location->offset = offset;
    } else {
        stack->is_lost |= stack->height > 2 || base != BASE_ZERO;
        stack->constant = offset;
    }
}

static void add(Stack *stack, unsigned height, uint64_t amount)
{
    stack->is_lost |= stack->height != height || stack->location->kind != PLACE_MEMORY;
    stack->location->offset += amount;
    stack->height = 1;
}

static uint64_t take_register(Cursor *cursor)
{
    const uint64_t number = cursor_uleb128(cursor);
    return number < BASE_CFA ? number : BASE_UNKNOWN;
}

static bool take_constant(const LocationReader *reader, uint8_t operation, Cursor *cursor, uint64_t *value)
{
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
        *value = operation - DW_OP_lit0;
    } else if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
        const size_t size = (size_t)1 << (operation - DW_OP_const1u) / 2;
        const uint64_t sign = (operation - DW_OP_const1u) % 2 ? UINT64_C(1) << (8 * size - 1) : 0;
        *value = (cursor_unsigned(cursor, size) ^ sign) - sign;
    } else if (operation == DW_OP_constu || operation == DW_OP_consts) {
        *value = cursor_leb128(cursor, operation == DW_OP_consts);
    } else if (operation == DW_OP_addr) {
        *value = cursor_unsigned(cursor, reader->address_size);
    } else if (operation == DW_OP_addrx || operation == DW_OP_constx || operation == DW_OP_GNU_addr_index ||
               operation == DW_OP_GNU_const_index) {
        *value = take_indexed_address(reader, cursor);
    } else {
        return false;
    }
    return true;
}

/* So that the pieces after one that is not understood are still found. */
static void skip_operands(const LocationReader *reader, uint8_t operation, Cursor *cursor)
{
    switch (operation) {
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
    case DW_OP_implicit_value:
        cursor_take(cursor, cursor_uleb128(cursor));
        break;
    case DW_OP_implicit_pointer:
    case DW_OP_GNU_implicit_pointer:
        cursor_take(cursor, reader->version > 2 ? reader->offset_size : reader->address_size);
        cursor_sleb128(cursor);
        break;
    case DW_OP_convert:
    case DW_OP_GNU_convert:
        cursor_uleb128(cursor);
        break;
    case DW_OP_deref_size:
    case DW_OP_pick:
        cursor_take(cursor, 1);
        break;
    default:
        if (operation < DW_OP_dup || operation > DW_OP_ne || operation == DW_OP_bra)
            cursor_take(cursor, UINT64_MAX);
    }
}

static bool apply_register(Stack *stack, uint8_t operation, Cursor *cursor)
{
    if ((operation >= DW_OP_reg0 && operation <= DW_OP_reg31) || operation == DW_OP_regx) {
        push(stack, operation == DW_OP_regx ? take_register(cursor) : (uint64_t)operation - DW_OP_reg0, 0);
        stack->location->kind = PLACE_VALUE;
    } else if ((operation >= DW_OP_breg0 && operation <= DW_OP_breg31) || operation == DW_OP_bregx) {
        const uint64_t base =
            operation == DW_OP_bregx ? take_register(cursor) : (uint64_t)operation - DW_OP_breg0;
        push(stack, base, (uint64_t)cursor_sleb128(cursor));
    } else {
        return false;
    }
    return true;
}

static void apply(const LocationReader *reader, Stack *stack, uint8_t operation, Cursor *cursor)
{
    Location *location = stack->location;
    uint64_t constant;
    switch (operation) {
    case DW_OP_fbreg:
        push(stack, BASE_FRAME, (uint64_t)cursor_sleb128(cursor));
        break;
    case DW_OP_call_frame_cfa:
        push(stack, BASE_CFA, 0);
        break;
    case DW_OP_plus_uconst:
        add(stack, 1, cursor_uleb128(cursor));
        break;
    case DW_OP_plus:
    case DW_OP_minus:
        add(stack, 2, operation == DW_OP_plus ? stack->constant : -stack->constant);
        break;
    case DW_OP_deref:
        stack->is_lost |= location->kind != PLACE_MEMORY;
        location->kind = PLACE_INDIRECT;
        break;
    case DW_OP_stack_value:
        location->kind = location->kind == PLACE_INDIRECT ? PLACE_MEMORY : PLACE_VALUE;
        break;
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address:
        location->base = location->base == BASE_ZERO ? BASE_THREAD : BASE_UNKNOWN;
        break;
    case DW_OP_GNU_uninit:
        stack->is_lost = true;
        break;
    default:
        if (take_constant(reader, operation, cursor, &constant)) {
            push(stack, BASE_ZERO, constant);
        } else if (!apply_register(stack, operation, cursor)) {
            stack->is_lost = true;
            skip_operands(reader, operation, cursor);
        }
    }
}

/* Returns whether the piece is of whole bytes. */
static bool end_piece(LocationList *list, uint8_t operation, Location *location)
{
    const uint64_t start = list->piece_bits,
                   size = cursor_uleb128(&list->expression) * (operation == DW_OP_piece ? 8 : 1);
    const bool is_shifted = operation == DW_OP_bit_piece && cursor_uleb128(&list->expression);
    list->piece_bits += size;
    location->piece_offset = (uint32_t)(start / 8);
    location->piece_size = (uint32_t)(size / 8);
    return size && !is_shifted && (start | size) % 8 == 0 && (start | size) <= UINT32_MAX;
}

static bool take_piece(LocationList *list, Location *location)
{
    Cursor *cursor = &list->expression;
    *location = (Location){list->start, list->end, PLACE_MEMORY, .base = BASE_UNKNOWN};
    Stack stack = {.location = location};
    while (cursor_left(cursor)) {
        const uint8_t operation = cursor_u8(cursor);
        if (operation == DW_OP_piece || operation == DW_OP_bit_piece) {
            stack.is_lost |= !end_piece(list, operation, location);
            break;
        }
        apply(list->reader, &stack, operation, cursor);
    }
    return !stack.is_lost && stack.height == 1 && location->base != BASE_UNKNOWN && !cursor->overrun &&
           (location->piece_size || !list->piece_bits);
}

bool location_list_next(LocationList *list, Location *location)
{
    while (cursor_left(&list->expression) || take_expression(list))
        if (take_piece(list, location))
            return true;
    return false;
}
