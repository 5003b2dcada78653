/* What was recorded and how far to trust it, as text, JSON or CSV. */
#pragma once

#include "base/json.h"
#include "base/output.h"
#include "query/trust.h"

/* The same as the text, but with the verdict first. */
void info_append_page(GString *text, const Trust *trust);

void info_append_json(Json *json, const char *key, const Trust *trust);

/* The same for other people's eyes: without host names, and without command lines, which can hold secrets. */
void info_append_shared_json(Json *json, const char *key, const Trust *trust);

void info_write_text(Output *output, const Trust *trust);
void info_write_json(Output *output, const Trust *trust);
void info_write_csv(Output *output, const Trust *trust);
