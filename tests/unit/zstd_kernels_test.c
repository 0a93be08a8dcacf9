/*
 * The GPU's zstd compressor. Each frame goes through libzstd, and all of them through the zstd
 * command. Bounds on their sizes show that each stage does its work.
 */
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/compress/columns.h"
#include "kernels/operations/libzstd.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"
#include "tests/support/scratch.h"

enum { BLOCK = 128 << 10, FRAME_HEADER = 10, BLOCK_HEADER = 3, MAX_ITEMS = 4096 };

static const struct test_engine *engines;
static uint64_t seed = 1;

static size_t below(size_t bound)
{
    return check_random(&seed) % bound;
}

/* Shapes */

typedef void shape(uint8_t *data, size_t size);

static void zeros(uint8_t *data, size_t size)
{
    memset(data, 0, size);
}

static void pair(uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        data[i] = i % 2 ? 0xfe : 'a';
}

static void noise(uint8_t *data, size_t size)
{
    check_fill(data, size, &seed);
}

/* Words of a made-up language, of which a few are common. */
static void text(uint8_t *data, size_t size)
{
    for (size_t at = 0; at < size;) {
        uint64_t word = below((size_t)2 << below(11));
        uint64_t letters = check_random(&word);
        for (size_t left = 2 + letters % 9; left > 0 && at < size; left--)
            data[at++] = (uint8_t)('a' + (letters >>= 5) % 26);
        if (at < size)
            data[at++] = below(12) ? ' ' : '\n';
    }
}

/* Weights with a bell-shaped distribution. */
static void bf16(uint8_t *data, size_t size)
{
    for (size_t at = 0; at < size; at += 2) {
        float weight = ((float)(below(65536) + below(65536) + below(65536)) - 98302) * 1e-6f;
        memcpy(data + at, (uint8_t *)&weight + 2, gc_min(2, size - at));
    }
}

/* Copies `length` bytes from `offset` back, as far as the data goes. Returns where they end. */
static size_t repeat(uint8_t *data, size_t size, size_t at, size_t offset, size_t length)
{
    for (size_t end = gc_min(at + length, size); offset <= at && at < end; at++)
        data[at] = data[at - offset];
    return at;
}

static void overlaps(uint8_t *data, size_t size)
{
    noise(data, size);
    for (size_t at = 0; at < size;) {
        size_t period = 1 + below(20);
        at = repeat(data, size, at + period, period, period + below((size_t)8 << below(8)));
    }
}

/* Lengths of every magnitude, and offsets that often come again. */
static void mixture(uint8_t *data, size_t size)
{
    size_t offsets[4] = {1, 2, 3, 4}, longest = 1 + below(14);

    noise(data, size);
    for (size_t at = 1; at < size;) {
        size_t *offset = &offsets[below(4)];
        if (below(3) == 0)
            *offset = 1 + below(gc_min(at, (size_t)2 << below(18)));
        at = repeat(data, size, at, *offset, 3 + below((size_t)2 << below(longest)));
        at += below((size_t)1 << below(longest));
    }
}

/* As many matches as a block may have: a counter, then four bytes that change now and then. */
static void crowded(uint8_t *data, size_t size)
{
    noise(data, size);
    for (size_t i = 0; i < size; i++)
        if (i % 512 >= 5)
            data[i] = i % 512 % 5 == 0 && i % 512 > 12 ? (uint8_t)(i / 5) : data[i - 5];
}

/* Half is noise, against matches. The rest has counts that halve, for a code of some 17 bits. */
static void skewed(uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        data[i] =
            (uint8_t)(i % 2 ? 128 + below(128) : (size_t)__builtin_ctzll(below(1 << 20) | 1 << 20));
}

/* Every listed weight is the same, and there are too many to list directly. */
static void flat(uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)(below(4) ? below(192) : 192);
}

static void two_symbols(uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)below(2);
}

