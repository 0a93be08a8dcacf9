#include "io/filter/hex.h"

#include <nettle/base16.h>

#include "tests/support/check.h"
#include "tests/support/memory_stream.h"

enum { BIG = 100000 };

static void writes_what_nettle_does_and_a_line_end(void)
{
    static uint8_t data[BIG];
    static char text[2 * BIG + 1];
    uint64_t seed = 1;

    check_fill(data, sizeof data, &seed);
    for (size_t size = 0; size <= BIG; size = 3 * size + 1) {
        struct memory_sink result;
        struct gc_sink *sink = memory_sink_open(&result);

        base16_encode_update(text, size, data);
        text[2 * size] = '\n';
        CHECK_OK(gc_hex_push_encoder(&sink));
        CHECK_OK(memory_encode(sink, data, size, size / 2 + 1));
        CHECK(memory_holds(&result, text, 2 * size + 1));
        gc_sink_destroy(sink);
    }
}

int main(void)
{
    RUN(writes_what_nettle_does_and_a_line_end);
    return check_end();
}
