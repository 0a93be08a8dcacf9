/* The branch-free padding check against the rule as it is written. */
#include <string.h>

#include "io/pipeline/padding.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t block[16];
    if (size != 8 && size != 16)
        return 0;

    size_t wanted = data[size - 1] <= size ? data[size - 1] : 0;
    for (size_t i = 1; i <= wanted; i++)
        if (data[size - i] != wanted)
            wanted = 0;
    REQUIRE(gc_padding_size(data, size) == wanted);

    size_t used = data[0] % size;
    memcpy(block, data, size);
    gc_padding_add(block, size, used);
    REQUIRE(gc_padding_size(block, size) == size - used && memcmp(block, data, used) == 0);
    return 0;
}
