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

/* Only the start of a long word counts. */
void gc_nearest_begin(struct gc_nearest *nearest, const char *word, size_t length);

/* `nearest` is a struct gc_nearest, so that this can visit a list. */
void gc_nearest_consider(void *nearest, const char *name);

void gc_nearest_consider_ciphers(struct gc_nearest *nearest);

/* Whether the word is a mere slip of the best name, and so cannot hold a secret. */
bool gc_nearest_is_slip(const struct gc_nearest *nearest);

/* Whether the word is short and spelt as our names are, which passwords and keys seldom are. */
bool gc_nearest_looks_like_name(const struct gc_nearest *nearest);

/* Whether either holds, so that a message may repeat the word. */
bool gc_nearest_may_show(const struct gc_nearest *nearest);

#endif
