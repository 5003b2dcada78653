#include "cli/diff_views.h"

#include "cli/web_session.h"
#include "tui/diff_view.h"

/* From here on it is the view that shows when something is loading. */
static void silence(Comparison *comparison)
{
    for (Side side = BEFORE; side < SIDES; side++) {
        progress_bar_stop(&comparison->inputs[side].bar);
        comparison->explorers[side].progress = (Progress){0};
        binary_store_set_progress(comparison->explorers[side].binaries, (Progress){0});
    }
}

bool diff_show_on_screen(const DiffShow *show, Diff *diff, const Interactive *interactive, GError **error)
{
    Explorer *explorers = show->comparison->explorers;
    silence(show->comparison);
    g_autofree char *columns = listing_settings_columns(&interactive->listing);
    TuiOptions options;
    g_autoptr(Tui) tui = interactive_settle(interactive, show->input, columns, &options, error)
                             ? interactive_open(&explorers[AFTER], &options, show->warnings, error)
                             : NULL;
    if (!tui) {
        diff_free(diff);
        return false;
    }
    explorers[BEFORE].progress = explorers[AFTER].progress;
    diff_view_open(tui, &explorers[BEFORE], &show->question, diff, show->order);
    tui_run(tui);
    return true;
}

bool diff_show_in_browser(const DiffShow *show, Diff *diff, Listener *listener, const WebSettings *settings,
                          const ListingSettings *listing, GError **error)
{
    Comparison *comparison = show->comparison;
    const uint32_t event = diff->sides[AFTER].event;
    diff_free(diff);
    g_auto(Session) session = {0};
    if (!web_session_prepare(&session, show->input, show->question.options, listing, error))
        return false;
    session.options.splits_by_callee = false; /* only the diff's own table is */
    session.explorer = comparison->explorers[AFTER];
    comparison->explorers[AFTER].loaded = NULL;
    session.before = &comparison->explorers[BEFORE];
    session.diff_question = show->question;
    session.diff_options = comparison->options;
    session.diff_order = show->order;
    const bool is_open = session_open(&session, error);
    silence(comparison);
    session.explorer.progress = (Progress){0};
    session.first_event = event;
    return is_open && web_serve(listener, &session, settings, show->input->quiet, error);
}
