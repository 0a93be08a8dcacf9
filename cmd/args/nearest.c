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
    MAX_SLIP_COST = 3 * EDIT_COST - 1, /* two edits */
    RELATED_COST,                      /* a synonym, abbreviation or extension of the name */
};

static unsigned cost_to_replace(char a, char b)
{
    if (a == b)
        return 0;
    return tolower((unsigned char)a) == tolower((unsigned char)b) ? CASE_COST : EDIT_COST;
}

/* Levenshtein distance, with a swap of adjacent characters as one edit. */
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

/* Whether the word is another program's name for our flag. */
static bool is_synonym(const char *word, const char *name)
{
    static const char *const synonyms[][2] = {
        {"o", "out"},       {"i", "in"},      {"p", "pass"},     {"key", "K"},
        {"recipient", "r"}, {"armor", "a"},   {"identity", "i"}, {"recipients-file", "R"},
        {"encrypt", "e"},   {"decrypt", "d"}, {"verbose", "v"},  {"input", "in"},
    };

    for (size_t i = 0; i < GC_COUNT(synonyms); i++)
        if (strcmp(word, synonyms[i][0]) == 0 && strcmp(name, synonyms[i][1]) == 0)
            return true;
    return false;
}

/* Short names allow fewer edits, and none in the first letter: aes is not a slip for des. */
static bool is_slip(unsigned cost, const char *word, const char *name)
{
    if (strlen(name) < 6 && cost_to_replace(*word, *name) == EDIT_COST)
        return false;
    return cost <= MAX_SLIP_COST && cost / EDIT_COST <= strlen(name) / 3;
}

void gc_nearest_consider(void *nearest, const char *name)
{
    struct gc_nearest *best = nearest;
    unsigned found = distance(best->word, name);

    if (!is_slip(found, best->word, name)) {
        size_t shared = gc_min(strlen(best->word), strlen(name));
        bool related =
            (shared >= 3 && strncmp(best->word, name, shared) == 0) || is_synonym(best->word, name);
        found = RELATED_COST + (related ? 0 : found);
    }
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
    return nearest->distance <= MAX_SLIP_COST;
}

bool gc_nearest_is_near(const struct gc_nearest *nearest)
{
    return nearest->distance <= RELATED_COST;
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
