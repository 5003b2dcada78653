#include "cli/perf_options.h"

#define IGNORED(name, letter, argument)                                                                      \
    {                                                                                                        \
        name, letter, OPTION_IGNORED, 0, argument, NULL                                                      \
    }
#define ABSENT(name, letter, advice)                                                                         \
    {                                                                                                        \
        name, letter, OPTION_ABSENT, 0, NULL, advice                                                         \
    }

#define USE_TIME "choose the period with --time"
#define USE_THREADS "-s tid gives each thread's cost"
#define NO_PARALLELISM "costs are not weighed or chosen by how many threads ran at once"

const Option other_report_options[] = {
    ABSENT("disable-order", 0, "samples are always resolved in order of time"),
    ABSENT("dump-raw-trace", 'D', "--stats counts the records, and `perf report -D` prints them"),
    ABSENT("gtk", 0, "leave it out for a report as text"),
    ABSENT("itrace", 0, "turn the hardware trace into samples with `perf inject --itrace`"),
    ABSENT("latency", 0, NO_PARALLELISM),
    ABSENT("no-demangle-kernel", 0, "--no-demangle leaves all names as they are"),
    ABSENT("no-modules", 0, "the symbols of modules are always read"),
    ABSENT("parallelism", 0, NO_PARALLELISM),
    ABSENT("pretty", 0, "it is for the counts of --threads; " USE_THREADS),
    ABSENT("show-on-off-events", 0, USE_TIME),
    ABSENT("stitch-lbr", 0, "stitching can invent callers; record deep stacks with --call-graph dwarf or fp"),
    ABSENT("switch-off", 0, USE_TIME),
    ABSENT("switch-on", 0, USE_TIME),
    ABSENT("threads", 'T', "the counts of `perf record -s` are not read; " USE_THREADS),

    /* What these ask for is always done. */
    IGNORED("demangle-kernel", 0, NULL),
    IGNORED("modules", 'm', NULL),
    IGNORED("show-ref-call-graph", 0, NULL),

    /* These choose tools for work that hotlens does itself. */
    IGNORED("addr2line", 0, "PATH"),
    IGNORED("addr2line-style", 0, "STYLE"),
    IGNORED("unwind-style", 0, "STYLE"),

    /* In perf, too, this changes nothing in a report as text. */
    IGNORED("samples", 0, "N"),
    {0},
};

const Option other_annotate_options[] = {
    ABSENT("dump-raw-trace", 'D', "`hotlens report --stats` counts the records"),
    ABSENT("gtk", 0, "leave it out for a listing as text"),
    ABSENT("insn-stat", 0, "--type-stat says why samples have no data type"),
    ABSENT("itrace", 0, "turn the hardware trace into samples with `perf inject --itrace` first"),
    IGNORED("addr2line", 0, "PATH"),
    IGNORED("demangle-kernel", 0, NULL),
    IGNORED("modules", 'm', NULL),
    {0},
};
