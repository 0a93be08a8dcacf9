#include "io/filter/zstd/decompressor.h"
#include "tests/fuzz/fuzz.h"

enum { MOST = 1 << 16 }; /* of the content that is compared */

static gc_status read_stored(void *context, uint8_t *buffer, size_t size, uint64_t offset,
                             size_t *got)
{
    const struct gc_buffer *stored = context;

    *got = gc_min(size, stored->size - gc_min(offset, stored->size));
    if (*got > 0)
        memcpy(buffer, stored->data + offset, *got);
    return GC_OK;
}

/* Returns whether the content from `offset` on is good, and shorter than MOST. */
static bool read_from(uint8_t content[MOST], size_t *got, struct gc_decompressor_options options,
                      uint64_t offset)
{
    struct gc_decompressor *from;

    *got = 0;
    gc_status status = gc_decompressor_create(&from, &options);
    if (status == GC_OK)
        status = gc_decompressor_seek(from, offset);
    if (status == GC_OK)
        status = gc_decompressor_read(from, content, MOST, got);
    if (status == GC_OK && *got < MOST)
        status = gc_decompressor_finish(from);
    REQUIRE(status == GC_OK || status == GC_ERR_FORMAT);
    gc_decompressor_destroy(from);
    return status == GC_OK && *got < MOST;
}

/* Whatever passes an audit gives the same bytes through its seek table, from any offset. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t scanned[MOST], sought[MOST];
    static struct gc_workers *workers;
    struct gc_buffer stored = {.data = (uint8_t *)data, .size = size};
    size_t whole, got;

    REQUIRE(workers || gc_workers_create(&workers, 1) == GC_OK);
    struct gc_decompressor_options options = {.stored = {"data", true, size, read_stored, &stored},
                                              .workers = workers,
                                              .threads = 1,
                                              .audits = true};
    bool is_sound = read_from(scanned, &whole, options, 0);

    options.audits = false;
    for (size_t half = 0; half < 2; half++) {
        size_t offset = half * whole / 2;
        bool is_read = read_from(sought, &got, options, offset);
        REQUIRE(!is_sound ||
                (is_read && got == whole - offset && memcmp(sought, scanned + offset, got) == 0));
    }
    return 0;
}
