/* A cipher of ciphers/list.h: the constants and the key schedule that its file defines. */
#ifndef GC_PRIMITIVE_H
#define GC_PRIMITIVE_H

#include <stddef.h>

#include "kernels/catalogue/module.h"
#include "kernels/ciphers/schedule.h"

enum gc_primitive_id {
#define GC_CIPHER(file, ...) GC_PRIMITIVE_##file,
#include "kernels/ciphers/list.h"
#undef GC_CIPHER
    GC_PRIMITIVE_COUNT
};

struct gc_primitive {
    enum gc_primitive_id id;
    const char *file;
    unsigned block_size;
    unsigned bundle;
    struct gc_module module;
    void (*expand)(struct gc_schedule *schedule, const uint8_t *key, size_t size, bool inverse);
};

#define GC_CIPHER(file, ...) extern const struct gc_primitive gc_primitive_##file;
#include "kernels/ciphers/list.h"
#undef GC_CIPHER

/* For the files that are compiled once for each cipher, with GC_FILE naming it. */
#define GC_PASTE(a, b) GC_PASTE_EXPANDED(a, b)
#define GC_PASTE_EXPANDED(a, b) a##b
#define GC_QUOTE(text) GC_QUOTE_EXPANDED(text)
#define GC_QUOTE_EXPANDED(text) #text

#endif
