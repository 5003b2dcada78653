#include "text/script_parts.h"

#include "base/sort.h"
#include "base/text.h"
#include "profile/naming.h"
#include "text/script_fields.h"

#include <stdatomic.h>

enum { ADDRESS_WIDTH = 16 };

typedef struct {
    uint32_t length;
    char bytes[];
} FrameText;

struct FrameTexts {
    const FrameSet *frames;
    uint32_t shown;
    bool *is_system_call; /* by location */
    _Atomic(FrameText *) *made;
};

void script_append_address(GString *to, uint64_t address)
{
    const size_t start = to->len;
    text_append_hex(to, address, 1);
    text_align(to, start, ADDRESS_WIDTH);
}

/* A function has many frames, and demangling is slow. */
static void append_name(GString *to, const ScriptSample *at, const char *name)
{
    const size_t start = to->len;
    const KeptKey key = {{(uintptr_t)name, 0, KEPT_NAME}};
    const bool may_be_mangled = *name == '_';
    if (may_be_mangled && kept_texts_append(at->kept, to, &key))
        return;
    demangle_append(to, name, at->names);
    text_make_printable(to, start);
    if (may_be_mangled)
        kept_texts_add(at->kept, to, start, &key);
}

static void append_symbol(GString *to, const ScriptSample *at, const Frame *frame, uint64_t address,
                          uint32_t shown)
{
    const Symbol *symbol = frame->location->symbol;
    append_name(to, at, frame->inlined ? frame->inlined : symbol ? symbol->name : "[unknown]");
    if (symbol && shown & SHOW_SYMBOL_OFFSET) {
        g_string_append(to, "+0x");
        text_append_hex(to, address - symbol->start, 1);
    }
}

static void append_object(GString *to, const SharedObject *object, uint64_t offset, uint32_t shown)
{
    const bool has_path = object->is_mapped && object->path && *object->path == '/';
    g_string_append_c(to, '(');
    text_append_printable(to, has_path ? object->path : object->name);
    if (shown & SHOW_OBJECT_OFFSET && object->is_mapped && !g_str_equal(object->name, KERNEL_NAME)) {
        g_string_append(to, "+0x");
        text_append_hex(to, offset, 1);
    }
    g_string_append_c(to, ')');
}

static void append_line(GString *to, const Frame *frame, uint64_t address)
{
    if (!frame->location->object->is_mapped)
        return;
    g_string_append(to, "\n  ");
    text_append_printable(to, frame->file ? frame->file : frame->location->object->name);
    if (frame->file)
        g_string_append_printf(to, ":%u", frame->line);
    else
        g_string_append_printf(to, "[%" G_GINT64_MODIFIER "x]", address);
}

void script_append_place(GString *to, const ScriptSample *at, Place place, uint32_t shown, const char *gap)
{
    Location location = {object_at(&at->profile->machine->objects, place.object), .offset = place.offset};
    location_find_symbol(&location);
    if (shown & SHOW_SYMBOL)
        append_symbol(g_string_append(to, gap), at, &(Frame){.location = &location}, location.address, shown);
    if (shown & SHOW_OBJECT)
        append_object(g_string_append(to, gap), location.object, place.offset, shown);
}

/* A caller's location is one byte before its return address. perf prints the address that was recorded, but
 * that earlier one for a frame which it has unwound. */
static bool shows_next_byte(const FrameTexts *texts, const Location *location)
{
    if (!(location->flags & LOCATION_CALLER) || location->flags & LOCATION_UNPLACED ||
        (location->symbol && location->symbol->start == location->address))
        return false;
    return !(texts->shown & SHOW_CALL_ADDRESSES) || location->object->mode != MODE_USER ||
           location->flags & (LOCATION_CHAINED | LOCATION_INFERRED) ||
           texts->is_system_call[location - texts->frames->profile->locations];
}

/* The text is put together behind what `to` has, which is left as it was. */
static FrameText *make_text(const FrameTexts *texts, const ScriptSample *at, const Frame *frame, GString *to)
{
    const Location *location = frame->location;
    const uint32_t shown = texts->shown;
    const bool step = shows_next_byte(texts, location);
    const size_t start = to->len;
    if (shown & SHOW_STACK)
        script_append_address(g_string_append_c(to, '\t'),
                              location->object->kernel_start + location->offset + step);
    if (shown & SHOW_SYMBOL)
        append_symbol(g_string_append_c(to, ' '), at, frame, location->address + step, shown);
    if (shown & SHOW_OBJECT && !frame->inlined)
        append_object(g_string_append_c(to, ' '), location->object, location->offset + step, shown);
    if (shown & SHOW_LINE)
        append_line(to, frame, location->address + step);
    if (frame->inlined)
        g_string_append(to, INLINED_MARK);
    if (shown & SHOW_STACK)
        g_string_append_c(to, '\n');
    FrameText *text = g_malloc(sizeof *text + to->len - start);
    text->length = to->len - start;
    memcpy(text->bytes, to->str + start, text->length);
    g_string_truncate(to, start);
    return text;
}

FrameTexts *frame_texts_new(const FrameSet *frames, const StackGuide *guide, uint32_t shown)
{
    FrameTexts *texts = g_new(FrameTexts, 1);
    *texts = (FrameTexts){frames, shown, g_new0(bool, frames->profile->location_count),
                          g_malloc0_n(frames->count, sizeof *texts->made)};
    for (size_t i = 0; guide && i < guide->repairs->len; i++) {
        const uint64_t repair = g_array_index(guide->repairs, SortItem, i).value;
        texts->is_system_call[(uint32_t)repair] = repair >> 32 == REPAIR_REPLACES_CALLER;
    }
    return texts;
}

void frame_texts_free(FrameTexts *texts)
{
    for (uint32_t i = 0; i < texts->frames->count; i++)
        g_free(texts->made[i]);
    g_free((void *)texts->made);
    g_free(texts->is_system_call);
    g_free(texts);
}

static inline const FrameText *text_of(FrameTexts *texts, const ScriptSample *at, uint32_t frame,
                                       GString *scratch)
{
    FrameText *known = atomic_load_explicit(&texts->made[frame], memory_order_acquire);
    if (known)
        return known;
    FrameText *made = make_text(texts, at, &texts->frames->frames[frame], scratch);
    if (atomic_compare_exchange_strong(&texts->made[frame], &known, made))
        return made;
    g_free(made);
    return known;
}

void frame_texts_append(FrameTexts *texts, GString *to, const ScriptSample *at, const uint32_t *frames,
                        size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += text_of(texts, at, frames[i], to)->length;
    char *next = text_extend(to, length);
    for (size_t i = 0; i < count; i++) {
        const FrameText *text = text_of(texts, at, frames[i], to);
        next = mempcpy(next, text->bytes, text->length);
    }
}
