/*
 * One thread's small files, on their way through a named GPU together, since a launch for each
 * would cost more than the file. Each is read whole and closed; one batch transforms them all; and
 * then each is written. A chained mode runs there too, with one thread to a file.
 */
#ifndef GC_SMALL_FILES_H
#define GC_SMALL_FILES_H

#include "io/convert/convert.h"
#include "io/tree/entry.h"

struct gc_small_file {
    struct gc_entry entry;
    uint64_t position;
    struct stat stat;
    struct gc_header header;
    size_t payload_size; /* in the input */

    /* What follows the output's header. NULL if a tag or the padding was wrong. */
    struct gc_bytes result;
};

struct gc_small_files;

/* NULL unless the request names a GPU and suits batches, or if there is no memory. */
struct gc_small_files *gc_small_files_create(const struct gc_request *request);
void gc_small_files_destroy(struct gc_small_files *files);

/*
 * Takes over a conversion that has begun, which the caller then only releases. Returns false, and
 * leaves it as it was, if the file is too large or in any way unusual.
 */
bool gc_small_files_add(struct gc_small_files *files, struct gc_conversion *conversion,
                        const struct gc_entry *entry, uint64_t position);

bool gc_small_files_are_full(const struct gc_small_files *files);

/* Transforms the files, and gives them even if the device fails. Clear them before adding more. */
GC_CHECKED gc_status gc_small_files_run(struct gc_small_files *files, struct gc_small_file **each,
                                        size_t *count);
void gc_small_files_clear(struct gc_small_files *files);

/* Gives a zeroed conversion what it needs for gc_convert_finish(). The file must have a result. */
void gc_small_file_resume(struct gc_small_file *file, struct gc_conversion *conversion);

#endif
