/*
 * zstd-rates FILE WAY...: prints GB/s and the ratio of compressing FILE in memory, in frames of
 * 4 MiB. A WAY is a level of libzstd, on all cores, or a GPU back end, in device memory.
 */
#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/filter/zstd/frames.h"
#include "kernels/base/clock.h"
#include "kernels/compress/columns.h"
#include "tests/support/check.h"

enum { ROUNDS = 3, FRAMES_PER_LAUNCH = 256 };
#define ROOM GC_MAX_STORED_FRAME_SIZE

static const uint8_t *data;
static uint8_t *out;
static uint32_t *sizes;
static size_t count;

static gc_status compress_frame(void *level, uint64_t i)
{
    size_t size = gc_zstd.compress(out + i * ROOM, ROOM, data + i * GC_FRAME_SIZE, GC_FRAME_SIZE,
                                   *(int *)level);
    sizes[i] = (uint32_t)size;
    return gc_zstd_check(size, "cannot compress");
}

static gc_status judge_frame(void *batch, uint64_t i)
{
    return gc_operation_zstd.is_right(batch, i) ? GC_OK : gc_fail(GC_ERR_DEVICE, "a wrong frame");
}

static double time_libzstd(struct gc_engine *engine, int level)
{
    double times[ROUNDS];

    for (int round = 0; round < ROUNDS; round++) {
        double start = gc_now();
        CHECK_OK(gc_workers_spread(gc_engine_workers(engine), count, compress_frame, &level));
        times[round] = gc_now() - start;
    }
    return gc_median(times, ROUNDS);
}

static double time_device(struct gc_engine *engine)
{
    double total = 0, seconds;

    for (size_t first = 0; first < count; first += FRAMES_PER_LAUNCH) {
        bool passed[FRAMES_PER_LAUNCH];
        struct gc_batch batch = {
            &gc_operation_zstd, gc_min(FRAMES_PER_LAUNCH, count - first), passed,
            .columns = {[GC_ZSTD_DATA] = {data + first * GC_FRAME_SIZE, .size = GC_FRAME_SIZE},
                        [GC_ZSTD_FRAME] = {out + first * ROOM, .size = ROOM},
                        [GC_ZSTD_FRAME_SIZE] = {sizes + first, .size = sizeof *sizes}}};
        CHECK_OK(gc_engine_time_batch(engine, &batch, &seconds));
        CHECK_OK(gc_workers_spread(gc_engine_workers(engine), batch.count, judge_frame, &batch));
        total += seconds;
    }
    return total;
}

static void measure(const char *way)
{
    bool is_level = isdigit((unsigned char)*way);
    struct gc_engine *engine;
    double stored = 0, size = (double)(count * GC_FRAME_SIZE);

    CHECK_OK(
        gc_engine_open(&engine, &(struct gc_engine_config){.backend = is_level ? "cpu" : way}));
    double seconds =
        is_level ? time_libzstd(engine, (int)strtol(way, NULL, 10)) : time_device(engine);
    for (size_t i = 0; i < count; i++)
        stored += sizes[i];
    printf("%s %.3f %.3f\n", way, size / seconds / 1e9, size / stored);
    gc_engine_close(engine);
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    int fd = open(argv[1], O_RDONLY);
    off_t size = lseek(fd, 0, SEEK_END);
    CHECK(size >= (off_t)GC_FRAME_SIZE);

    count = (size_t)size / GC_FRAME_SIZE;
    data = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    out = malloc(count * ROOM);
    sizes = calloc(count, sizeof *sizes);
    CHECK(data != MAP_FAILED && out && sizes);
    CHECK_OK(gc_zstd_load());
    for (int i = 2; i < argc; i++)
        measure(argv[i]);
    return 0;
}
