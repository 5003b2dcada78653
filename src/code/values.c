#include "code/values.h"

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static int32_t common_stride(int64_t first, int64_t second)
{
    uint64_t a = magnitude(first), b = magnitude(second);
    while (b) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a > INT32_MAX ? 1 : (int32_t)a;
}

/* Addresses wrap around, and so must the sums of whatever bytes a function holds. */
static int64_t wrapping_sum(int64_t base, int64_t index, int64_t scale)
{
    return (int64_t)((uint64_t)base + (uint64_t)index * (uint64_t)scale);
}

static uint64_t remainder_of(int64_t offset, uint64_t size)
{
    const int64_t rest = offset % (int64_t)size;
    return (uint64_t)(rest < 0 ? rest + (int64_t)size : rest);
}

static bool has_layout(const DataType *type)
{
    return type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION && type->size && !type->is_incomplete;
}

static bool is_byte(const DataType *type)
{
    return type->kind == TYPE_BASE && type->size == 1;
}

bool value_is_specific(Value value)
{
    return value.kind == VALUE_POINTER && has_layout(value.type) && !is_byte(value.type);
}

Value value_pointing_to(const DataType *target, int64_t offset)
{
    if (!target)
        return ANY_VALUE;
    Value pointer = {.kind = VALUE_POINTER, .type = target, .offset = offset};
    for (; pointer.type->kind == TYPE_ARRAY; pointer.type = pointer.type->element)
        pointer.is_in_array = true;
    return pointer;
}

static Value as_number(Value value)
{
    return value.kind == VALUE_NUMBER ? value : ANY_VALUE;
}

Value value_add(Value base, Value index, int64_t scale)
{
    if (scale == 1 && index.kind != VALUE_NUMBER &&
        (base.kind == VALUE_NUMBER || base.kind == VALUE_UNSEEN || base.kind == VALUE_DISPUTED ||
         index.kind == VALUE_JUMP)) {
        const Value swapped = base;
        base = index;
        index = swapped;
    }
    if (base.kind == VALUE_JUMP || base.kind == VALUE_UNSEEN || base.kind == VALUE_DISPUTED)
        return base;
    if (base.kind != VALUE_NUMBER && index.kind >= VALUE_POINTER && index.kind <= VALUE_THREAD &&
        magnitude(scale) == 1) {
        const bool is_distance = scale < 0 && value_is_specific(base) &&
                                 data_type_equal(base.type, index.type) && base.offset == index.offset &&
                                 !base.stride && !index.stride;
        return is_distance
                   ? (Value){.kind = VALUE_NUMBER, .stride = common_stride((int64_t)base.type->size, 0)}
                   : ANY_VALUE;
    }
    index = as_number(index);
    base.offset = wrapping_sum(base.offset, index.offset, scale);
    if (!index.stride)
        return base;
    const int64_t stride = wrapping_sum(base.stride, index.stride, scale);
    const bool is_exact = base.kind == VALUE_NUMBER && magnitude(stride) <= INT32_MAX &&
                          (!base.stride || (base.origin && base.origin == index.origin));
    base.stride =
        is_exact ? (int32_t)stride : common_stride(base.stride, wrapping_sum(0, index.stride, scale));
    base.origin = is_exact ? index.origin : 0;
    return base;
}

Value value_multiply(Value a, Value b)
{
    const Value zero = value_at(VALUE_NUMBER, 0);
    if (value_is_exactly(a, VALUE_NUMBER))
        return value_add(zero, as_number(b), a.offset);
    return value_is_exactly(b, VALUE_NUMBER) ? value_add(zero, as_number(a), b.offset) : ANY_VALUE;
}

Value value_mask(Value value, int64_t mask)
{
    if (value_is_exactly(value, VALUE_NUMBER))
        return value_at(VALUE_NUMBER, value.offset & mask);
    /* Clearing the bits that alignment leaves free takes the tag off a pointer. */
    if (value.kind == VALUE_POINTER && mask < 0 && mask >= -8 && !value.offset && !value.stride)
        return value;
    return (Value){.kind = VALUE_NUMBER, .stride = common_stride(mask & (int64_t) - (uint64_t)mask, 0)};
}

