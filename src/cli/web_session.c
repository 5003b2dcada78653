#include "cli/web_session.h"

#include "text/info.h"
#include "text/messages.h"

bool web_session_prepare(Session *session, const Input *input, const QueryOptions *options,
                         const ListingSettings *listing, GError **error)
{
    *session = (Session){.options = *options, .names = input_name_style(input), .describe = info_append_json};
    session->options.inlines = input->inlines;
    return listing_settings_settle(listing, session->names, &session->listing, &session->code, error);
}

bool web_session_open(Session *session, Input *input, const QueryOptions *options,
                      const ListingSettings *listing, GError **error)
{
    if (!web_session_prepare(session, input, options, listing, error) || !input_open(input, error))
        return false;
    input_open_binaries(input);
    session->explorer =
        (Explorer){input->recording, input->binaries, input->jobs, .progress = input->progress};
    const bool is_open = session_open(session, error);
    if (is_open)
        session_index_stacks(session);
    progress_bar_stop(&input->bar);
    if (!is_open)
        return false;
    /* From here on it is the page that shows when something is loading. */
    session->explorer.progress = (Progress){0};
    binary_store_set_progress(input->binaries, (Progress){0});

    const Selection *selection = session->whole->selection;
    input_reword(input, selection->whole->profile->warnings);

    g_autoptr(GPtrArray) warnings = trust_warnings(&session->trust);
    print_messages(warnings);
    print_messages(selection->whole->warnings);
    print_messages(selection->warnings);
    return true;
}
