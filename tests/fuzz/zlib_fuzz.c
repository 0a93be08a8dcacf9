#include "io/filter/zlib.h"

#include <zlib.h>

#include "tests/fuzz/fuzz.h"

enum { MAX_PACKED = 256, MAX_RATIO = 1032 }; /* deflate's best */

/* We take exactly what zlib's one-call interface takes in full. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t wanted[MAX_PACKED * MAX_RATIO];
    unsigned long wanted_size = sizeof wanted, used = size;
    struct memory_sink result;

    if (size == 0 || size > MAX_PACKED)
        return 0;
    bool good = uncompress2(wanted, &wanted_size, data, &used) == Z_OK && used == size;
    REQUIRE(fuzz_decode(&result, gc_zlib_push_decoder, data, size) == good);
    REQUIRE(!good || memory_holds(&result, wanted, wanted_size));
    gc_sink_destroy(&result.sink);
    return 0;
}
