#include "perfdata/inflater.h"

#include "base/exhaustion.h"
#include "base/inflation.h"
#include "base/mapped_file.h"
#include "perfdata/format.h"

#include <zstd.h>
#include <zstd_errors.h>

enum { RELEASE_STEP = 2 << 20 };

struct Inflater {
    ZSTD_DStream *stream; /* only during a pass, since many recordings may be open */
    GArray *chunks;       /* of Bytes */
    size_t next_chunk;
    ZSTD_inBuffer input;
    const uint8_t *released;
    uint64_t taken, given; /* bytes, in this pass */
    InflaterEnd fault;     /* INFLATED_WHOLE while there is none */
    bool swapped;
    size_t carried; /* the start of a record that the last run had no room for */
    uint8_t carry[UINT16_MAX];
};

Inflater *inflater_new(bool swapped)
{
    Inflater *inflater = g_new0(Inflater, 1);
    inflater->chunks = g_array_new(FALSE, FALSE, sizeof(Bytes));
    inflater->swapped = swapped;
    return inflater;
}

void inflater_free(Inflater *inflater)
{
    if (!inflater)
        return;
    ZSTD_freeDStream(inflater->stream);
    g_array_unref(inflater->chunks);
    g_free(inflater);
}

void inflater_add_chunk(Inflater *inflater, Bytes chunk)
{
    g_array_append_val(inflater->chunks, chunk);
}

static bool next_chunk(Inflater *inflater)
{
    if (inflater->next_chunk == inflater->chunks->len)
        return false;
    const Bytes chunk = g_array_index(inflater->chunks, Bytes, inflater->next_chunk++);
    inflater->input = (ZSTD_inBuffer){chunk.data, chunk.size, 0};
    inflater->taken += chunk.size;
    if (!inflater->released) {
        inflater->released = chunk.data;
    } else if (chunk.data - inflater->released >= RELEASE_STEP) {
        mapped_file_release((Bytes){inflater->released, chunk.data - inflater->released});
        inflater->released = chunk.data;
    }
    return true;
}

static InflaterEnd fault_of(size_t result)
{
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        end_out_of_memory();
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        return INFLATED_WINDOW_TOO_LARGE;
    return ZSTD_isError(result) ? INFLATED_DAMAGED : INFLATED_WHOLE;
}

static ZSTD_DStream *stream_new(void)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    if (!stream)
        end_out_of_memory();
    ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
    return stream;
}

/* zstd can hold output back after it has taken all of a chunk, so only a call without progress moves on. */
static void fill(Inflater *inflater, ZSTD_outBuffer *output)
{
    while (output->pos < output->size && !inflater->fault) {
        const size_t before = output->pos + inflater->input.pos;
        inflater->fault = fault_of(ZSTD_decompressStream(inflater->stream, output, &inflater->input));
        if (output->pos + inflater->input.pos == before && !inflater->fault && !next_chunk(inflater))
            return;
    }
}

Bytes inflater_next(Inflater *inflater, uint8_t *buffer)
{
    ZSTD_outBuffer output = {buffer, INFLATED_RUN_SIZE, inflater->carried};
    memcpy(buffer, inflater->carry, inflater->carried);
    if (!inflater->stream)
        inflater->stream = stream_new();
    fill(inflater, &output);

    Cursor cursor = cursor_over((Bytes){buffer, output.pos}, inflater->swapped);
    Record record;
    while (record_next(&cursor, &record))
        continue;
    inflater->given += cursor.at - buffer;
    if (record_is_damaged(&record))
        inflater->fault = INFLATED_DAMAGED;
    else if (inflater->given > inflation_limit(inflater->taken, RECORDING_RATIO))
        inflater->fault = INFLATED_TOO_FAR;
    inflater->carried = inflater->fault ? 0 : cursor_left(&cursor);
    memcpy(inflater->carry, cursor.at, inflater->carried);
    return (Bytes){buffer, cursor.at - buffer};
}

const uint8_t *inflater_place(const Inflater *inflater)
{
    return (const uint8_t *)inflater->input.src + inflater->input.pos;
}

InflaterEnd inflater_rewind(Inflater *inflater)
{
    const InflaterEnd without_fault = inflater->carried ? INFLATED_CUT : INFLATED_WHOLE;
    const InflaterEnd end = inflater->fault ? inflater->fault : without_fault;
    ZSTD_freeDStream(g_steal_pointer(&inflater->stream));
    inflater->next_chunk = inflater->carried = 0;
    inflater->input = (ZSTD_inBuffer){0};
    inflater->released = NULL;
    inflater->taken = inflater->given = 0;
    inflater->fault = INFLATED_WHOLE;
    return end;
}
