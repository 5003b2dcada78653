/* The parts of a sample's text in `script`. `shown` is its event's SHOW_ bits. */
#pragma once

#include "base/kept_texts.h"
#include "binary/demangle.h"
#include "profile/guide.h"
#include "query/frames.h"

/* What a kept text is of: the last word of its key. A place has its SHOW_ bits there, above these. */
enum { KEPT_NAME, KEPT_DATA_SOURCE, KEPT_PLACE, KEPT_KIND_BITS = 2 };

/* A sample, with what its thread keeps. */
typedef struct {
    const Sample *sample;
    const Profile *profile;
    Locator *locator;
    KeptTexts *kept;
    uint32_t shown;
    NameStyle names;
} ScriptSample;

void script_append_address(GString *to, uint64_t address);

/* The text of each frame, made once by whichever thread needs it first. With SHOW_STACK it is a whole line,
 * and else what follows the address. */
typedef struct FrameTexts FrameTexts;

/* `guide` may be NULL, unless SHOW_CALL_ADDRESSES. */
FrameTexts *frame_texts_new(const FrameSet *frames, const StackGuide *guide, uint32_t shown);
void frame_texts_free(FrameTexts *texts);
void frame_texts_append(FrameTexts *texts, GString *to, const ScriptSample *at, const uint32_t *frames,
                        size_t count);

/* For an address that is no frame: its symbol and its object, as far as `shown` has them. */
void script_append_place(GString *to, const ScriptSample *at, Place place, uint32_t shown, const char *gap);

/* The rarer fields: those that come before the code, and those after it. */
void script_append_access(GString *to, const ScriptSample *at);
void script_append_state(GString *to, const ScriptSample *at);
