/* The file of a GCM key: one line of hex, or an age file that holds it. No failure repeats it. */
#ifndef GC_GCM_KEY_FILE_H
#define GC_GCM_KEY_FILE_H

#include "io/format/age/age.h"
#include "io/format/gcm/gcm.h"

enum { GC_GCM_MAX_KEY_FILE_SIZE = 4096 };

/* Writes the file of a new 256-bit key. It stacks a filter on *top. */
GC_CHECKED gc_status gc_gcm_key_generate(struct gc_sink **top);

/*
 * A sealed file is opened with `age`, and may also hold the key's bare bytes. *key is NULL after a
 * failure, and otherwise for gc_secret_free().
 */
GC_CHECKED gc_status gc_gcm_key_read(struct gc_gcm_key **key, struct gc_source **top,
                                     const struct gc_age_params *age);

/* Whether a key seems to stand where the name of its file should. */
bool gc_gcm_holds_key(const char *text);

#endif