static shape *const shapes[] = {zeros,   pair,    noise,  text, bf16,       overlaps,
                                mixture, crowded, skewed, flat, two_symbols};

/* The items of a test */

static struct {
    size_t count;
    uint8_t data[48 << 20];
    uint64_t offsets[MAX_ITEMS + 1], frame_offsets[MAX_ITEMS + 1];
    size_t most[MAX_ITEMS];
} items;

/* By default, an item may grow by its headers and no more. */
static uint8_t *add(shape *fill, size_t size)
{
    size_t i = items.count++;

    CHECK(i < MAX_ITEMS && size <= sizeof items.data - items.offsets[i]);
    items.offsets[i + 1] = items.offsets[i] + size;
    items.frame_offsets[i + 1] = items.frame_offsets[i] + ZSTD_COMPRESSBOUND(size);
    items.most[i] = FRAME_HEADER + BLOCK_HEADER * gc_max(gc_units(size, BLOCK), 1) + size;
    fill(items.data + items.offsets[i], size);
    return items.data + items.offsets[i];
}

static void shrinks_to(size_t most)
{
    items.most[items.count - 1] = most;
}

static struct gc_batch compress(struct gc_engine *engine)
{
    size_t count = items.count, room = items.frame_offsets[count];
    struct gc_batch batch = {
        &gc_operation_zstd, count, malloc(count),
        .columns = {[GC_ZSTD_DATA] = {items.data, .size = sizeof items.data, items.offsets},
                    [GC_ZSTD_FRAME] = {calloc(room, 1), .size = room, items.frame_offsets},
                    [GC_ZSTD_FRAME_SIZE] = {calloc(count, 4), .size = 4}}};

    CHECK(batch.passed);
    CHECK_OK(gc_engine_run_batch(engine, &batch));
    return batch;
}

static void release(struct gc_batch *batch)
{
    free(batch->passed);
    free((void *)batch->columns[GC_ZSTD_FRAME].data);
    free((void *)batch->columns[GC_ZSTD_FRAME_SIZE].data);
}

static void check_with_libzstd(const struct gc_batch *batch, const char *name)
{
    static uint8_t decoded[GC_ZSTD_MAX_DATA];

    for (size_t i = 0; i < batch->count; i++) {
        struct gc_bytes data = gc_batch_bytes(batch, GC_ZSTD_DATA, i);
        struct gc_bytes frame = gc_batch_result(batch, GC_ZSTD_FRAME, i);
        size_t size = gc_zstd.decompress(decoded, data.size, frame.data, frame.size);

        CONTEXT("item %zu, of %zu bytes, in %zu, on %s", i, data.size, frame.size, name);
        CHECK_OK(gc_zstd_check(size, "the frame"));
        CHECK(size == data.size && memcmp(decoded, data.data, size) == 0);
        CHECK(frame.size <= items.most[i]);
    }
}

static void check_with_the_command(const struct gc_batch *batch)
{
    scratch_write("data", items.data, items.offsets[items.count]);
    FILE *command = popen("zstd -d | cmp - data", "w"); /* NOLINT(cert-env33-c) */

    CHECK(command);
    for (size_t i = 0; i < batch->count; i++) {
        struct gc_bytes frame = gc_batch_result(batch, GC_ZSTD_FRAME, i);
        CHECK(fwrite(frame.data, 1, frame.size, command) == frame.size);
    }
    CHECK(pclose(command) == 0);
}

static void check_items(void)
{
    bool checked = false;

    EACH_ENGINE (each) {
        if (!each->gpu)
            continue;
        struct gc_batch batch = compress(each->engine);
        check_with_libzstd(&batch, each->name);
        check_with_the_command(&batch);
        release(&batch);
        checked = true;
    }
    items.count = 0;
    if (!checked)
        SKIP("no CUDA or OpenCL device");
}

/* Tests */

