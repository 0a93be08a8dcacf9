/* The header of a file that `openssl enc` made with a password: "Salted__", then the salt. */
#ifndef GC_SALTED_H
#define GC_SALTED_H

#include <stdbool.h>

#include "io/file/stream.h"

#define GC_SALTED_MAGIC "Salted__"

enum { GC_SALTED_MAGIC_SIZE = 8, GC_DEFAULT_SALT_SIZE = 8, GC_MAX_SALT_SIZE = 16 };

/* Nothing in a file says how long its salt is. */
struct gc_salt {
    uint8_t bytes[GC_MAX_SALT_SIZE];
    size_t size;
};

/* Whether the header comes next. It only peeks. */
GC_CHECKED gc_status gc_salted_detect(struct gc_source *source, bool *salted);

/* Reads a header with salt->size bytes of salt. After GC_ERR_FORMAT, all is still unread. */
GC_CHECKED gc_status gc_salted_read(struct gc_source *source, struct gc_salt *salt);

/* Fills salt->size bytes from the system's generator, which starts faster, or under fips=yes from
 * libcrypto's. */
GC_CHECKED gc_status gc_salt_generate(struct gc_salt *salt);

/* Makes the header, for the caller to free(). */
GC_CHECKED gc_status gc_salted_make(uint8_t **header, size_t *size, const struct gc_salt *salt);

#endif
