/* Compiled once for each cipher: its key schedule, and its description. */
#define GC_KEY_SCHEDULE

#include <string.h>

#include "kernels/catalogue/primitive.h"
#include "kernels/ciphers/tables.h"
#include "pinned/secret.h"

#include GC_CIPHER_SOURCE

_Static_assert(GC_KEY_WORDS <= GC_MAX_KEY_WORDS, "the schedule has no room for these keys");

const struct gc_primitive GC_PASTE(gc_primitive_, GC_FILE) = {
    .id = GC_PASTE(GC_PRIMITIVE_, GC_FILE),
    .file = GC_QUOTE(GC_FILE),
    .block_size = 4 * GC_BLOCK_WORDS,
    .bundle = GC_BUNDLE,
    .module = {GC_PASTE(GC_MODULE_, GC_FILE), GC_GROUP_SIZE, GC_USES_TABLES},
    .expand = cipher_expand,
};
