/* HPKE (RFC 9180) as age uses it: base mode, HKDF-SHA-256, ChaCha20-Poly1305, and one message. */
#ifndef GC_AGE_HPKE_H
#define GC_AGE_HPKE_H

#include "io/format/age/crypto.h"

enum { GC_HPKE_P256_SIZE = 65 }; /* of an uncompressed point */

struct gc_hpke_suite {
    uint16_t kem;
    const char *info;
};

/* `secret` is what the KEM has agreed on. Unwrapping with another gives GC_ERR_NO_KEY. */
GC_CHECKED gc_status gc_hpke_wrap(uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                                  const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                  struct gc_hpke_suite suite,
                                  const uint8_t secret[GC_AGE_KEY_SIZE]);
GC_CHECKED gc_status gc_hpke_unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                    const uint8_t wrapped[GC_AGE_WRAPPED_SIZE],
                                    struct gc_hpke_suite suite,
                                    const uint8_t secret[GC_AGE_KEY_SIZE]);

/* The secret of DHKEM(P-256, HKDF-SHA256), section 4.1, from the result of Diffie-Hellman. */
enum { GC_HPKE_KEM_P256 = 0x0010 };
GC_CHECKED gc_status gc_hpke_p256_secret(uint8_t secret[GC_AGE_KEY_SIZE],
                                         const uint8_t agreed[GC_AGE_KEY_SIZE],
                                         const uint8_t share[GC_HPKE_P256_SIZE],
                                         const uint8_t recipient[GC_HPKE_P256_SIZE]);

/* The secret of a hybrid KEM (draft-ietf-hpke-pq), from those of its two halves. */
struct gc_hpke_halves {
    uint8_t lattice[GC_AGE_KEY_SIZE], curve[GC_AGE_KEY_SIZE];
};
GC_CHECKED gc_status gc_hpke_hybrid_secret(uint8_t secret[GC_AGE_KEY_SIZE],
                                           const struct gc_hpke_halves *halves,
                                           const uint8_t *share, const uint8_t *recipient,
                                           size_t point_size, const char *label);

#endif
