/* The commit of last resort, for a file that cannot be replaced: overwriting it. */
#ifndef GC_OUTPUT_COPY_IN_H
#define GC_OUTPUT_COPY_IN_H

#include <stdint.h>

#include "io/file/destination.h"

/*
 * Makes the first `size` bytes of `from` the whole of the destination's file. Hold signals around
 * it. The text of a failure says whether the file was damaged.
 */
GC_CHECKED gc_status gc_copy_in(const struct gc_destination *to, int from, uint64_t size,
                                bool sync);

#endif