static void a_little_of_each_shape(void)
{
    for (size_t i = 0; i < GC_COUNT(shapes); i++)
        add(shapes[i], 20000);
    check_items();
}

static void every_length_to_300(void)
{
    for (size_t size = 0; size <= 300; size++)
        for (size_t i = 0; i < GC_COUNT(shapes); i++)
            if (getenv("FULL") || (size + i) % 4 == 0)
                add(shapes[i], size);
    check_items();
}

static void lengths_around_each_block_edge(void)
{
    static const int distances[] = {-17, -16, -1, 0, 1, 2, 15, 16, 17, 21};

    for (size_t edge = BLOCK; edge <= 2 * (size_t)BLOCK; edge += BLOCK) {
        for (size_t d = 0; d < GC_COUNT(distances); d++)
            for (size_t i = 0; i < GC_COUNT(shapes); i++)
                if (getenv("FULL") || (d + i + edge / BLOCK) % 9 == 0)
                    add(shapes[i], edge + distances[d]);
        check_items();
    }
}

/* The headers of literals change their form at these counts. */
static void lengths_around_each_form_of_header(void)
{
    static const size_t edges[] = {1 << 10, 1 << 12, 1 << 14};

    for (size_t i = 0; i < GC_COUNT(edges); i++) {
        for (size_t size = edges[i] - 2; size <= edges[i] + 2; size++) {
            add(bf16, size);
            repeat(add(noise, size + 100), size + 100, 200, 7, 100);
        }
    }
    check_items();
}

static void each_shape_shrinks(void)
{
    static const struct {
        shape *fill;
        size_t percent;
    } wanted[] = {{pair, 1},     {text, 36},   {bf16, 81}, {overlaps, 14},
                  {crowded, 30}, {skewed, 72}, {flat, 83}};
    size_t size = 2 * (size_t)BLOCK;

    for (size_t i = 0; i < GC_COUNT(wanted); i++) {
        add(wanted[i].fill, size);
        shrinks_to(size * wanted[i].percent / 100);
    }
    add(zeros, size);
    shrinks_to(FRAME_HEADER + 2 * (BLOCK_HEADER + 1));
    check_items();
}

static void the_longest_lengths_and_offsets(void)
{
    enum { MARK = 1000, SIZE = 3 * BLOCK };

    /* One match that fills a block. */
    repeat(add(noise, SIZE), SIZE, 1024, 1024, SIZE);
    shrinks_to(1024 + 150);

    /* Literals that all but fill one. */
    repeat(add(noise, SIZE), SIZE, BLOCK - MARK, 16, MARK);
    shrinks_to(SIZE - MARK * 9 / 10);

    /* The longest offsets, near and far. A mark of noise is stored once if it is found again. */
    static const size_t offsets[] = {65535, 65536, 2 * (size_t)BLOCK - MARK};
    for (size_t i = 0; i < GC_COUNT(offsets); i++) {
        uint8_t *mark = add(zeros, SIZE) + 2 * (size_t)BLOCK - MARK - offsets[i];
        noise(mark, MARK);
        memcpy(mark + offsets[i], mark, MARK);
        shrinks_to(MARK + 300);
    }

    /* A block whose only literals are one byte, again and again. */
    uint8_t *data = add(noise, SIZE);
    repeat(data, SIZE, 600, 600, SIZE);
    for (size_t at = BLOCK + 700, i = 0; i < 40; i++, at += 2011)
        data[at] = 0;
    check_items();
}

static void random_mixtures(void)
{
    for (int round = 0; round < (getenv("FULL") ? 20 : 1); round++) {
        for (int i = 0; i < 60; i++)
            add(mixture, below((size_t)1024 << below(10)));
        check_items();
    }
}

static void the_largest_frame(void)
{
    mixture(add(zeros, GC_ZSTD_MAX_DATA) + GC_ZSTD_MAX_DATA - BLOCK, BLOCK);
    check_items();
}

