/* From -K, -iv, -S and the flags of the derivation to the parameters of OpenSSL's format. */
#ifndef GC_ENC_KEYS_H
#define GC_ENC_KEYS_H

#include "cmd/enc/flags.h"
#include "io/format/openssl/openssl.h"

struct gc_enc {
    const struct gc_enc_settings *settings;
    struct gc_openssl_params params;
    bool derives; /* there is a password, and a cipher to use it */

    /* What `params` points into. */
    struct gc_openssl_secrets *given;
    EVP_MD *digest;
};

/* Checks the flags and fills `params`, but for the password and the reports. Release it either way.
 */
GC_CHECKED gc_status gc_enc_configure(struct gc_enc *enc);
void gc_enc_release(struct gc_enc *enc);

/* The lines of -p. */
void gc_enc_print(FILE *stream, const struct gc_enc *enc, const struct gc_openssl_secrets *secrets,
                  const struct gc_salt *salt);

/* The encodings that the flags ask for, of enum gc_filter. */
unsigned gc_enc_filters(const struct gc_enc_settings *settings);

#endif
