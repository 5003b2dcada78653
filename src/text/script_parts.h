/* The parts of a sample's text in `script`. `shown` is its event's SHOW_ bits. */
#pragma once

#include "binary/demangle.h"
#include "profile/guide.h"
#include "query/frames.h"

/* Right-aligns what `to` holds from `start` on. */
void script_align(GString *to, size_t start, size_t width);
void script_append_decimal(GString *to, uint64_t number, size_t width);
void script_append_address(GString *to, uint64_t address);

/* The text of each frame, made once by whichever thread needs it first. With SHOW_STACK it is a whole line,
 * and else what follows the address. */
typedef struct FrameTexts FrameTexts;

/* `guide` may be NULL, unless SHOW_CALL_ADDRESSES. */
FrameTexts *frame_texts_new(const FrameSet *frames, const StackGuide *guide, uint32_t shown, NameStyle names);
void frame_texts_free(FrameTexts *texts);
void frame_texts_append(FrameTexts *texts, GString *to, const uint32_t *frames, size_t count);

/* The texts of the branch ends that one thread has printed. */
typedef struct {
    Interner places;
    GString *pool;
} BranchTexts;

BranchTexts branch_texts_new(void);
void branch_texts_clear(BranchTexts *texts);

/* A sample, with what its thread keeps. */
typedef struct {
    const Sample *sample;
    const Profile *profile;
    Locator *locator;
    BranchTexts *branch_texts;
    uint32_t shown;
    NameStyle names;
} ScriptSample;

/* For an address that is no frame: its symbol and its object, as far as `shown` has them. */
void script_append_place(GString *to, const ScriptSample *at, Place place, uint32_t shown, const char *gap);

/* The rarer fields: those that come before the code, and those after it. */
void script_append_access(GString *to, const ScriptSample *at);
void script_append_state(GString *to, const ScriptSample *at);