/* The second time, each item has another place, and scratch memory that others have used. */
static void every_run_gives_the_same_bytes(void)
{
    for (size_t i = 0; i < GC_COUNT(shapes); i++)
        add(shapes[i], BLOCK + 5000);
    EACH_ENGINE (each) {
        struct gc_batch first = compress(each->engine);
        for (size_t i = 0; i < items.count; i++) {
            static uint8_t frame[ZSTD_COMPRESSBOUND(BLOCK + 5000)];
            struct gc_bytes data = gc_batch_bytes(&first, GC_ZSTD_DATA, i);
            struct gc_bytes wanted = gc_batch_result(&first, GC_ZSTD_FRAME, i);
            uint32_t size;
            struct gc_batch again = {&gc_operation_zstd, 1, &(bool){0},
                                     .columns = {{data.data, .size = data.size},
                                                 {frame, .size = sizeof frame},
                                                 {&size, .size = sizeof size}}};

            CONTEXT("shape %zu on %s", i, each->name);
            CHECK_OK(gc_engine_run_batch(each->engine, &again));
            CHECK(size == wanted.size && memcmp(frame, wanted.data, size) == 0);
        }
        release(&first);
    }
    items.count = 0;
}

/* Such items are copied to the device and back without being packed. */
static void large_items_may_lie_in_pinned_memory(void)
{
    add(text, 300001);
    add(bf16, 400003);
    add(mixture, 280000);
    EACH_ENGINE (each) {
        struct gc_pool *pool = gc_engine_pool(each->engine);
        struct gc_batch plain = compress(each->engine), pinned = plain;
        uint8_t *data = gc_pool_get(pool, items.offsets[items.count]);
        uint8_t *frames = gc_pool_get(pool, items.frame_offsets[items.count]);

        CHECK(data && frames);
        pinned.columns[GC_ZSTD_DATA].data = memcpy(data, items.data, items.offsets[items.count]);
        pinned.columns[GC_ZSTD_FRAME].data = memset(frames, 0, items.frame_offsets[items.count]);
        CHECK_OK(gc_engine_run_batch(each->engine, &pinned));
        check_with_libzstd(&pinned, each->name);
        gc_pool_put(pool, frames);
        gc_pool_put(pool, data);
        release(&plain);
    }
    items.count = 0;
}

static void too_much_data_or_too_little_room_is_refused(void)
{
    uint32_t size;
    struct gc_batch batch = {&gc_operation_zstd, 1, &(bool){0},
                             .columns = {{items.data, .size = 1000},
                                         {items.data + 1000, .size = 1000},
                                         {&size, .size = sizeof size}}};

    CHECK(gc_engine_run_batch(engines->engine, &batch) == GC_ERR_ARGUMENT);
    CHECK(strstr(gc_failure(), "needs room"));
    batch.columns[GC_ZSTD_DATA].size = GC_ZSTD_MAX_DATA + 1;
    CHECK(gc_engine_run_batch(engines->engine, &batch) == GC_ERR_ARGUMENT);
    CHECK(strstr(gc_failure(), "16 MiB"));
}

/* Any argument cuts the tests down to one, for tools as slow as a race checker. */
int main(int argc, char **argv)
{
    engines = engines_open(false);
    scratch_enter();
    (void)argv;
    RUN(a_little_of_each_shape);
    if (argc > 1) {
        engines_close();
        return check_end();
    }
    RUN(too_much_data_or_too_little_room_is_refused);
    RUN(every_length_to_300);
    RUN(lengths_around_each_block_edge);
    RUN(lengths_around_each_form_of_header);
    RUN(each_shape_shrinks);
    RUN(the_longest_lengths_and_offsets);
    RUN(random_mixtures);
    RUN(the_largest_frame);
    RUN(every_run_gives_the_same_bytes);
    RUN(large_items_may_lie_in_pinned_memory);
    engines_close();
    return check_end();
}
