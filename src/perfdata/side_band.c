#include "perfdata/side_band.h"

#include <sys/mman.h>

enum { FILE_IDENTITY_SIZE = 24, BUILD_ID_OFFSET = 4 };

static void read_map(const Record *record, Cursor *body, SideBand *result)
{
    result->map.start = cursor_u64(body);
    result->map.size = cursor_u64(body);
    result->map.offset = cursor_u64(body);
    result->map.is_executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
    if (record->type != PERF_RECORD_MMAP2)
        return;
    if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        const uint8_t *identity = cursor_take(body, FILE_IDENTITY_SIZE);
        if (identity)
            result->map.build_id = build_id_from(identity + BUILD_ID_OFFSET, identity[0]);
    } else {
        result->map.major = cursor_u32(body);
        result->map.minor = cursor_u32(body);
        result->map.inode = cursor_u64(body);
        result->map.generation = cursor_u64(body);
    }
    result->map.is_executable = cursor_u32(body) & PROT_EXEC;
    cursor_u32(body); /* flags */
}

bool side_band_read(const Record *record, GStringChunk *texts, SideBand *result)
{
    Cursor body = record->body;
    memset(result, 0, sizeof *result);
    result->misc = record->misc;
    if (record->type != PERF_RECORD_KSYMBOL)
        result->pid = cursor_u32(&body);
    switch (record->type) {
    case PERF_RECORD_KSYMBOL:
        result->kind = SIDE_BAND_KERNEL_CODE;
        result->code.start = cursor_u64(&body);
        result->code.size = cursor_u32(&body);
        cursor_u16(&body); /* what generated it */
        result->code.is_gone = cursor_u16(&body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
        break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        result->kind = SIDE_BAND_MAP;
        result->tid = cursor_u32(&body);
        read_map(record, &body, result);
        break;
    case PERF_RECORD_COMM:
        result->kind = SIDE_BAND_NAME;
        result->tid = cursor_u32(&body);
        break;
    case PERF_RECORD_FORK:
        result->kind = SIDE_BAND_FORK;
        result->parent.pid = cursor_u32(&body);
        result->tid = cursor_u32(&body);
        result->parent.tid = cursor_u32(&body);
        return !body.overrun;
    default:
        return false;
    }
    result->text = g_string_chunk_insert_const(texts, cursor_string(&body));
    return !body.overrun;
}
