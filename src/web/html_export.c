#include "web/html_export.h"

#include "annotate/choice.h"
#include "web/annotation_rows.h"
#include "web/assets.h"

/* In bytes of JSON. The flame graphs share one budget, the trees another, and the annotations a third. */
enum { BUDGET = 1500000, MILLION = 1000000 };

/* A fineness of N keeps what has 1/N of the cost. */
enum { LEAST_FINENESS = 125, MOST_FINENESS = 64000, MOST_ANNOTATED = 40 };

#define MODULE_PREFIX "hotlens/"
#define OFFLINE_MODULE "offline.js"

static char *replaced(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* A data: URL is no base for relative imports, so these get bare names, which the import map resolves. */
static char *data_url(const Asset *asset)
{
    g_autofree char *text = replaced(asset->text, "(from|import) \"\\./", "\\1 \"" MODULE_PREFIX);
    g_autofree char *type = replaced(asset_type(asset), " ", "");
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    return g_strdup_printf("data:%s;base64,%s", type, encoded);
}

static GString *import_map(void)
{
    Json json = {.text = g_string_new(NULL)};
    json_begin_object(&json, NULL);
    json_begin_object(&json, "imports");
    for (const Asset *asset = web_assets; asset->name; asset++) {
        if (!g_str_has_suffix(asset->name, ".js"))
            continue;
        g_autofree char *name = g_strconcat(MODULE_PREFIX, asset->name, NULL);
        g_autofree char *url = data_url(asset);
        json_string(&json, name, url);
    }
    json_end_object(&json);
    json_end_object(&json);
    return json.text;
}

/* The policy lets nothing be fetched, and no inline script run but the map. */
static void append_policy_and_map(GString *to)
{
    g_autoptr(GString) map = import_map();
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)map->str, (gssize)map->len);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    g_string_append_printf(to,
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                           "script-src data: 'sha256-%s'; style-src data:; img-src data:; base-uri 'none'; "
                           "form-action 'none'\" />\n<script type=\"importmap\">%s</script>\n",
                           hash, map->str);
}

static gboolean embed_asset(const GMatchInfo *match, GString *to, void *unused)
{
    g_autofree char *name = g_match_info_fetch(match, 0);
    g_autofree char *url = data_url(asset_find(g_str_has_suffix(name, ".js") ? OFFLINE_MODULE : name));
    g_string_append(to, url);
    return FALSE;
}

/* A refusal is kept too, so that the page can give its cause. */
static GString *ask(Session *session, const char *target)
{
    g_autoptr(GError) error = NULL;
    Json json = {.text = g_string_new(NULL)};
    if (!session_answer(session, target, json.text, &error)) {
        json_begin_object(&json, NULL);
        json_string(&json, "error", error->message);
        json_end_object(&json);
    }
    return json.text;
}

/* JSON has a "<" only within strings. Without any, no text can end the element or open a comment. */
static void write_answer(Output *output, const char *target, const GString *json)
{
    g_autofree char *question = g_markup_escape_text(target, -1);
    g_string_append_printf(output->text, "<script type=\"application/json\" data-question=\"%s\">", question);
    for (const char *at = json->str; *at;) {
        const size_t length = strcspn(at, "<");
        g_string_append_len(output->text, at, (gssize)length);
        at += length;
        if (*at) {
            g_string_append(output->text, "\\u003c");
            at++;
        }
        output_drain(output);
    }
    g_string_append(output->text, "</script>\n");
    output_drain(output);
}

static void write_plain(Output *output, Session *session, const char *target)
{
    g_autoptr(GString) json = ask(session, target);
    write_answer(output, target, json);
}

typedef char *Refine(const char *target, unsigned fineness);

static char *refine_flame(const char *target, unsigned fineness)
{
    return g_strdup_printf("%s&width=%u", target, fineness);
}

static char *refine_tree(const char *target, unsigned fineness)
{
    return g_strdup_printf("%s&least=%u", target, MILLION / fineness);
}

/* The finest answer within the budget, or else the coarsest. */
static void write_finest(Output *output, Session *session, const char *target, Refine *refine, size_t budget)
{
    g_autoptr(GString) best = NULL;
    for (unsigned fineness = LEAST_FINENESS; fineness <= MOST_FINENESS; fineness *= 2) {
        g_autofree char *refined = refine(target, fineness);
        g_autoptr(GString) json = ask(session, refined);
        if (best && json->len > budget)
            break;
        GString *coarser = best;
        best = json;
        json = coarser;
    }
    write_answer(output, target, best);
}

static void write_graphs(Output *output, Session *session)
{
    const Profile *profile = &session->whole->selection->profile;
    size_t graphs = 0;
    for (uint32_t event = 0; event < profile->event_count; event++)
        graphs += profile->events[event].total.samples ? 2 : 0;
    for (uint32_t event = 0; event < profile->event_count; event++)
        for (int is_up = 0; profile->events[event].total.samples && is_up < 2; is_up++) {
            g_autofree char *target = g_strdup_printf("flame?event=%u&up=%d", event, is_up);
            write_finest(output, session, target, refine_flame, BUDGET / MAX(graphs, 1));
        }
    write_finest(output, session, "tree?bottom-up=0", refine_tree, BUDGET / 2);
    write_finest(output, session, "tree?bottom-up=1", refine_tree, BUDGET / 2);
}

static char *annotation_target(const Candidate *function, bool with_source)
{
    g_autofree char *symbol = g_uri_escape_string(function->symbol->name, NULL, FALSE);
    g_autofree char *dso = g_uri_escape_string(function->object->name, NULL, FALSE);
    g_autofree char *copy = copy_name(function->object, function->symbol);
    return g_strdup_printf("annotate?symbol=%s&dso=%s&copy=%s&source=%d", symbol, dso, copy, with_source);
}

/* The hottest function is there whatever its size, and leaves half the budget to those that still fit. */
static void write_annotations(Output *output, Session *session, bool with_source)
{
    write_plain(output, session, "annotate?");
    g_autoptr(GArray) functions = functions_with_self_cost(session->whole->selection, NULL);
    size_t room = BUDGET;
    for (size_t i = 0; functions && i < MIN(functions->len, MOST_ANNOTATED); i++) {
        g_autofree char *target = annotation_target(&g_array_index(functions, Candidate, i), with_source);
        g_autoptr(GString) json = ask(session, target);
        if (i && json->len > room)
            continue;
        write_answer(output, target, json);
        room -= MIN(json->len, room / (i ? 1 : 2));
    }
}

void export_html(Output *output, Session *session, bool with_source)
{
    g_autoptr(GRegex) links = g_regex_new("(?<=\")[\\w-]+\\.(css|js)(?=\")", 0, 0, NULL);
    g_autofree char *page =
        g_regex_replace_eval(links, asset_find("index.html")->text, -1, 0, 0, embed_asset, NULL, NULL);
    const char *title = strstr(page, "<title>"), *end_of_head = strstr(page, "</head>");

    g_string_append_len(output->text, page, title - page);
    append_policy_and_map(output->text);
    g_string_append_len(output->text, title, end_of_head - title);
    write_plain(output, session, "summary?");
    write_graphs(output, session);
    write_annotations(output, session, with_source);
    g_string_append(output->text, end_of_head);
}
