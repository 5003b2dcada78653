#include "web/assets.h"

#include <glib.h>

const Asset *asset_find(const char *name)
{
    for (const Asset *asset = web_assets; asset->name; asset++)
        if (g_str_equal(asset->name, name))
            return asset;
    return NULL;
}

const char *asset_type(const Asset *asset)
{
    static const struct {
        const char *suffix, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(asset->name, types[i].suffix))
            return types[i].type;
    return "application/octet-stream";
}
