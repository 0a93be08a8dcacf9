/* The reference is zlib's one-call compress(), whose defaults are those that OpenSSL uses. */
#include "io/filter/zlib.h"

#include <string.h>

#include <zlib.h>

#include "kernels/base/numbers.h"
#include "tests/support/check.h"
#include "tests/support/memory_stream.h"

enum { BIG = 400000 };

static uint8_t data[BIG], packed[2 * BIG];

static size_t pack(size_t size)
{
    unsigned long length = sizeof packed;
    CHECK(compress(packed, &length, data, size) == Z_OK);
    return length;
}

static gc_status unpack(size_t length, size_t size, size_t step)
{
    struct memory_sink result;
    gc_status status = memory_decode(&result, gc_zlib_push_decoder, packed, length, step);
    CHECK(status != GC_OK || memory_holds(&result, data, size));
    gc_sink_destroy(&result.sink);
    return status;
}

static void check_both_ways(size_t size, size_t step)
{
    size_t length = size > 0 ? pack(size) : 0;
    struct memory_sink result;
    struct gc_sink *sink = memory_sink_open(&result);

    CONTEXT("%zu bytes, %zu at a time", size, step);
    CHECK_OK(gc_zlib_push_encoder(&sink));
    CHECK_OK(memory_encode(sink, data, size, step));
    CHECK(memory_holds(&result, packed, length));
    CHECK_OK(unpack(length, size, step));
    gc_sink_destroy(sink);
}

static void matches_zlib_however_the_input_is_split(void)
{
    static const size_t steps[] = {1, 4099, 65536, BIG};

    for (size_t step = 1; step <= 100; step++)
        check_both_ways(100, step);
    for (size_t i = 0; i < GC_COUNT(steps); i++)
        check_both_ways(BIG, steps[i]);
}

static void no_bytes_stand_for_no_bytes(void)
{
    check_both_ways(0, 1);
    CHECK_OK(unpack(pack(0), 0, 1));
}

static void every_cut_fails(void)
{
    for (size_t length = pack(100) - 1; length > 0; length--) {
        CHECK(unpack(length, 100, 16) == GC_ERR_FORMAT);
        CHECK(strstr(gc_failure(), "memory: bad zlib stream") && strstr(gc_failure(), "cut short"));
    }
}

static void every_inverted_byte_fails(void)
{
    size_t length = pack(100);
    for (size_t i = 0; i < length; i++) {
        CONTEXT("byte %zu", i);
        packed[i] ^= 0xff;
        CHECK(unpack(length, 100, 16) == GC_ERR_FORMAT);
        packed[i] ^= 0xff;
    }
}

static void bytes_after_the_end_fail(void)
{
    size_t length = pack(100);
    for (size_t step = 1; step <= length + 1; step++) {
        CHECK(unpack(length + 1, 100, step) == GC_ERR_FORMAT);
        CHECK(strstr(gc_failure(), "after its end"));
    }
}

static void failures_below_come_through(void)
{
    struct memory_source memory;
    struct memory_sink result;
    struct gc_source *source = memory_source_open(&memory, packed, pack(100), 16);
    struct gc_sink *sink = memory_sink_open(&result);

    memory.end = GC_ERR_SYSTEM;
    CHECK_OK(gc_zlib_push_decoder(&source));
    CHECK(stream_copy(sink, source, 16) == GC_ERR_SYSTEM);

    result.limit = result.size + 10;
    CHECK_OK(gc_zlib_push_encoder(&sink));
    CHECK(memory_encode(sink, data, 100, 100) == GC_ERR_SYSTEM);
    gc_source_destroy(source);
    gc_sink_destroy(sink);
}

int main(void)
{
    uint64_t seed = 1;
    check_fill(data, BIG / 2, &seed); /* the other half compresses */

    RUN(matches_zlib_however_the_input_is_split);
    RUN(no_bytes_stand_for_no_bytes);
    RUN(every_cut_fails);
    RUN(every_inverted_byte_fails);
    RUN(bytes_after_the_end_fail);
    RUN(failures_below_come_through);
    return check_end();
}
