#include "binary/types.h"

/* Unions of unions can have exponentially many ways to a byte. */
enum { MAX_TRIES = 4096 };

static bool holds(const DataType *type, size_t index, uint64_t offset)
{
    const DataMember *member = &type->members[index];
    const bool is_at_end = type->kind == TYPE_UNION || index + 1 == type->member_count;
    return offset >= member->offset &&
           (offset - member->offset < member->size || (is_at_end && member->type->is_open_ended));
}

static bool has_element(const DataType *type, uint64_t offset)
{
    return type->kind == TYPE_ARRAY && type->element->size && (offset < type->size || type->is_open_ended);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth of a type is bounded
static bool has_data(const DataType *type, uint64_t offset, int *tries)
{
    if (has_element(type, offset))
        return has_data(type->element, offset % type->element->size, tries);
    if (!data_type_has_members(type))
        return offset < type->size;
    for (size_t i = 0; i < type->member_count && type->members[i].offset <= offset && *tries > 0; i++)
        if (holds(type, i, offset) && --*tries &&
            has_data(type->members[i].type, offset - type->members[i].offset, tries))
            return true;
    return false;
}

static const DataMember *member_at(const DataType *type, uint64_t offset, int *tries)
{
    const DataMember *first = NULL;
    for (size_t i = 0;
         data_type_has_members(type) && i < type->member_count && type->members[i].offset <= offset; i++) {
        const DataMember *member = &type->members[i];
        if (!holds(type, i, offset))
            continue;
        if (has_data(member->type, offset - member->offset, tries))
            return member;
        first = first ? first : member;
    }
    return first;
}

size_t data_type_path(const DataType *type, uint64_t offset, TypeStep steps[MAX_TYPE_DEPTH])
{
    size_t count = 0;
    int tries = MAX_TRIES;
    for (uint64_t start = 0; count < MAX_TYPE_DEPTH; count++) {
        const DataMember *member = member_at(type, offset - start, &tries);
        if (member) {
            steps[count] = (TypeStep){member, 0, member->type, start + member->offset};
        } else if (has_element(type, offset - start)) {
            const uint64_t index = (offset - start) / type->element->size;
            steps[count] = (TypeStep){NULL, index, type->element, start + index * type->element->size};
        } else {
            break;
        }
        type = steps[count].type;
        start = steps[count].offset;
    }
    return count;
}

/* Returns false if pointers disagree, or if that cannot be told. */
// NOLINTNEXTLINE(misc-no-recursion): the depth of a type is bounded
static bool find_pointer(const DataType *type, uint64_t offset, const DataType **found, int *tries)
{
    if (!type->has_pointers)
        return true;
    if (type->kind == TYPE_POINTER && !offset) {
        *found = *found ? *found : type;
        return data_type_equal(*found, type);
    }
    if (has_element(type, offset))
        return find_pointer(type->element, offset % type->element->size, found, tries);
    for (size_t i = 0; i < type->member_count && type->members[i].offset <= offset; i++)
        if (holds(type, i, offset) &&
            (!--*tries ||
             !find_pointer(type->members[i].type, offset - type->members[i].offset, found, tries)))
            return false;
    return true;
}

const DataType *data_type_pointer_at(const DataType *type, uint64_t offset)
{
    const DataType *found = NULL;
    return type && find_pointer(type, offset, &found, &(int){MAX_TRIES}) ? found : NULL;
}
