/* A function's two listings as JSON, for api/annotate. A member that would be empty or zero is left out.
 *
 *   files     [{"path", "problem"}]
 *   source    the rows of the source, file by file
 *   assembly  the rows of the instructions, in the order of the code
 *
 * A row has "self" and "inclusive" costs, "unsure": the events in which its calls may cost more than is
 * known, and "row": its kind.
 *
 *   line         "file" (an index into files), "line", "text", "hasCode"
 *   instruction  the members of annotate/code_json.h, and "offset", "bytes", "mnemonic" (its length in
 * "text"), "lines" (indices into source, innermost first), "inlined" (the innermost function's name),
 *                "within" (it is in the inlined function that was asked for), "jump" (the address within the
 *                function that it leads to), "isTarget", "link" (the Function that it names),
 *                "lanes" (a digit for each, of the ARROW_ bits in annotate/listing.h)
 *   callee       "link" and "lanes"; it belongs to the instruction above it
 *   heading      "text": a cold part's name; or "file"
 *   region       "text", "file", "line": a COBOL paragraph or section, with its total
 *   unplaced     cost that is beneath one of several calls */
#pragma once

#include "annotate/annotation.h"
#include "base/json.h"

typedef struct {
    NameStyle names;
    const char *inlined; /* the function that "within" is about, or NULL */
    bool with_text;      /* of source files */
} RowOptions;

/* Of the first subject. */
void annotation_write_rows(Json *json, const Annotation *annotation, RowOptions options);

/* `costs` has one entry for each event. */
void json_event_costs(Json *json, const char *key, const Profile *profile, const Cost *costs);

/* Adds a Function's members, and "copy", to an open object. `symbol` may be NULL. */
void json_symbol(Json *json, const SharedObject *object, const Symbol *symbol, NameStyle names);

/* What tells a function from others of its name, even in two binaries of one name. The caller frees it. */
char *copy_name(const SharedObject *object, const Symbol *symbol);
