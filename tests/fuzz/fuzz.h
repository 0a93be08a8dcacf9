/* What the libFuzzer targets share. */
#ifndef GC_TESTS_FUZZ_H
#define GC_TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "tests/support/memory_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An assert() that a release build keeps. It aborts, so that libFuzzer saves the input. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

_Noreturn static inline void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: FAILED: %s\n  last failure text: %s\n", file, line, condition,
            gc_failure());
    abort();
}

/* As memory_decode(), and says if the input was taken. Small reads must give the same result. */
static inline bool fuzz_decode(struct memory_sink *result, push_decoder *push, const uint8_t *data,
                               size_t size)
{
    struct memory_sink again;
    gc_status status = memory_decode(result, push, data, size, 4096);

    REQUIRE(status == GC_OK || status == GC_ERR_FORMAT);
    REQUIRE(memory_decode(&again, push, data, size, 1 + size % 67) == status);
    REQUIRE(memory_holds(result, again.bytes, again.size));
    gc_sink_destroy(&again.sink);
    return status == GC_OK;
}

#endif
