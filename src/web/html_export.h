/* The page as one file, which needs no server: its modules, and the answers that its offline views ask for.
 *
 * The answers are the routes' own. Graphs and trees are as fine as a budget of bytes allows, and say what
 * they leave out. No route gives a stack dump, so the file has none. web/offline.js reads it. */
#pragma once

#include "base/output.h"
#include "web/session.h"

void export_html(Output *output, Session *session, bool with_source);
