/* The ASCII armor of an age file: strict PEM (RFC 7468, section 3) labelled AGE ENCRYPTED FILE. */
#ifndef GC_ARMOR_H
#define GC_ARMOR_H

#include <stdbool.h>

#include "io/file/stream.h"
#include "kernels/base/workers.h"

#define GC_ARMOR_BEGIN "-----BEGIN AGE ENCRYPTED FILE-----"
#define GC_ARMOR_END "-----END AGE ENCRYPTED FILE-----"

/* `workers` is as in gc_base64_push_encoder(). */
GC_CHECKED gc_status gc_armor_push_encoder(struct gc_sink **top, struct gc_workers *workers);

/* Whether armor comes next, after any whitespace. It only peeks. */
GC_CHECKED gc_status gc_armor_detect(struct gc_source *source, bool *armored);

/*
 * Takes CRLF, up to 1 KiB of whitespace on each side, and lines indented no further than the BEGIN
 * line. Any other departure from what the encoder writes is GC_ERR_FORMAT, once the lines before it
 * have been read.
 */
GC_CHECKED gc_status gc_armor_push_decoder(struct gc_source **top);

#endif
