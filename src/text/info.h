/* What was recorded and how far to trust it, as text or as JSON. */
#pragma once

#include "base/output.h"
#include "query/trust.h"

void info_write_text(Output *output, const Trust *trust);
void info_write_json(Output *output, const Trust *trust);
