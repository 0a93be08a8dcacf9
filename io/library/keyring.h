/* The inside of a gpucrypt_keyring, for the functions that seal and open. */
#ifndef GC_LIBRARY_KEYRING_H
#define GC_LIBRARY_KEYRING_H

#include "io/file/output.h"
#include "io/format/age/age.h"
#include "io/format/gcm/gcm.h"
#include "io/gpucrypt_file.h"

/* A format with the parameters that a keyring gives it. Must not be moved. */
struct gc_keyed_format {
    const struct gc_format *format;
    const void *params;
    struct gc_age_params age;
    struct gc_gcm_params gcm;
};

/* Also checks that the engine and the keyring may be used at all. */
GC_CHECKED gc_status gc_keyed_format_choose(struct gc_keyed_format *keyed,
                                            const gpucrypt_engine *engine,
                                            gpucrypt_keyring *keyring, enum gc_direction direction);

/* The key files that it has read, which an output must not replace. */
const struct gc_guarded_file *gc_keyring_files(const gpucrypt_keyring *keyring, size_t *count);

#endif
