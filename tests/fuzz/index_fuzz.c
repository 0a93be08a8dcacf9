#include "io/archive/index.h"

#include <string.h>

#include "tests/fuzz/fuzz.h"

#define START "\x57\x2a\x4d\x18\0\0\0\0gpucrypt-index/1"

enum { MAX_RECORDS = 1000 }; /* a short frame can hold millions */

/* Returns whether the frame was read to its end. `records` gets what was read, written again. */
static bool read_all(struct gc_buffer *records, const struct gc_buffer *frame)
{
    struct gc_index_reader *reader;
    struct gc_buffer record = {0};
    struct gc_member member;
    uint64_t offset = 0;
    bool found = true;

    gc_status status = gc_index_open(&reader, frame, "index");
    for (size_t i = 0; reader && i < MAX_RECORDS && status == GC_OK &&
                       (status = gc_index_next(reader, &member, &found)) == GC_OK && found;
         i++) {
        REQUIRE(member.offset == offset && member.length % GC_TAR_BLOCK == 0);
        offset += member.length;
        REQUIRE(offset > member.offset && offset <= INT64_MAX && strchr("-dlhpcb", member.type));
        REQUIRE(gc_index_record(&record, &member) == GC_OK);
        REQUIRE(gc_buffer_append(records, record.data, record.size) == GC_OK);
    }
    REQUIRE(status == GC_OK || status == GC_ERR_FORMAT);
    gc_index_close(reader);
    gc_buffer_free(&record);
    return status == GC_OK && !found;
}

/* The input is tried as the compressed frame, and as the records within one. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct gc_buffer frame = {0}, records = {0};
    size_t room = ZSTD_COMPRESSBOUND(size);

    REQUIRE(gc_zstd_load() == GC_OK && gc_buffer_append(&frame, START, sizeof START - 1) == GC_OK);
    REQUIRE(gc_buffer_append(&frame, data, size) == GC_OK);
    read_all(&records, &frame);

    records.size = 0;
    frame.size = sizeof START - 1;
    REQUIRE(gc_buffer_reserve(&frame, room) == GC_OK);
    frame.size += gc_zstd.compress(frame.data + frame.size, room, data, size, 1);
    bool is_whole = read_all(&records, &frame);
    REQUIRE(is_whole ? records.size == size : records.size <= size);
    REQUIRE(records.size == 0 || memcmp(records.data, data, records.size) == 0);
    gc_buffer_free(&frame);
    gc_buffer_free(&records);
    return 0;
}
