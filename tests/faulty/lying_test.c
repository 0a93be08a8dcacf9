/* A GPU that passes its self-test, and then spoils zstd frames and says that all is well. */
#include <string.h>

#include "kernels/compress/columns.h"
#include "kernels/engine/engine.h"
#include "kernels/operations/libzstd.h"
#include "tests/faulty/device.h"
#include "tests/support/check.h"

enum { SIZE = 1 << 20, ROOM = ZSTD_COMPRESSBOUND(SIZE), COUNT = 4 };

static uint8_t data[COUNT][SIZE], frames[COUNT][ROOM];
static uint32_t sizes[COUNT];
static bool passed[COUNT];
static size_t lie; /* which one is told */

static struct gc_batch batch_of(size_t count, size_t size)
{
    return (struct gc_batch){&gc_operation_zstd, count, passed,
                             .columns = {[GC_ZSTD_DATA] = {data, .size = size},
                                         [GC_ZSTD_FRAME] = {frames, .size = ROOM},
                                         [GC_ZSTD_FRAME_SIZE] = {sizes, .size = sizeof *sizes}}};
}

static bool is_good(size_t item, size_t size)
{
    static uint8_t decoded[SIZE];
    return gc_zstd.decompress(decoded, size, frames[item], sizes[item]) == size &&
           memcmp(decoded, data[item], size) == 0;
}

static struct gc_engine *open_named(void (*after_slice)(const struct gc_slice *))
{
    struct gc_engine *engine;

    faulty_device = (struct faulty_device){.fault = "none"};
    CHECK_OK(gc_engine_open(&engine, &(struct gc_engine_config){.backend = "cuda"}));
    CHECK_OK(gc_engine_admit_operation(engine, &gc_operation_zstd));
    faulty_device.after_slice = after_slice;
    return engine;
}

static void flip_a_bit(const struct gc_slice *slice)
{
    (void)slice;
    frames[0][lie / 8] ^= 1 << lie % 8;
}

/* A few bits mean nothing to a decoder. */
static void no_flipped_bit_spoils_a_frame_that_passes(void)
{
    struct gc_engine *engine = open_named(flip_a_bit);
    struct gc_batch batch = batch_of(1, 400);
    size_t caught = 0, bits = 8 * gc_zstd.compress(frames[0], ROOM, data, 400, 1);

    for (lie = 0; lie < bits; lie++) {
        CONTEXT("bit %zu", lie);
        gc_status status = gc_engine_run_batch(engine, &batch);
        CHECK(status == GC_OK ? is_good(0, 400) : status == GC_ERR_DEVICE && !passed[0]);
        caught += status != GC_OK;
    }
    CHECK(caught > bits * 9 / 10);
    gc_engine_close(engine);
}

enum {
    EMPTY,
    CUT,
    PADDED,
    PAST_THE_ROOM,
    TWICE,
    LESS_DATA,
    MORE_DATA,
    OTHER_DATA,
    SKIPPABLE,
    LIES
};

static void misshape(const struct gc_slice *slice)
{
    static const uint8_t skippable[] = {0x50, 0x2a, 0x4d, 0x18, 0, 0, 0, 0};
    size_t size = gc_slice_bytes(slice, GC_ZSTD_DATA, 0).size;
    uint8_t *frame = frames[0];

    if (lie == TWICE)
        memcpy(frame + sizes[0], frame, sizes[0]);
    if (lie == SKIPPABLE)
        memcpy(frame + sizes[0], skippable, sizeof skippable);
    const size_t stated[LIES] = {[CUT] = sizes[0] - 1,
                                 [PADDED] = sizes[0] + 1,
                                 [PAST_THE_ROOM] = UINT32_MAX,
                                 [TWICE] = 2 * (size_t)sizes[0],
                                 [SKIPPABLE] = sizes[0] + sizeof skippable};
    sizes[0] = (uint32_t)stated[lie];
    if (lie == LESS_DATA || lie == MORE_DATA || lie == OTHER_DATA)
        sizes[0] = (uint32_t)gc_zstd.compress(frame, ROOM, data[lie == OTHER_DATA],
                                              size - (lie == LESS_DATA) + (lie == MORE_DATA), 1);
}

static void a_named_device_fails_on_any_frame_but_the_right_one(void)
{
    struct gc_engine *engine = open_named(misshape);
    struct gc_batch batch = batch_of(1, 100000);

    for (lie = 0; lie < LIES; lie++) {
        CONTEXT("lie %zu", lie);
        CHECK(gc_engine_run_batch(engine, &batch) == GC_ERR_DEVICE && !passed[0]);
        CHECK(strstr(gc_failure(), "the faulty device gave a wrong result for zstd"));
    }
    gc_engine_close(engine);
}

/* One raw byte, in a window of 2^lie. */
static void state_a_window(const struct gc_slice *slice)
{
    const uint8_t frame[] = {0x28, 0xb5, 0x2f, 0xfd, 0x80, (lie - 10) << 3, 1, 0,
                             0,    0,    9,    0,    0,    data[0][0]};

    (void)slice;
    memcpy(frames[0], frame, sizes[0] = sizeof frame);
}

static void a_window_that_the_zstd_command_refuses_is_wrong(void)
{
    struct gc_engine *engine = open_named(state_a_window);
    struct gc_batch batch = batch_of(1, 1);

    lie = 18;
    CHECK_OK(gc_engine_run_batch(engine, &batch));
    lie = 30;
    CHECK(gc_engine_run_batch(engine, &batch) == GC_ERR_DEVICE);
    gc_engine_close(engine);
}

/* The operation is one that "auto" would give to a GPU. */
static void auto_retires_the_device_and_redoes_its_frames(void)
{
    struct gc_engine *engine;
    struct gc_operation eager = gc_operation_zstd;
    struct gc_batch batch = batch_of(0, SIZE);

    eager.gpu_cores = 100;
    batch.operation = &eager;
    batch.more = 1000000;
    faulty_device = (struct faulty_device){.fault = "lying"};
    CHECK_OK(gc_engine_open(&engine, &(struct gc_engine_config){.threads = 1}));
    CHECK_OK(gc_engine_run_batch(engine, &batch));
    CHECK(gc_engine_await_gpu(engine));

    batch.count = COUNT;
    for (int round = 0; round < 2; round++) {
        CHECK_OK(gc_engine_run_batch(engine, &batch));
        for (size_t i = 0; i < COUNT; i++)
            CHECK(passed[i] && is_good(i, SIZE));
    }
    CHECK(faulty_device.slices == 2); /* the self-test, and one more */
    gc_engine_close(engine);
}

int main(void)
{
    uint64_t seed = 1;

    for (size_t item = 0; item < COUNT; item++)
        for (size_t at = 0; at + 16 <= SIZE;)
            at += (size_t)sprintf((char *)data[item] + at, "line %u\n",
                                  (unsigned)(check_random(&seed) % 500));
    RUN(no_flipped_bit_spoils_a_frame_that_passes);
    RUN(a_named_device_fails_on_any_frame_but_the_right_one);
    RUN(a_window_that_the_zstd_command_refuses_is_wrong);
    RUN(auto_retires_the_device_and_redoes_its_frames);
    return check_end();
}
