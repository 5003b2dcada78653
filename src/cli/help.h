/* What --help and --version print.
 *
 * The man pages and the shells' completions are made from the help, so its layout is also a format:
 * packaging/help_text.py reads it. */
#pragma once

#include "cli/options.h"

void help_print(const CommandSyntax *syntax);
void help_print_version(void);
