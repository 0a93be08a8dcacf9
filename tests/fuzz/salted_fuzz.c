#include "io/format/openssl/salted.h"

#include <string.h>

#include "tests/fuzz/fuzz.h"

/* The first byte picks the sizes. A header is taken exactly if it is the one that we would make. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct memory_source memory;
    const uint8_t *rest;
    uint8_t *header = NULL;
    size_t header_size = 0, left;
    bool salted;

    if (size-- == 0)
        return 0;
    struct gc_salt salt = {.size = 1 + *data % GC_MAX_SALT_SIZE};
    struct gc_source *source = memory_source_open(&memory, data + 1, size, 1 + *data / 16);
    data++;

    REQUIRE(gc_salted_detect(source, &salted) == GC_OK);
    REQUIRE(salted == (size >= 8 && memcmp(data, "Salted__", 8) == 0));
    gc_status status = gc_salted_read(source, &salt);
    REQUIRE(status == (salted && size >= 8 + salt.size ? GC_OK : GC_ERR_FORMAT));
    if (status == GC_OK) {
        REQUIRE(gc_salted_make(&header, &header_size, &salt) == GC_OK);
        REQUIRE(header_size == 8 + salt.size && memcmp(header, data, header_size) == 0);
    }

    REQUIRE(gc_source_peek(source, size + 1, &rest, &left) == GC_OK);
    REQUIRE(left == size - header_size && memcmp(rest, data + header_size, left) == 0);
    free(header);
    gc_source_destroy(source);
    return 0;
}
