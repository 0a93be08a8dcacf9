/*
 * What a refused input seems to be: another format, or text that was damaged on its way. A shape
 * only words a message; it never decides whether input is accepted. All calls are thread-safe.
 */
#ifndef GC_SHAPE_H
#define GC_SHAPE_H

#include <stddef.h>

enum { GC_SHAPE_SAMPLE_SIZE = 2048 }; /* bytes past this are not looked at */

/* What the reader wanted, which decides the shapes that apply and their remedies. */
enum gc_expected {
    /* The sample is the start of the input. */
    GC_EXPECT_AGE = 1 << 0,
    GC_EXPECT_SALTED = 1 << 1,
    GC_EXPECT_HEADERLESS = 1 << 2, /* ciphertext of enc with -K, -S or -nosalt */
    GC_EXPECT_COPY = 1 << 3,       /* input of enc -d with no cipher */
    GC_EXPECT_ZLIB = 1 << 4,

    /* The sample starts at the line or character that was refused. */
    GC_EXPECT_BASE64 = 1 << 5,
    GC_EXPECT_ARMOR = 1 << 6,
    GC_EXPECT_KEYS = 1 << 7,

    GC_EXPECT_END = 1 << 8, /* the sample is the end of binary ciphertext */
};

/* The cause and its remedy, or NULL if no shape fits. It never quotes the sample. */
const char *gc_shape_find(enum gc_expected expected, const void *sample, size_t size);

/* Appends the same, if there is one, to this thread's failure text. */
void gc_shape_explain(enum gc_expected expected, const void *sample, size_t size);

#endif
