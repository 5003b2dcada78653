/* What was recorded and how far to trust it, as text, JSON or CSV. */
#pragma once

#include "base/output.h"
#include "query/trust.h"

void info_write_text(Output *output, const Trust *trust);
void info_write_json(Output *output, const Trust *trust);
void info_write_csv(Output *output, const Trust *trust);
