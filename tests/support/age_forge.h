/*
 * Builds age files with nettle and libgcrypt, apart from the code under test. It will put a right
 * MAC on any header, so that what a test breaks is the only reason to refuse the file.
 */
#ifndef GC_TESTS_AGE_FORGE_H
#define GC_TESTS_AGE_FORGE_H

#include "io/format/age/keyring.h"

/* The identity of 32 bytes of 0x42, and its recipient. */
#define FORGE_IDENTITY "AGE-SECRET-KEY-1GFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPQ4EGAEX"
#define FORGE_RECIPIENT "age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj"
#define FORGE_PASSPHRASE "correct horse"

struct forgery {
    uint8_t *bytes; /* a NUL follows them */
    size_t size;
};

/* The words of a stanza that holds the one file key of all forgeries. */
struct forged_stanza {
    char argument[64]; /* the share or the salt */
    char body[64];
};
struct forged_stanza forge_x25519(void);
struct forged_stanza forge_zero_share(void); /* wrapped as if a secret of zero were fine */
struct forged_stanza forge_scrypt(const char *passphrase, unsigned cost);

void forge_bytes(struct forgery *file, const void *bytes, size_t size);
void forge_text(struct forgery *file, const char *format, ...) GC_PRINTF(2);

/* Adds the three dashes, and gives the MAC of all up to there. */
void forge_mac(struct forgery *file, char text[64]);

/* Adds the MAC's line and the nonce. */
void forge_header_end(struct forgery *file);

void forge_chunk(struct forgery *file, uint8_t index, bool final, const void *bytes, size_t size);

/* Unpadded base64, in a buffer that the next call reuses. */
const char *forge_base64(const uint8_t *bytes, size_t size);

#endif
