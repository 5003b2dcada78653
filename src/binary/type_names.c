#include "binary/type_names.h"

#include "binary/entries.h"
#include "binary/types.h"

#include <dwarf.h>
#include <inttypes.h>

/* This only ends cycles in damaged files. */
enum { MAX_ALIASES = 256 };

static const TypeName VOID_NAME = {"void", 4}, UNKNOWN_NAME = {"?", 1};

bool tag_is_aggregate(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool tag_is_pointer(int tag)
{
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
}

static bool is_alias(int tag)
{
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type || tag == DW_TAG_immutable_type ||
           tag == DW_TAG_template_alias;
}

BareType bare_type_of(Dwarf_Die *owner)
{
    BareType type = {.entry = *owner};
    unsigned link = DW_AT_type;
    if (!entry_to_owner(&type.entry, link))
        return (BareType){0};
    for (size_t i = 0; i < MAX_ALIASES && entry_reference(&type.entry, link, &type.entry); i++) {
        type.tag = dwarf_tag(&type.entry);
        if (type.tag == DW_TAG_typedef)
            type.namer = type.entry;
        link = is_alias(type.tag) ? DW_AT_type : DW_AT_signature;
        if (link == DW_AT_type || dwarf_hasattr(&type.entry, link))
            continue;
        if (!type.namer.addr || dwarf_hasattr(&type.entry, DW_AT_name) ||
            !(tag_is_aggregate(type.tag) || type.tag == DW_TAG_enumeration_type))
            type.namer = type.entry;
        return type;
    }
    return (BareType){0};
}

static uint64_t dimension_of(Dwarf_Die *range)
{
    const uint64_t upper = entry_number(range, DW_AT_upper_bound, UINT64_MAX);
    const uint64_t count = entry_number(
        range, DW_AT_count, upper == UINT64_MAX ? 0 : upper + 1 - entry_number(range, DW_AT_lower_bound, 0));
    return count <= MAX_TYPE_SIZE ? count : 0;
}

size_t array_dimensions(Dwarf_Die *array, uint64_t counts[MAX_DIMENSIONS])
{
    size_t found = 0;
    counts[0] = 0;
    Dwarf_Die range;
    for (int status = dwarf_child(array, &range); status == 0 && found < MAX_DIMENSIONS;
         status = dwarf_siblingof(&range, &range))
        counts[found++] = dimension_of(&range);
    return MAX(found, 1);
}

/* Puts `before` and `after` on either side of the place for a variable's name. */
static const TypeName *surround(DataReader *reader, const TypeName *inner, const char *before,
                                const char *after)
{
    g_autoptr(GString) text = g_string_new_len(inner->text, (gssize)inner->split);
    const bool is_after_word = text->len && !strchr("*&( ", text->str[text->len - 1]);
    if (is_after_word && *before && strchr("*&(", *before))
        g_string_append_c(text, ' ');
    size_t split = g_string_append(text, before)->len;
    g_string_append(g_string_append(text, after), inner->text + inner->split);
    if (text->len > MAX_TYPE_NAME)
        split = g_string_append(g_string_truncate(text, MAX_TYPE_NAME - strlen("...")), "...")->len;
    TypeName *name = data_reader_keep(reader, g_malloc(sizeof *name + text->len + 1));
    *name = (TypeName){memcpy(name + 1, text->str, text->len + 1), split};
    return name;
}

static const TypeName *plain_name(DataReader *reader, const char *keyword, const char *text)
{
    return surround(reader, &(TypeName){keyword, strlen(keyword)}, text, "");
}

const TypeName *type_name_of_array(DataReader *reader, const TypeName *element, uint64_t count)
{
    if (reader->is_rust) {
        g_autofree char *text = g_strdup_printf("[%s; %" PRIu64 "]", element->text, count);
        return plain_name(reader, "", text);
    }
    g_autofree char *brackets = count ? g_strdup_printf("[%" PRIu64 "]", count) : g_strdup("[]");
    return surround(reader, element, "", brackets);
}

char *type_scoped_name(DataReader *reader, Dwarf_Die *entry)
{
    Dwarf_Die declaration = *entry;
    const char *name = entry_string(entry, DW_AT_name);
    for (unsigned steps = 0; entry_to_origin(&declaration, &steps);)
        name = name ? name : entry_string(&declaration, DW_AT_name);
    if (!name)
        return NULL;
    GString *text = g_string_new(name);
    if (!language_is_c(entry_language(&declaration)))
        function_names_prepend_scopes(reader->scopes, declaration, text);
    return g_string_free(text, false);
}

static const TypeName *name_of_tagged(DataReader *reader, BareType *type)
{
    g_autofree char *name = type_scoped_name(reader, &type->namer);
    const char *keyword = type->tag == DW_TAG_union_type         ? "union"
                          : type->tag == DW_TAG_enumeration_type ? "enum"
                          : type->tag == DW_TAG_class_type       ? "class"
                                                                 : "struct";
    if (!name)
        return plain_name(reader, keyword, "");
    if (reader->is_rust || type->tag == DW_TAG_class_type || type->namer.addr != type->entry.addr)
        return plain_name(reader, "", name);
    g_autofree char *prefix = g_strconcat(keyword, " ", NULL);
    return plain_name(reader, prefix, name);
}

// NOLINTBEGIN(misc-no-recursion): types are made of types, and the depth is bounded
static const TypeName *name_within(DataReader *reader, BareType *type, unsigned depth);

static const TypeName *name_of_owner(DataReader *reader, Dwarf_Die *owner, unsigned depth)
{
    BareType type = bare_type_of(owner);
    return name_within(reader, &type, depth + 1);
}

static const TypeName *name_of_pointer(DataReader *reader, BareType *type, unsigned depth)
{
    const char *own = entry_string(&type->entry, DW_AT_name);
    if (own && reader->is_rust)
        return plain_name(reader, "", own);
    const TypeName *target = name_of_owner(reader, &type->entry, depth);
    if (reader->is_rust)
        return plain_name(reader, "*const ", target->text);
    const char next = target->text[target->split];
    const bool needs_brackets = next == '[' || next == '(';
    const char *sign = type->tag == DW_TAG_reference_type          ? "(&"
                       : type->tag == DW_TAG_rvalue_reference_type ? "(&&"
                       : type->tag == DW_TAG_ptr_to_member_type    ? "(::*"
                                                                   : "(*";
    return surround(reader, target, sign + !needs_brackets, needs_brackets ? ")" : "");
}

static const TypeName *name_of_function(DataReader *reader, Dwarf_Die *function, unsigned depth)
{
    g_autoptr(GString) list = g_string_new("(");
    Dwarf_Die child;
    for (int status = dwarf_child(function, &child); status == 0 && list->len < MAX_TYPE_NAME;
         status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        if (tag != DW_TAG_formal_parameter && tag != DW_TAG_unspecified_parameters)
            continue;
        g_string_append(list, list->len > 1 ? ", " : "");
        g_string_append(list,
                        tag == DW_TAG_formal_parameter ? name_of_owner(reader, &child, depth)->text : "...");
    }
    return surround(reader, name_of_owner(reader, function, depth), "", g_string_append_c(list, ')')->str);
}

static const TypeName *read_name(DataReader *reader, BareType *type, unsigned depth)
{
    if (tag_is_aggregate(type->tag) || type->tag == DW_TAG_enumeration_type)
        return name_of_tagged(reader, type);
    if (tag_is_pointer(type->tag) || type->tag == DW_TAG_ptr_to_member_type)
        return name_of_pointer(reader, type, depth);
    if (type->tag == DW_TAG_subroutine_type || type->tag == DW_TAG_subprogram)
        return name_of_function(reader, &type->entry, depth);
    if (type->tag == DW_TAG_array_type) {
        uint64_t counts[MAX_DIMENSIONS];
        const TypeName *name = name_of_owner(reader, &type->entry, depth);
        for (size_t i = array_dimensions(&type->entry, counts); i--;)
            name = type_name_of_array(reader, name, counts[i]);
        return name;
    }
    const char *name = entry_string(&type->entry, DW_AT_name);
    return name ? plain_name(reader, "", name) : &UNKNOWN_NAME;
}

static const TypeName *name_within(DataReader *reader, BareType *type, unsigned depth)
{
    if (!type->tag)
        return &VOID_NAME;
    const TypeName *name = g_hash_table_lookup(reader->names, type->namer.addr);
    if (name || depth >= MAX_TYPE_DEPTH)
        return name ? name : &UNKNOWN_NAME;
    g_hash_table_insert(reader->names, type->namer.addr, (void *)&UNKNOWN_NAME);
    name = read_name(reader, type, depth);
    g_hash_table_insert(reader->names, type->namer.addr, (void *)name);
    return name;
}
// NOLINTEND(misc-no-recursion)

const TypeName *type_name(DataReader *reader, BareType *type)
{
    const uint64_t language = type->tag ? entry_language(&type->entry) : 0;
    if (language)
        reader->is_rust = language == DW_LANG_Rust;
    return name_within(reader, type, 0);
}
