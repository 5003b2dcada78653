#include "query/selection.h"

Selection *selection_new(const FrameSet *frames, const Filter *filter, GError **error)
{
    const Profile *profile = frames->profile;
    Selection *selection = g_new(Selection, 1);
    *selection = (Selection){*profile, frames, .bases = g_new(Cost, profile->event_count)};
    for (uint32_t event = 0; event < profile->event_count; event++)
        selection->bases[event] = profile->events[event].total;
    return selection;
}

void selection_free(Selection *selection)
{
    if (!selection)
        return;
    g_free(selection->bases);
    g_free(selection);
}
