#include "query/fields.h"

static uint64_t period_in_mode(const Profile *profile, const ProfileRow *row, CpuMode mode)
{
    return profile->locations[profile->nodes[row->stack].location].object->mode == mode ? row->cost.period
                                                                                        : 0;
}

static uint64_t kernel_period(const Profile *profile, const ProfileRow *row)
{
    return period_in_mode(profile, row, MODE_KERNEL);
}

static uint64_t user_period(const Profile *profile, const ProfileRow *row)
{
    return period_in_mode(profile, row, MODE_USER);
}

static uint64_t guest_kernel_period(const Profile *profile, const ProfileRow *row)
{
    return period_in_mode(profile, row, MODE_GUEST_KERNEL);
}

static uint64_t guest_user_period(const Profile *profile, const ProfileRow *row)
{
    return period_in_mode(profile, row, MODE_GUEST_USER);
}

enum { SELF, CHILDREN };

const Field all_fields[] = {
    [SELF] = {"overhead", "Overhead", FIELD_SHARE, .sum = SUM_PERIOD},
    [CHILDREN] = {"overhead_children", "Children", FIELD_SHARE, .sum = SUM_CHILDREN_PERIOD},
    {"overhead_sys", "sys", FIELD_SHARE, .measure = kernel_period},
    {"overhead_us", "usr", FIELD_SHARE, .measure = user_period},
    {"overhead_guest_sys", "guest sys", FIELD_SHARE, .measure = guest_kernel_period},
    {"overhead_guest_us", "guest usr", FIELD_SHARE, .measure = guest_user_period},
    {"sample", "Samples", FIELD_TOTAL, .sum = SUM_SAMPLES},
    {"period", "Period", FIELD_TOTAL, .sum = SUM_PERIOD},
    {0},
};

const Field *const self_field = &all_fields[SELF], *const children_field = &all_fields[CHILDREN];