/* The innermost array at `offset` that an index of this stride can be walking through. */
static const TypeStep *indexed_element(const DataType *type, int64_t offset, int32_t stride, TypeStep *steps)
{
    for (size_t i = offset < 0 ? 0 : data_type_path(type, (uint64_t)offset, steps); i-- > 0;)
        if (!steps[i].member && steps[i].type->size &&
            (stride == 1 || (uint64_t)stride % steps[i].type->size == 0))
            return &steps[i];
    return NULL;
}

static Access resolved(const DataType *type, uint64_t offset, bool is_indexed)
{
    return (Access){.status = ACCESS_RESOLVED, .type = type, .offset = offset, .is_indexed = is_indexed};
}

static Access locate_in_member_array(Value pointer, uint32_t size)
{
    TypeStep steps[MAX_TYPE_DEPTH];
    int64_t offset = pointer.offset;
    const TypeStep *element = indexed_element(pointer.type, offset, MAX(pointer.stride, 1), steps);
    if (!element && pointer.stride && (uint32_t)pointer.stride >= size) {
        /* Compilers fold the 1 of array[i - 1] into the displacement. */
        offset = wrapping_sum(offset, pointer.stride, 1);
        element = indexed_element(pointer.type, offset, pointer.stride, steps);
        if (element && element->type->size != (uint64_t)pointer.stride)
            element = NULL;
    }
    if (!element)
        return (Access){.status = (uint64_t)pointer.offset < pointer.type->size ? ACCESS_NO_TYPE
                                                                                : ACCESS_OUTSIDE_TYPE};
    const bool is_beyond = (uint64_t)offset >= pointer.type->size;
    return resolved(pointer.type, (uint64_t)offset - (is_beyond ? element->index * element->type->size : 0),
                    true);
}

Value value_into_variable(const DataType *type, int64_t offset, int32_t stride)
{
    Value pointer = value_pointing_to(type, offset);
    pointer.stride = common_stride(stride, 0);
    const bool is_stray =
        stride && !pointer.is_in_array && locate_in_member_array(pointer, 1).status != ACCESS_RESOLVED;
    return is_stray ? ANY_VALUE : pointer;
}

Access value_locate(Value pointer, uint32_t size)
{
    const DataType *type = pointer.type;
    if (!has_layout(type))
        return (Access){.status = ACCESS_NO_TYPE};
    const uint64_t within = remainder_of(pointer.offset, type->size);
    if (!data_type_has_members(type)) {
        /* Bytes that are taken a word at a time, in steps or at a distance, stand in for another type. */
        const bool is_disguise = is_byte(type) && size > 1 && size <= 8 && !pointer.is_in_array &&
                                 (pointer.stride || pointer.offset);
        return is_disguise ? (Access){.status = ACCESS_NO_TYPE} : resolved(type, within, false);
    }
    const bool is_inside = (uint64_t)pointer.offset < type->size;
    if (!pointer.stride && is_inside)
        return resolved(type, within, false);
    const bool steps_over_objects = (uint64_t)pointer.stride % type->size == 0;
    if (!steps_over_objects || (type->is_open_ended && !pointer.is_in_array)) {
        if (pointer.is_in_array)
            pointer.offset = (int64_t)within;
        const Access access = locate_in_member_array(pointer, size);
        if (access.status == ACCESS_RESOLVED || !steps_over_objects)
            return access;
    }
    /* Without a sign of an array, what lies past the end is as likely the rest of a larger struct. */
    return pointer.stride || pointer.is_in_array ? resolved(type, within, false)
                                                 : (Access){.status = ACCESS_OUTSIDE_TYPE};
}

/* Whether the pointer at `offset` is an end of a std::vector, as libstdc++ and libc++ name them. */
static bool bounds_a_vector(const DataType *type, uint64_t offset)
{
    static const char *const names[] = {"_M_start", "_M_finish", "__begin_", "__end_", NULL};
    TypeStep steps[MAX_TYPE_DEPTH];
    const size_t depth = data_type_path(type, offset, steps);
    const DataMember *member = depth ? steps[depth - 1].member : NULL;
    return member && member->name && g_strv_contains(names, member->name);
}

Value value_loaded_from(Value pointer)
{
    if (pointer.kind != VALUE_POINTER || !pointer.type->has_pointers)
        return pointer.kind == VALUE_DISPUTED ? pointer : ANY_VALUE;
    const Access access = value_locate(pointer, sizeof(uint64_t));
    if (access.status != ACCESS_RESOLVED)
        return ANY_VALUE;
    Value loaded = value_pointing_to(data_type_target(data_type_pointer_at(access.type, access.offset)), 0);
    if (loaded.kind == VALUE_POINTER && data_type_has_members(loaded.type))
        loaded.is_in_array |= bounds_a_vector(access.type, access.offset);
    return loaded;
}

