#include "query/sample_accesses.h"

#include "binary/variables.h"

static const Location *location_in(const Profile *profile, uint32_t context, Column column)
{
    return &profile->locations[profile_column(profile, context, column)];
}

/* Most of a .bss is anonymous memory to the kernel, and data mappings may not be recorded at all. But a
 * binary's data is moved by as much as its code. */
static bool find_global(const Profile *profile, uint32_t context, GlobalVariable *global, uint64_t *offset)
{
    const uint64_t used = profile_column(profile, context, COLUMN_DATA_ADDRESS);
    const Location *data = location_in(profile, context, COLUMN_DATA),
                   *code = location_in(profile, context, COLUMN_CODE);
    const Location *known = data->is_in_binary ? data : code;
    if (!used || !known->is_in_binary)
        return false;
    const uint64_t address =
        known == data ? data->address
                      : used - profile_column(profile, context, COLUMN_CODE_ADDRESS) + code->address;
    if (!variables_global_at(known->object->binary, address, global))
        return false;
    *offset = address - global->start;
    return true;
}

/* The code knows best what lies in a global pool of bytes, and which part of a global it means. */
static void use_data_address(const Profile *profile, uint32_t context, Access *access)
{
    GlobalVariable global;
    uint64_t offset;
    if (access->status == ACCESS_STACK || access->status == ACCESS_CANARY ||
        access->status == ACCESS_NO_MEMORY || !find_global(profile, context, &global, &offset))
        return;
    const DataType *type = global.type;
    while (type->kind == TYPE_ARRAY && type->element->size) {
        type = type->element;
        offset %= type->size;
    }
    if (!type->size || (access->type && !data_type_equal(access->type, type) &&
                        (data_type_has_members(access->type) || !data_type_has_members(type))))
        return;
    access->status = ACCESS_RESOLVED;
    access->type = type;
    access->offset = offset;
    access->is_indexed = false;
}

Access *sample_accesses_find(const Profile *profile, unsigned jobs, const Progress *progress)
{
    g_autofree uint32_t *request_after = g_new0(uint32_t, profile->location_count); /* its index plus one */
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(AccessRequest));
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        const uint32_t index = sampled_location(profile, row);
        const Location *code = &profile->locations[index];
        if (request_after[index])
            continue;
        const AccessRequest request = {.binary = code->is_in_binary ? code->object->binary : NULL,
                                       .function = code->symbol,
                                       .address = code->address};
        request_after[index] = g_array_append_val(requests, request)->len;
    }
    accesses_find((void *)requests->data, requests->len, jobs, progress);

    Access *accesses = g_new(Access, profile->row_count);
    for (uint32_t i = 0; i < profile->row_count; i++) {
        const uint32_t request = request_after[sampled_location(profile, &profile->rows[i])] - 1;
        accesses[i] = g_array_index(requests, AccessRequest, request).access;
        if (profile_has_column(profile, COLUMN_DATA))
            use_data_address(profile, profile->rows[i].context, &accesses[i]);
    }
    return accesses;
}

Access *context_accesses_find(const Profile *profile, unsigned jobs)
{
    g_autofree Access *of_rows = sample_accesses_find(profile, jobs, &(Progress){0});
    Access *accesses = g_new(Access, profile->context_count);
    for (uint32_t context = 0; context < profile->context_count; context++)
        accesses[context] = (Access){.status = ACCESS_NO_CODE};
    for (uint32_t row = 0; row < profile->row_count; row++)
        accesses[profile->rows[row].context] = of_rows[row];
    return accesses;
}
