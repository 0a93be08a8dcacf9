/* What the parts of `gpucrypt enc` share. */
#ifndef GC_ENC_H
#define GC_ENC_H

#include "cmd/run/session.h"
#include "io/format/openssl/kdf.h"
#include "io/format/openssl/salted.h"

enum gc_enc_print { GC_PRINT_NOTHING, GC_PRINT_AND_GO_ON, GC_PRINT_AND_STOP };

struct gc_enc_settings {
    struct gc_session_options session;
    const struct gc_cipher *cipher;
    enum gc_direction direction;
    bool unnamed; /* no cipher is, so `cipher` is "null" */
    bool list, none, nopad, bitsliced;
    bool base64, one_line, zlib;
    const char *key, *iv, *salt; /* in hex */
    const char *digest;
    bool pbkdf2, nosalt, header;
    struct gc_number rounds, salt_size;
    enum gc_enc_print print;
    const char *random_file;
};

extern const struct gc_option_group gc_enc_groups[];

/* A key and an IV, each of its cipher's size. */
struct gc_enc_secrets {
    uint8_t key[GC_MAX_KEY_SIZE], iv[GC_MAX_IV_SIZE];
};

/* The context of the session. Once begin() is done, it is only read. */
struct gc_enc {
    const struct gc_enc_settings *settings;
    const struct gc_cipher *cipher; /* "null" if none is named */
    struct gc_enc_secrets *given;   /* by -K and -iv */
    bool derives;                   /* there is a password, and a cipher to use it */
    const char *password;
    EVP_MD *digest;
    struct gc_kdf kdf;
    struct gc_salt salt; /* its size, 0 with -nosalt; and its bytes, with -S */
};

/* A file's notes. */
struct gc_enc_notes {
    bool rereadable; /* the file itself, under any filters, is seekable */
    uint64_t start;
    bool lacks_header; /* one was needed */
    bool has_header;
    struct gc_salt salt;
};

/* keys.c */

/* Checks and reads the flags that make up the key. It does not fetch the password. */
GC_CHECKED gc_status gc_enc_configure(struct gc_enc *enc);
void gc_enc_release(struct gc_enc *enc);

/* Derives them if there is a password, and then lays -K and -iv over them. */
GC_CHECKED gc_status gc_enc_derive(struct gc_enc_secrets *secrets, const struct gc_enc *enc,
                                   const struct gc_kdf *kdf, const struct gc_salt *salt);

GC_CHECKED gc_status gc_enc_create_key(struct gc_key **key, const struct gc_enc *enc,
                                       const struct gc_enc_secrets *secrets);

/* The lines of -p. */
void gc_enc_print(FILE *stream, const struct gc_enc *enc, const struct gc_enc_secrets *secrets,
                  const struct gc_salt *salt);

/* enc.c */

GC_CHECKED gc_status gc_enc_push_decoders(struct gc_input *input,
                                          const struct gc_enc_settings *settings);

/* hints.c */

/* Warns if the start of what is about to be decrypted with no header is plainly no ciphertext. */
GC_CHECKED gc_status gc_enc_check_start(const struct gc_enc *enc, struct gc_source *source);

void gc_enc_advise(struct gc_session *session, struct gc_file *file, gc_status status);

/* probe.c */

/*
 * Tries the common derivations on the last block, and hints at each that fits. Returns how many
 * did, or -1 if the input cannot be tested.
 */
int gc_enc_probe(struct gc_session *session, const struct gc_file *file);

#endif