/* The types that begin where a pointer points, outermost first. Returns how many. */
static size_t types_beginning_at(Value pointer, const DataType **types)
{
    const Access access = value_locate(pointer, 1);
    if (access.status != ACCESS_RESOLVED)
        return 0;
    size_t count = 0;
    if (!access.offset)
        types[count++] = access.type;
    TypeStep steps[MAX_TYPE_DEPTH];
    const size_t depth = data_type_path(access.type, access.offset, steps);
    for (size_t i = 0; i < depth; i++)
        if (steps[i].offset == access.offset && steps[i].type->kind != TYPE_ARRAY)
            types[count++] = steps[i].type;
    return count;
}

static bool is_among(const DataType *type, const DataType *const *types, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (data_type_equal(types[i], type))
            return true;
    return false;
}

static Value widen(Value old, Value other)
{
    if (old.offset != other.offset || old.stride != other.stride || old.origin != other.origin) {
        old.stride = common_stride(common_stride(old.stride, other.stride),
                                   wrapping_sum(old.offset, other.offset, -1));
        old.origin = 0;
    }
    old.is_in_array &= other.is_in_array;
    return old;
}

static Value join_pointers(Value old, Value other)
{
    if (data_type_equal(old.type, other.type)) {
        const Value wider = widen(old, other);
        if (wider.stride == old.stride || !has_layout(old.type) ||
            value_locate(wider, 1).status == ACCESS_RESOLVED)
            return wider;
    }
    if (old.type->kind == TYPE_VOID || other.type->kind == TYPE_VOID) /* as fresh from an allocator */
        return old.type->kind == TYPE_VOID ? other : old;
    const DataType *ours[MAX_TYPE_DEPTH + 1], *theirs[MAX_TYPE_DEPTH + 1];
    const size_t our_count = types_beginning_at(old, ours), their_count = types_beginning_at(other, theirs);
    for (size_t i = 0; their_count && i < our_count; i++) {
        /* Two structs that merely both begin with a number have nothing in common. */
        const bool is_chance = !data_type_has_members(ours[i]) && data_type_has_members(ours[0]) &&
                               data_type_has_members(theirs[0]);
        if (is_among(ours[i], theirs, their_count) && !is_chance)
            return data_type_equal(ours[i], old.type) ? old : value_pointing_to(ours[i], 0);
    }
    return value_at(VALUE_DISPUTED, 0);
}

static bool is_null(Value value)
{
    return value_is_exactly(value, VALUE_NUMBER) && !value.offset;
}

Value value_join(Value old, Value other)
{
    if (other.kind == VALUE_UNSEEN || old.kind == VALUE_DISPUTED)
        return old;
    if (old.kind == VALUE_UNSEEN || other.kind == VALUE_DISPUTED)
        return other;
    if (old.kind == other.kind && old.kind == VALUE_POINTER)
        return join_pointers(old, other);
    if (old.kind == other.kind)
        return old.kind == VALUE_JUMP && old.offset != other.offset ? ANY_VALUE : widen(old, other);
    /* The path on which a pointer is null is not the one that uses it. */
    if (is_null(old) || is_null(other))
        return is_null(old) ? other : old;
    return old.kind == VALUE_NUMBER || other.kind == VALUE_NUMBER ? ANY_VALUE : value_at(VALUE_DISPUTED, 0);
}

Value value_correct(Value found, Value declared)
{
    if (found.kind != VALUE_POINTER || !has_layout(found.type))
        return declared;
    if (!has_layout(declared.type))
        return declared.type->kind == TYPE_FUNCTION ? declared : found;
    Value start = found;
    start.offset = wrapping_sum(found.offset, declared.offset, -1);
    if (data_type_equal(found.type, declared.type)) {
        const bool is_neighbour =
            !remainder_of(start.offset, found.type->size) && (uint64_t)found.stride % found.type->size == 0;
        declared.is_in_array |= is_neighbour && (start.offset || found.stride || found.is_in_array);
        return declared;
    }
    if (is_byte(declared.type) && !start.offset && !start.stride)
        return found;
    const DataType *types[MAX_TYPE_DEPTH + 1];
    return is_among(declared.type, types, types_beginning_at(start, types)) ? found : declared;
}
