#include "query/trust_causes.h"

#include "binary/go_table.h"

/* A record's size has 16 bits, and a dump is whole words. */
enum { LARGEST_STACK_DUMP = 65528 };

static TrustCause cause(const char *name, const char *remedy)
{
    return (TrustCause){.name = name, .remedy = g_strdup(remedy)};
}

TrustCause cause_of_overflow(void)
{
    return cause("buffer full", "give perf record a larger buffer (-m 16M) or a lower rate (-F)");
}

TrustCause cause_of_damage(void)
{
    TrustCause damage = cause("damaged records", "copy or record it again");
    damage.is_fault = true;
    return damage;
}

static TrustCause cause_of_status(Binary *binary)
{
    const BinaryStatus status = binary_status(binary);
    TrustCause found = cause(binary_status_name(status), binary_status_remedy(status));
    found.is_fault = binary_warning(binary) != NULL;
    return found;
}

TrustCause cause_of_no_name(const SharedObject *object)
{
    if (object->warning) {
        TrustCause found = cause("jitdump falls short", object->warning);
        found.is_fault = true;
        return found;
    }
    if (object->binary && binary_status(object->binary) != BINARY_FINE)
        return cause_of_status(object->binary);
    if (object->binary)
        return cause("between symbols", "give assembly functions a .type and a .size, and keep local symbols "
                                        "(no strip -x); for JIT code, have the runtime list all of it");
    if (object->mode == MODE_KERNEL)
        return cause("unmapped kernel code",
                     "record as root or with the sysctl kernel.kptr_restrict at 0, or "
                     "leave the kernel out with perf record --all-user");
    if (object->mode != MODE_USER && object->mode != MODE_UNKNOWN)
        return cause("guest or hypervisor",
                     "record within the guest, or leave it out with the event modifier :H");
    if (object->is_mapped)
        return cause("no file behind the code", "have what made the code list it in /tmp/perf-PID.map");
    return cause("in no known map",
                 "start the program under perf record, with a larger buffer (-m 16M) so that "
                 "no map is lost");
}

static TrustCause cause_of_short_dump(const EventList *events)
{
    uint32_t size = LARGEST_STACK_DUMP;
    for (uint32_t i = 0; i < events->events->len; i++)
        if (event_at(events, i)->stack_dump_size)
            size = MIN(size, event_at(events, i)->stack_dump_size);
    char *remedy =
        size < LARGEST_STACK_DUMP
            ? g_strdup_printf("record more than %u bytes of it, up to --call-graph dwarf,%d", size,
                              LARGEST_STACK_DUMP)
            : g_strdup(
                  "no dump can be larger, so build with -fno-omit-frame-pointer and use --call-graph fp");
    return (TrustCause){.name = "stack dump too short", .remedy = remedy};
}

static bool lacks_its_file(const SharedObject *object)
{
    const BinaryStatus status = object->binary ? binary_status(object->binary) : BINARY_FINE;
    return status == BINARY_NOT_FOUND || status == BINARY_CHANGED || status == BINARY_DAMAGED;
}

TrustCause cause_of_stack_end(StackEnd end, const SharedObject *object, const EventList *events)
{
    /* Without the file there are no frame rules, to unwind by or to judge a chain's end by. */
    if ((end == STACK_NO_RULE || end == STACK_BROKEN || end == STACK_NO_FRAME_POINTER) &&
        lacks_its_file(object))
        return cause_of_status(object->binary);
    switch (end) {
    case STACK_DUMP_TOO_SHORT:
        return cause_of_short_dump(events);
    case STACK_NOT_DUMPED:
        return cause("stack out of reach",
                     "no dump reaches past a sigaltstack, an exec or a page that is not in memory; "
                     "--call-graph fp may, in a build with -fno-omit-frame-pointer");
    case STACK_NO_RULE:
        return cause("no frame rules",
                     "build with -fasynchronous-unwind-tables, or install the debug package; "
                     "for JIT code, use --call-graph fp");
    case STACK_BROKEN:
        return cause("wrong frame rules",
                     "mend the .cfi directives of assembly that moves the stack, or build "
                     "with -fno-omit-frame-pointer and use --call-graph fp");
    case STACK_SWITCHED:
        return cause("Go's system stack",
                     "a dump has only one of a goroutine's two stacks, so record with --call-graph fp");
    case STACK_UNSUPPORTED:
        return cause("cannot be unwound", "only 64-bit x86 and Arm dumps can be, so build with "
                                          "-fno-omit-frame-pointer and use --call-graph fp");
    case STACK_TOO_DEEP:
        return cause("too deep", "raise the sysctl kernel.perf_event_max_stack, or use --call-graph dwarf");
    case STACK_NO_FRAME_POINTER:
        if (object->binary && binary_go_table(object->binary)->count)
            return cause("Go code without a frame", "no option helps; the direct caller of such code, mostly "
                                                    "the runtime's assembly, may be missing");
        return cause("no frame pointers",
                     "build with -fno-omit-frame-pointer, or record with --call-graph dwarf");
    case STACK_NOT_RECORDED:
    case STACK_CONTINUES:
    case STACK_COMPLETE:
        break;
    }
    return cause("not recorded", "record with --call-graph dwarf, and a larger buffer (-m 16M)");
}
