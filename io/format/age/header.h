/* The syntax of an age header (https://c2sp.org/age). Nothing here needs a key. */
#ifndef GC_AGE_HEADER_H
#define GC_AGE_HEADER_H

#include <stdbool.h>
#include <stdio.h>

#include "io/file/stream.h"

#define GC_AGE_INTRO "age-encryption.org/"
#define GC_AGE_VERSION GC_AGE_INTRO "v1"

enum {
    GC_AGE_MAX_STANZAS = 1024,
    GC_AGE_MAX_HEADER_SIZE = 4 << 20, /* holds that many stanzas for the largest RSA keys */
    GC_AGE_MAC_SIZE = 32,
    GC_AGE_NONCE_SIZE = 16,
};

struct gc_age_stanza {
    const char *type;
    const char *const *arguments;
    size_t argument_count;
    const uint8_t *body;
    size_t body_size;
};

/* All that comes before the first chunk. Releasing a zeroed one is harmless. */
struct gc_age_header {
    const char *name; /* of the file */
    char *text;
    size_t covered_size; /* how much of the text the MAC covers */
    struct gc_age_stanza *stanzas;
    size_t stanza_count;
    uint8_t mac[GC_AGE_MAC_SIZE];
    uint8_t nonce[GC_AGE_NONCE_SIZE];

    /* What the stanzas point into. */
    char *words;
    const char **arguments;
    uint8_t *bodies;
};

/* Whether an age file of any version comes next, binary or armored. It only peeks. */
GC_CHECKED gc_status gc_age_detect(struct gc_source *source, bool *found);

/*
 * Stacks a decoder on *top if the file is armored, and leaves it at the first chunk. The header
 * must be released whatever the result.
 */
GC_CHECKED gc_status gc_age_header_read(struct gc_age_header *header, struct gc_source **top);
void gc_age_header_release(struct gc_age_header *header);

/* Whether its stanza is for a passphrase, in which case it has no other. */
bool gc_age_header_has_passphrase(const struct gc_age_header *header);

/* The caller checks ferror(). The second leaves out the arrow, to nest the stanza in another. */
void gc_age_stanza_print(FILE *text, const struct gc_age_stanza *stanza);
void gc_age_stanza_print_rest(FILE *text, const struct gc_age_stanza *stanza);

/*
 * Splits one stanza in place. Its text starts with the arrow and ends with a line that is not 64
 * columns long. `arguments` has room for one to each blank, and `body` for the size of the text.
 */
GC_CHECKED gc_status gc_age_stanza_parse(struct gc_age_stanza *stanza, char *text,
                                         const char **arguments, uint8_t *body);

/* Whether `text` is the unpadded base64 of exactly `size` bytes. */
GC_CHECKED bool gc_age_decode(uint8_t *bytes, size_t size, const char *text);

#endif
