#include "query/fields.h"

#include <linux/perf_event.h>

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

static uint64_t first_weight(const Profile *profile, const ProfileRow *row)
{
    return profile_column(profile, row->context, COLUMN_WEIGHT1) * row->cost.samples;
}

static uint64_t second_weight(const Profile *profile, const ProfileRow *row)
{
    return profile_column(profile, row->context, COLUMN_WEIGHT2) * row->cost.samples;
}

static uint64_t third_weight(const Profile *profile, const ProfileRow *row)
{
    return profile_column(profile, row->context, COLUMN_WEIGHT3) * row->cost.samples;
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
    {"weight1", "Weight1", FIELD_MEAN, .measure = first_weight, COLUMN_BIT(COLUMN_WEIGHT1),
     WEIGHT_REQUIREMENT},
    {"weight2", "Weight2", FIELD_MEAN, .measure = second_weight, COLUMN_BIT(COLUMN_WEIGHT2),
     WEIGHT_REQUIREMENT},
    {"weight3", "Weight3", FIELD_MEAN, .measure = third_weight, COLUMN_BIT(COLUMN_WEIGHT3),
     WEIGHT_REQUIREMENT},
    {0},
};

const Field block_fields[] = {
    {"cycles_share", "Sampled Cycles%", FIELD_SHARE, .sum = SUM_PERIOD},
    {"total_cycles", "Sampled Cycles", FIELD_TOTAL, .sum = SUM_PERIOD},
    {"mean_cycles_share", "Avg Cycles%", FIELD_SHARE, .sum = SUM_PERIOD, .of_mean = true},
    {"mean_cycles", "Avg Cycles", FIELD_MEAN, .sum = SUM_PERIOD},
    {0},
};

const Field *const self_field = &all_fields[SELF], *const children_field = &all_fields[CHILDREN];

const char *field_alias(const char *name)
{
    static const char *const aliases[][2] = {
        {"ins_lat", "weight2"}, {"p_stage_cyc", "weight3"}, {"retire_lat", "weight3"}};
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_ascii_strcasecmp(name, aliases[i][0]) == 0)
            return aliases[i][1];
    return name;
}
