/* The catalogue: what each cipher name means, and who implements it. All calls are thread-safe. */
#ifndef GC_CIPHER_H
#define GC_CIPHER_H

#include <openssl/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "kernels/base/status.h"
#include "kernels/catalogue/aead.h"

enum { GC_MAX_KEY_SIZE = 64, GC_MAX_IV_SIZE = 16, GC_CIPHER_NAME_SIZE = 40 };

enum gc_mode {
    GC_MODE_NONE, /* "null": a copy */
    GC_MODE_ECB,
    GC_MODE_CBC,
    GC_MODE_CFB, /* CFB8 and CFB1 too */
    GC_MODE_OFB,
    GC_MODE_CTR,    /* the IV is one big-endian counter */
    GC_MODE_CHACHA, /* the IV starts with a little-endian 64-bit counter */
    GC_MODE_SERIAL, /* a keystream that cannot seek: RC4 */
    GC_MODE_WRAP,   /* key wrap: the whole input is one message */
    GC_MODE_SEALED, /* an AEAD, chunk by chunk */
};

/* Lives as long as the process. */
struct gc_cipher {
    char name[GC_CIPHER_NAME_SIZE]; /* canonical, as OpenSSL prints it: "AES-256-CBC" */
    enum gc_mode mode;
    size_t key_size;
    size_t iv_size;
    size_t block_size;                    /* of the primitive, also in stream modes */
    const struct gc_primitive *primitive; /* our kernels, or NULL */
    const EVP_CIPHER *evp;                /* libcrypto's, if the CPU uses that; or NULL */
    const struct gc_aead *aead;           /* in GC_MODE_SEALED; otherwise NULL */
};

/*
 * Takes any name or alias that `openssl enc` takes, in any case, and ours. Old ciphers come from
 * libcrypto's legacy provider, which is loaded only for them. GC_ERR_ARGUMENT means that the name
 * is unknown, and the text does not repeat it; GC_ERR_UNSUPPORTED, that it is refused, as XTS is.
 */
GC_CHECKED gc_status gc_cipher_find(const struct gc_cipher **cipher, const char *name);

/* The cipher of a format's payload. `aead` must live as long as the process. */
GC_CHECKED gc_status gc_cipher_of_aead(const struct gc_cipher **cipher, const struct gc_aead *aead);

/* Replaces *cipher with its constant-time form, or fails if it has none. */
GC_CHECKED gc_status gc_cipher_bitsliced(const struct gc_cipher **cipher);

/*
 * Replaces *cipher with one that only libcrypto's default context runs, so that a policy such as
 * fips=yes applies: no kernel and no legacy provider. Fails where `openssl enc` would refuse it.
 */
GC_CHECKED gc_status gc_cipher_of_libcrypto(const struct gc_cipher **cipher);

/* Visits each name that gc_cipher_find() takes, as `openssl enc -list` spells and sorts them. */
GC_CHECKED gc_status gc_cipher_list(void (*visit)(void *context, const char *name), void *context);

/* Whether the mode works on whole blocks only, and so takes padding. */
bool gc_cipher_pads(const struct gc_cipher *cipher);

/* Whether a core takes some 10 ms for a MiB, or more: DES, and what only libcrypto has. */
bool gc_cipher_is_slow(const struct gc_cipher *cipher);

/* Whether two messages under one key and IV would share keystream. */
bool gc_cipher_is_stream(const struct gc_cipher *cipher);

#endif
