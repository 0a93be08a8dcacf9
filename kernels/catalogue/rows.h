/* The ciphers that have kernels: each variant in ciphers/list.h, in each mode that suits it. */
#ifndef GC_ROWS_H
#define GC_ROWS_H

#include "kernels/catalogue/cipher.h"

struct gc_row {
    const struct gc_primitive *primitive;
    enum { GC_CPU_OURS, GC_CPU_LIBCRYPTO } cpu;
    struct gc_variant {
        const char *stem;
        size_t key_size;
    } variants[4]; /* ended by an empty one */
};

/* Fills in `draft`, except `evp`, for a name in either case. NULL if no row has that name. */
const struct gc_row *gc_rows_find(struct gc_cipher *draft, const char *name);

/* Visits every name that the rows make, in lower case. */
void gc_rows_list(void (*visit)(void *context, const char *name), void *context);

#endif
