/* The two ways in which `openssl enc` turns a password and a salt into a key and an IV. */
#ifndef GC_KDF_H
#define GC_KDF_H

#include <openssl/types.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/engine/engine.h"

enum { GC_KDF_DEFAULT_ROUNDS = 10000 };

struct gc_kdf {
    const EVP_MD *digest;
    unsigned rounds; /* of PBKDF2, at most INT_MAX; 0 for EVP_BytesToKey */
};

/*
 * The caller frees the digest with EVP_MD_free(). libcrypto's legacy provider is loaded only for a
 * name that the others lack, and never under fips=yes. GC_ERR_ARGUMENT means that it is unknown;
 * the text does not repeat it.
 */
GC_CHECKED gc_status gc_kdf_find_digest(EVP_MD **digest, const char *name);

/* The key is the start of `out`, and the IV follows it. Thread-safe. */
GC_CHECKED gc_status gc_kdf_derive(uint8_t *out, size_t size, const struct gc_kdf *kdf,
                                   const char *password, const uint8_t *salt, size_t salt_size);

/* Whether gc_kdf_derive_many() can do it: PBKDF2 with SHA-256 or SHA-512, unless fips=yes. */
bool gc_kdf_has_batch(const struct gc_kdf *kdf);

struct gc_derivation {
    uint8_t *out;
    const uint8_t *salt;
};

/* Many derivations from one password. Their keys have one size, and so have their salts. */
struct gc_derivations {
    const char *password;
    size_t size, salt_size;
    const struct gc_derivation *each;
    size_t count;
    uint64_t more; /* that later calls will bring */
};

/* The same keys as from gc_kdf_derive(), by one batch. */
GC_CHECKED gc_status gc_kdf_derive_many(const struct gc_derivations *many, const struct gc_kdf *kdf,
                                        struct gc_engine *engine);

#endif
