/* Compression into zstd frames: libzstd's level 1 on the CPU, and kernels/compress/ on a GPU. */
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/compress/block.h"
#include "kernels/job/sample.h"
#include "kernels/operations/libzstd.h"

enum { SPEED_SIZE = 4 << 20, PIECE_SIZE = 32 << 10, MAGIC_SIZE = 4 };

static gc_status check(const struct gc_batch *batch, size_t item)
{
    size_t size = gc_batch_bytes(batch, GC_ZSTD_DATA, item).size;

    if (size > GC_ZSTD_MAX_DATA)
        return gc_fail(GC_ERR_ARGUMENT, "item %zu is more than the %d MiB of one zstd frame", item,
                       GC_ZSTD_MAX_DATA >> 20);
    if (gc_batch_bytes(batch, GC_ZSTD_FRAME, item).size < ZSTD_COMPRESSBOUND(size))
        return gc_fail(GC_ERR_ARGUMENT, "the frame of item %zu needs room for %zu bytes", item,
                       ZSTD_COMPRESSBOUND(size));
    return gc_zstd_load();
}

static gc_status run(const struct gc_slice *slice, enum gc_simd level)
{
    gc_status status = GC_OK;

    (void)level;
    for (size_t i = 0; status == GC_OK && i < slice->count; i++) {
        struct gc_bytes data = gc_slice_bytes(slice, GC_ZSTD_DATA, i);
        struct gc_bytes frame = gc_slice_bytes(slice, GC_ZSTD_FRAME, i);
        size_t size = gc_zstd.compress(frame.data, frame.size, data.data, data.size, GC_ZSTD_LEVEL);

        status = gc_zstd_check(size, "cannot compress");
        memcpy(gc_slice_bytes(slice, GC_ZSTD_FRAME_SIZE, i).data, &(uint32_t){(uint32_t)size},
               sizeof(uint32_t));
        gc_slice_finish(slice, i, status == GC_OK);
    }
    return status;
}

/*
 * It decodes in pieces, as the zstd command does, which is stricter about the window than one call.
 * The magic number goes first, since libzstd turns to one call if it sees all of a small frame.
 */
static bool decodes_to(ZSTD_DCtx *context, struct gc_bytes frame, struct gc_bytes data)
{
    uint8_t piece[PIECE_SIZE];
    ZSTD_inBuffer in = {frame.data, MAGIC_SIZE, 0};

    if (gc_zstd.isError(gc_zstd.decompressStream(context, &(ZSTD_outBuffer){piece, 0, 0}, &in)))
        return false;
    in.size = frame.size;
    for (size_t done = 0;;) {
        ZSTD_outBuffer out = {piece, sizeof piece, 0};
        size_t rest = gc_zstd.decompressStream(context, &out, &in);

        if (gc_zstd.isError(rest) || out.pos > data.size - done ||
            memcmp(piece, data.data + done, out.pos) != 0)
            return false;
        done += out.pos;
        if (rest == 0 || out.pos < out.size)
            return rest == 0 && done == data.size && in.pos == in.size;
    }
}

static bool is_right(const struct gc_batch *batch, size_t item)
{
    struct gc_bytes data = gc_batch_bytes(batch, GC_ZSTD_DATA, item);
    struct gc_bytes frame = gc_batch_result(batch, GC_ZSTD_FRAME, item);
    ZSTD_DCtx *context = gc_zstd.createDCtx();

    /* The magic number is checked here, since libzstd also takes skippable and obsolete frames. */
    bool right = context && frame.size >= MAGIC_SIZE &&
                 memcmp(frame.data, &(uint32_t){ZSTD_MAGICNUMBER}, MAGIC_SIZE) == 0 &&
                 gc_zstd.getFrameContentSize(frame.data, frame.size) == data.size &&
                 decodes_to(context, frame, data);
    gc_zstd.freeDCtx(context);
    return right;
}

static double cost(const struct gc_batch *batch, size_t item)
{
    return 5e-6 + 2.5e-9 * (double)gc_batch_bytes(batch, GC_ZSTD_DATA, item).size;
}

/* Turns noise into letters and short repeats, which shrink about as much as source code does. */
static void make_compressible(struct gc_bytes data)
{
    for (size_t at = 0; at + sizeof(uint32_t) <= data.size;) {
        uint32_t noise;
        memcpy(&noise, data.data + at, sizeof noise);
        size_t offset = 1 + ((noise >> 16) >> (noise & 7)),
               copied = offset <= at ? 4 + (noise >> 3 & 15) : 0;

        for (size_t end = gc_min(at + copied, data.size); at < end; at++)
            data.data[at] = data.data[at - offset];
        for (size_t end = gc_min(at + 1 + (noise >> 7 & 7), data.size); at < end; at++)
            data.data[at] = (uint8_t)('A' + (data.data[at] >> 4) * (data.data[at] & 15));
    }
}

/* The last two are left as noise, and made a run. */
static size_t test_size(size_t item)
{
    static const size_t sizes[] = {GC_BLOCK_SIZE + 3000, 300, 0, 1000, 1000};
    return sizes[item % GC_COUNT(sizes)];
}

static gc_status make_sample(struct gc_sample *sample)
{
    const struct gc_batch *batch = &sample->batch;
    size_t largest = sample->for_speed ? SPEED_SIZE : test_size(0);
    bool made = sample->for_speed ? gc_sample_column(sample, GC_ZSTD_DATA, SPEED_SIZE)
                                  : gc_sample_ragged(sample, GC_ZSTD_DATA, test_size);

    for (size_t item = 0; made && item < batch->count; item++) {
        struct gc_bytes data = gc_batch_bytes(batch, GC_ZSTD_DATA, item);
        if (sample->for_speed && item > 0)
            memcpy(data.data, data.data - data.size, data.size);
        else if (item < 3)
            make_compressible(data);
        else if (item == 4)
            memset(data.data, 'z', data.size);
    }
    gc_sample_column(sample, GC_ZSTD_FRAME, ZSTD_COMPRESSBOUND(largest));
    gc_sample_column(sample, GC_ZSTD_FRAME_SIZE, sizeof(uint32_t));
    sample->amount *= SPEED_SIZE;
    return GC_OK;
}

/* Checking and sealing leave a GPU too little to gain, so "auto" stays on the CPU. */
const struct gc_operation gc_operation_zstd = {
    .name = "zstd",
    .columns = {[GC_ZSTD_DATA] = {"data", .alignment = 8},
                [GC_ZSTD_FRAME] = {"frame", .output = true, .length_column = GC_ZSTD_FRAME_SIZE},
                [GC_ZSTD_FRAME_SIZE] = {"frame's size", sizeof(uint32_t), .output = true}},
    .check = check,
    .run = run,
    .steps = {{&gc_module_zstd, .threads_per_item = GC_GROUP_PER_PART},
              {&gc_module_zstd_literals, .threads_per_item = GC_GROUP_PER_PART},
              {&gc_module_zstd_sequences, .threads_per_item = GC_GROUP_PER_PART},
              {&gc_module_zstd_frame, .threads_per_item = GC_GROUP_PER_PART}},
    .part_size = GC_BLOCK_SIZE,
    .scratch_per_part = (sizeof(struct gc_block_scratch) + 127) / 128 * 128,
    .slice_size = 36 << 20, /* four frames of 4 MiB: a block for each unit of a large GPU */
    .cost = cost,
    .sample = make_sample,
    .test_items = 5,
    .speed_items = 64,
    .unit = "B",
    .is_right = is_right,
    .distrusts_gpu = true,
};
