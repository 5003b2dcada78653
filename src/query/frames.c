#include "query/frames.h"

#include "base/interner.h"
#include "base/path.h"
#include "binary/sources.h"
#include "process/machine.h"

typedef struct {
    uint64_t path;
    const char *shown;
} FileName;

typedef struct {
    FrameSet *set;
    const FrameOptions *options;
    Interner file_names; /* of FileName */
} Builder;

static const char *shown_file(Builder *builder, const char *path)
{
    if (!path || builder->options->full_paths)
        return path;
    FileName *name = intern_record(&builder->file_names, &(uint64_t){(uintptr_t)path}, 1);
    if (!name->shown) {
        name->shown = g_string_chunk_insert_const(builder->set->files, path_last_part(path));
    }
    return name->shown;
}

static void add_chain(Builder *builder, uint32_t location, SourceChain chain)
{
    FrameSet *set = builder->set;
    Frame *whole = &set->frames[location];
    whole->file = shown_file(builder, chain.frames[0].file);
    whole->line = chain.frames[0].line;
    if (!set->in_stacks || chain.count == 1)
        return;
    set->in_stacks[location] = (FrameRange){set->count, chain.count};
    for (const SourceFrame *source = chain.frames + chain.count; source-- > chain.frames;)
        set->frames[set->count++] =
            (Frame){whole->location, source->function, shown_file(builder, source->file), source->line};
}

/* Where a caller was inferred but not its call, any line would be a guess. */
static bool may_have_source(const Location *location)
{
    return location->object->binary && location->is_in_binary && !(location->flags & LOCATION_UNPLACED);
}

static void add_warnings(FrameSet *set)
{
    const ObjectList *objects = &set->profile->machine->objects;
    for (uint32_t id = 0; id < objects->all->len; id++) {
        Binary *binary = object_at(objects, id)->binary;
        const char *warning = binary ? sources_warning(binary) : NULL;
        if (warning && !g_ptr_array_find(set->warnings, warning, NULL))
            g_ptr_array_add(set->warnings, (void *)warning);
    }
}

static void add_sources(FrameSet *set, const FrameOptions *options)
{
    const Profile *profile = set->profile;
    g_autofree SourceRequest *requests = g_new(SourceRequest, profile->location_count);
    size_t count = 0, inlined = 0;
    for (const Location *location = profile->locations;
         location < profile->locations + profile->location_count; location++)
        if (may_have_source(location))
            requests[count++] =
                (SourceRequest){.binary = location->object->binary, .address = location->address};
    sources_find(requests, count, options->jobs, &options->progress);
    add_warnings(set);

    for (size_t i = 0; options->inlines && i < count; i++)
        inlined += requests[i].chain.count > 1 ? requests[i].chain.count : 0;
    if (inlined) {
        set->frames = g_renew(Frame, set->frames, set->count + inlined);
        set->in_stacks = g_new(FrameRange, profile->location_count);
    }
    Builder builder = {set, options, interner_new(1, sizeof(const char *))};
    for (uint32_t location = 0, request = 0; location < profile->location_count; location++) {
        if (set->in_stacks)
            set->in_stacks[location] = (FrameRange){location, 1};
        if (may_have_source(&profile->locations[location]) && requests[request++].chain.count)
            add_chain(&builder, location, requests[request - 1].chain);
    }
    interner_clear(&builder.file_names);
}

FrameSet *frame_set_new(const Profile *profile, const FrameOptions *options)
{
    FrameSet *set = g_new(FrameSet, 1);
    *set = (FrameSet){profile,
                      g_new(Frame, profile->location_count),
                      profile->location_count,
                      NULL,
                      g_string_chunk_new(4096),
                      g_ptr_array_new(),
                      options->jobs};
    for (uint32_t i = 0; i < profile->location_count; i++)
        set->frames[i] = (Frame){.location = &profile->locations[i]};
    if (options->inlines || options->lines)
        add_sources(set, options);
    return set;
}

void frame_set_free(FrameSet *set)
{
    if (!set)
        return;
    g_string_chunk_free(set->files);
    g_ptr_array_unref(set->warnings);
    g_free(set->in_stacks);
    g_free(set->frames);
    g_free(set);
}
