/* Finds the valid name that a mistyped word was most likely meant to be. */
#ifndef GC_NEAREST_H
#define GC_NEAREST_H

#include <stdbool.h>
#include <stddef.h>

enum { GC_NAME_SIZE = 48 };

struct gc_nearest {
    char word[GC_NAME_SIZE];
    char name[GC_NAME_SIZE]; /* the best so far */
    unsigned distance;
};

/* A long word is truncated to GC_NAME_SIZE - 1 bytes. */
void gc_nearest_begin(struct gc_nearest *nearest, const char *word, size_t length);

/* `nearest` is a struct gc_nearest, typed as void for use as a callback. */
void gc_nearest_consider(void *nearest, const char *name);

void gc_nearest_consider_ciphers(struct gc_nearest *nearest);

/* Whether the word is a typing error of the best name: at most two edits away. */
bool gc_nearest_is_slip(const struct gc_nearest *nearest);

/* Whether the best name is worth suggesting: a slip, a synonym, or one a prefix of the other. */
bool gc_nearest_is_near(const struct gc_nearest *nearest);

/* Whether the word is short and in lower case like our names, and so unlikely to be a secret. */
bool gc_nearest_looks_like_name(const struct gc_nearest *nearest);

/* Whether a message may repeat the word: it is a slip, or looks like a name. */
bool gc_nearest_may_show(const struct gc_nearest *nearest);

#endif
