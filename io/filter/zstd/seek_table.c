#include "io/filter/zstd/seek_table.h"

#include "io/filter/zstd/frames.h"

#define FRAME_MAGIC 0x184D2A5EU
#define FOOTER_MAGIC 0x8F92EAB1U

/* The footer is the count of frames, a descriptor byte, and the magic number. */
enum { DESCRIPTOR_AT = 4, MAGIC_AT = 5, HAS_CHECKSUMS = 0x80, RESERVED_BITS = 0x7c };
enum { ENTRY_SIZE = 8, CHECKSUM_SIZE = 4 };

gc_status gc_seek_table_add(struct gc_seek_table *table, struct gc_seek_point size)
{
    gc_status status = GC_OK;

    if (table->count < GC_MAX_FRAME_COUNT) {
        struct gc_seek_point start = gc_seek_table_start(table, table->count);
        struct gc_seek_point end = {start.stored + size.stored, start.plain + size.plain};
        status = gc_buffer_append(&table->ends, &end, sizeof end);
    }
    table->count += status == GC_OK;
    return status;
}

void gc_seek_table_clear(struct gc_seek_table *table)
{
    gc_buffer_free(&table->ends);
    table->count = 0;
}

struct gc_seek_point gc_seek_table_start(const struct gc_seek_table *table, size_t index)
{
    const struct gc_seek_point *ends = (const struct gc_seek_point *)table->ends.data;

    return index > 0 ? ends[index - 1] : (struct gc_seek_point){0};
}

struct gc_seek_point gc_seek_table_size(const struct gc_seek_table *table, size_t index)
{
    struct gc_seek_point start = gc_seek_table_start(table, index);
    struct gc_seek_point end = gc_seek_table_start(table, index + 1);

    return (struct gc_seek_point){end.stored - start.stored, end.plain - start.plain};
}

size_t gc_seek_table_find(const struct gc_seek_table *table, uint64_t offset)
{
    size_t low = 0, high = table->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (gc_seek_table_start(table, middle + 1).plain <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint8_t *put_word(uint8_t *at, uint64_t value)
{
    return mempcpy(at, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

gc_status gc_seek_table_encode(const struct gc_seek_table *table, struct gc_buffer *out)
{
    size_t content = table->count * ENTRY_SIZE + GC_SEEK_FOOTER_SIZE;

    if (table->count > GC_MAX_FRAME_COUNT)
        return GC_OK;
    gc_status status = gc_buffer_reserve(out, GC_SKIPPABLE_HEADER_SIZE + content);
    if (status != GC_OK)
        return status;

    uint8_t *at = put_word(put_word(out->data + out->size, FRAME_MAGIC), content);
    for (size_t i = 0; i < table->count; i++) {
        struct gc_seek_point size = gc_seek_table_size(table, i);
        at = put_word(put_word(at, size.stored), size.plain);
    }
    put_word(at, table->count);
    at[DESCRIPTOR_AT] = 0;
    put_word(at + MAGIC_AT, FOOTER_MAGIC);
    out->size += GC_SKIPPABLE_HEADER_SIZE + content;
    return GC_OK;
}

static size_t entry_size(const uint8_t *footer)
{
    return ENTRY_SIZE + (footer[DESCRIPTOR_AT] & HAS_CHECKSUMS ? CHECKSUM_SIZE : 0);
}

size_t gc_seek_table_measure(const uint8_t footer[GC_SEEK_FOOTER_SIZE])
{
    size_t count = gc_frame_word(footer);

    if (gc_frame_word(footer + MAGIC_AT) != FOOTER_MAGIC || footer[DESCRIPTOR_AT] & RESERVED_BITS ||
        count > GC_MAX_FRAME_COUNT)
        return 0;
    return GC_SKIPPABLE_HEADER_SIZE + count * entry_size(footer) + GC_SEEK_FOOTER_SIZE;
}

static bool is_usable(struct gc_seek_point size, bool last)
{
    if (size.plain == 0)
        return last && size.stored >= GC_SKIPPABLE_HEADER_SIZE;
    return size.plain <= GC_FRAME_SIZE && size.stored <= GC_MAX_STORED_FRAME_SIZE;
}

gc_status gc_seek_table_decode(struct gc_seek_table *table, const uint8_t *frame, size_t size,
                               uint64_t offset)
{
    gc_status status = GC_OK;

    if (size < GC_SKIPPABLE_HEADER_SIZE + GC_SEEK_FOOTER_SIZE)
        return GC_OK;
    const uint8_t *footer = frame + size - GC_SEEK_FOOTER_SIZE;
    if (gc_seek_table_measure(footer) != size || gc_frame_word(frame) != FRAME_MAGIC ||
        gc_skippable_size(frame) != size)
        return GC_OK;

    const uint8_t *entry = frame + GC_SKIPPABLE_HEADER_SIZE;
    for (; status == GC_OK && entry < footer; entry += entry_size(footer)) {
        struct gc_seek_point listed = {gc_frame_word(entry), gc_frame_word(entry + 4)};
        if (!is_usable(listed, entry + entry_size(footer) == footer))
            break;
        status = gc_seek_table_add(table, listed);
    }
    if (status != GC_OK || entry < footer ||
        gc_seek_table_start(table, table->count).stored != offset)
        gc_seek_table_clear(table);
    return status;
}
