/* The files of `openssl enc`, as a row of the format table. */
#ifndef GC_OPENSSL_H
#define GC_OPENSSL_H

#include "io/format/format.h"
#include "io/format/openssl/kdf.h"
#include "io/format/openssl/salted.h"

/* A key and an IV, each of its cipher's size. */
struct gc_openssl_secrets {
    uint8_t key[GC_MAX_KEY_SIZE], iv[GC_MAX_IV_SIZE];
};

/* What a command may tell its user about a header. Each function may be NULL. */
struct gc_openssl_reports {
    /* The input is about to be decrypted from its first byte, with no header. It may peek. */
    gc_status (*no_header)(void *context, struct gc_source *source);
    void (*other_salt)(const char *file); /* the header's salt overrides the given one */
    gc_status (*secrets)(void *context, const struct gc_openssl_secrets *secrets,
                         const struct gc_salt *salt);
    void *context;
};

/* A file records at most its salt, so all the rest must be given. */
struct gc_openssl_params {
    const struct gc_cipher *cipher;
    const char *password; /* NULL if nothing is derived */
    struct gc_kdf kdf;
    const uint8_t *key, *iv; /* each, if not NULL, replaces the derived one */
    struct gc_salt salt;     /* its size, 0 for no salt and no header; its bytes, if `salt_given` */
    bool salt_given;
    bool header_with_given_salt; /* OpenSSL 1.1.1 wrote one, and 3.0 does not */
    struct gc_openssl_reports reports;
};

extern const struct gc_format gc_openssl_format;

bool gc_openssl_writes_header(const struct gc_openssl_params *params);

#endif
