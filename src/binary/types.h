/* The types of a program's data, as its DWARF describes them. binary/variables.h gives the first ones.
 *
 * A type never changes, lives as long as the store, and may be used by any thread. It comes with all that it
 * holds by value, while a pointer's target is read only when it is followed. Typedefs and qualifiers are seen
 * through. Many units describe the same type, so types are compared by `id` and never by address.
 *
 * No type holds itself by value, however damaged the file. What is damaged or beyond a limit is incomplete.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_TYPE_DEPTH = 128, /* of members and elements within each other */
    MAX_TYPE_MEMBERS = 1 << 16,
    MAX_TYPE_NAME = 4096, /* bytes; a longer name is cut, and ends in "..." */
};
#define MAX_TYPE_SIZE (UINT64_C(1) << 48)

typedef enum {
    TYPE_VOID, /* also what cannot be read */
    TYPE_BASE,
    TYPE_ENUM,
    TYPE_POINTER, /* or reference */
    TYPE_ARRAY,
    TYPE_STRUCT, /* or class */
    TYPE_UNION,  /* or a Rust enum with data, whose members are its tag and its variants */
    TYPE_FUNCTION,
} TypeKind;

typedef struct DataType DataType;

typedef struct {
    const char *name;      /* NULL for an anonymous member and for a base class */
    const DataType *type;  /* never NULL */
    uint64_t offset, size; /* in bytes. For a bit field, those that hold any of its bits */
    uint32_t bit_size;     /* 0 unless it is a bit field */
    uint8_t bit_offset;    /* how many bits of its first byte come before it */
    bool is_base, is_variant;
} DataMember;

struct DataType {
    TypeKind kind;
    /* Such as "struct order *", "long int[4]", "std::vector<int>" or "&[u8]". An anonymous struct has the
     * name of its typedef, or else is "struct" with `is_anonymous`. */
    const char *name;
    uint64_t size;
    uint64_t id; /* a hash of the name, size and layout: the same in every unit, binary and run */

    /* By offset, and as declared where that is equal; without virtual base classes, which have no fixed
     * place. For a function, its parameters in order, `this` included, all at offset 0. */
    const DataMember *members;
    uint32_t member_count;
    uint32_t depth; /* 0 without members or elements */

    const DataType *element; /* of an array; for a function, what it returns */
    uint64_t count;          /* of elements; 0 if flexible or unknown */

    bool is_anonymous;
    bool is_incomplete; /* only declared, or defined differently by several units, or damaged */
    bool is_open_ended; /* is or ends in an array of [], [0] or [1], which may reach beyond `size` */
    bool is_float;      /* a floating-point number or a vector, which travel in vector registers */
    bool has_pointers;  /* is or holds one */
};

static inline bool data_type_equal(const DataType *a, const DataType *b)
{
    return a == b || (a && b && a->id == b->id);
}

static inline bool data_type_has_members(const DataType *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

/* What a pointer points to, which may be void. NULL for any other kind, and for NULL. Pointers of one name
 * have one id, so two of them are surely alike only if their targets are too. */
const DataType *data_type_target(const DataType *pointer);

typedef struct {
    const DataMember *member; /* NULL for an element of an array */
    uint64_t index;           /* of the element */
    const DataType *type;
    uint64_t offset; /* of its start, within the outermost type */
} TypeStep;

/* The members and elements that hold a byte, outermost first, and how many there are. The path ends early in
 * a hole. Of members that overlap it takes the first that has data there. */
size_t data_type_path(const DataType *type, uint64_t offset, TypeStep steps[MAX_TYPE_DEPTH]);

/* The pointer that starts at `offset`, which may be the type itself; or NULL. Where members overlap, all
 * those that have a pointer there must agree. */
const DataType *data_type_pointer_at(const DataType *type, uint64_t offset);
