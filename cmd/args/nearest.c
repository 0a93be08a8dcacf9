#include "cmd/args/nearest.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/catalogue/cipher.h"

enum {
    CASE_COST = 1,
    EDIT_COST = 4,
    ABBREVIATION_COST = EDIT_COST + 1,
    EXTENSION_COST = 3 * EDIT_COST, /* more than any slip, since the rest may be a secret */
};

static unsigned cost_to_replace(char a, char b)
{
    if (a == b)
        return 0;
    return tolower((unsigned char)a) == tolower((unsigned char)b) ? CASE_COST : EDIT_COST;
}

/* Levenshtein's distance, in which swapping two neighbours is also one edit. */
static unsigned distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, GC_NAME_SIZE - 1), columns = strnlen(b, GC_NAME_SIZE - 1);
    unsigned table[GC_NAME_SIZE][GC_NAME_SIZE];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                table[i][j] = (i + j) * EDIT_COST;
                continue;
            }
            table[i][j] = gc_min(gc_min(table[i - 1][j], table[i][j - 1]) + EDIT_COST,
                                 table[i - 1][j - 1] + cost_to_replace(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                table[i][j] = gc_min(table[i][j], table[i - 2][j - 2] + EDIT_COST);
        }
    }
    return table[rows][columns];
}

void gc_nearest_begin(struct gc_nearest *nearest, const char *word, size_t length)
{
    *nearest = (struct gc_nearest){.distance = UINT_MAX};
    memcpy(nearest->word, word, gc_min(length, GC_NAME_SIZE - 1));
}

void gc_nearest_consider(void *nearest, const char *name)
{
    struct gc_nearest *best = nearest;
    unsigned found = distance(best->word, name);

    /* People try abbreviations, and the flags of other programs: -o and --output for -out. */
    size_t length = strlen(best->word), shared = gc_min(length, strlen(name));
    if (strncmp(best->word, name, shared) == 0)
        found =
            gc_min(found, length == shared ? ABBREVIATION_COST : EXTENSION_COST + (shared == 1));
    if (length == 1 && tolower((unsigned char)*best->word) != tolower((unsigned char)*name))
        found += EDIT_COST; /* any two letters are one edit apart */
    if (found < best->distance) {
        best->distance = found;
        snprintf(best->name, sizeof best->name, "%s", name);
    }
}

void gc_nearest_consider_ciphers(struct gc_nearest *nearest)
{
    if (gc_cipher_list(gc_nearest_consider, nearest) != GC_OK)
        gc_nearest_consider(nearest, "aes-256-cbc");
}

bool gc_nearest_is_slip(const struct gc_nearest *nearest)
{
    return nearest->distance / EDIT_COST <= gc_min(strlen(nearest->name) / 3, 2);
}

bool gc_nearest_looks_like_name(const struct gc_nearest *nearest)
{
    size_t length = strlen(nearest->word);

    return length <= 24 && islower((unsigned char)nearest->word[0]) &&
           strspn(nearest->word, "abcdefghijklmnopqrstuvwxyz0123456789-") == length;
}

bool gc_nearest_may_show(const struct gc_nearest *nearest)
{
    return gc_nearest_is_slip(nearest) || gc_nearest_looks_like_name(nearest);
}
