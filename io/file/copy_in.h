/* Commits an output by overwriting the file in place, where it cannot be replaced atomically. */
#ifndef GC_OUTPUT_COPY_IN_H
#define GC_OUTPUT_COPY_IN_H

#include <stdint.h>

#include "io/file/destination.h"

/*
 * Waits until no other run is copying into the destination's file, which must be open for writing.
 * Succeeds at once on a file system without locks. A failure sets errno.
 */
bool gc_copy_in_lock(const struct gc_destination *to);
void gc_copy_in_unlock(const struct gc_destination *to);

/*
 * Replaces the contents of the destination's file with the first `size` bytes of `from`. Hold the
 * lock and signals around it. An error message says whether the file was damaged.
 */
GC_CHECKED gc_status gc_copy_in(const struct gc_destination *to, int from, uint64_t size,
                                bool sync);

#endif
