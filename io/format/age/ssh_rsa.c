/* An RSA key. The body of a stanza is the file key under RSAES-OAEP. */
#include "io/format/age/scheme.h"

#include <openssl/evp.h>
#include <string.h>

#include "kernels/rsa/schemes.h"

#define LABEL GC_AGE_LABEL("ssh-rsa")

enum { MIN_MODULUS_SIZE = 256, MAX_MODULUS_SIZE = GC_SSH_MAX_RSA_BITS / 8 };

size_t gc_age_ssh_rsa_size(const struct gc_age_key *key)
{
    return (size_t)EVP_PKEY_get_size(key->rsa);
}

struct gc_batch gc_age_ssh_rsa_batch(const struct gc_operation *operation,
                                     const struct gc_age_key *key)
{
    return (struct gc_batch){operation, .key = key->rsa, .parameters = {GC_RSA_SHA256},
                             .columns[GC_RSA_LABEL] = {LABEL, strlen(LABEL), .shared = true}};
}

/* Runs the CPU's version on one item. */
static gc_status run_one(struct gc_batch batch, const uint8_t *file_key, const uint8_t *body,
                         size_t size, bool *passed)
{
    batch.count = 1;
    batch.passed = passed;
    batch.columns[GC_RSA_MESSAGE] =
        (struct gc_column){.data = file_key, .size = GC_AGE_FILE_KEY_SIZE};
    batch.columns[GC_RSA_NUMBER] = (struct gc_column){.data = body, .size = size};
    return batch.operation->run(&(struct gc_slice){&batch, .count = 1}, GC_SIMD_SCALAR);
}

void gc_age_ssh_rsa_print(FILE *text, const uint8_t *body, const struct gc_age_key *recipient)
{
    const char *tag = recipient->tag;

    gc_age_stanza_print(text, &(struct gc_age_stanza){gc_age_ssh_rsa.type, &tag, 1, body,
                                                      gc_age_ssh_rsa_size(recipient)});
}

static gc_status wrap(FILE *text, const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                      const struct gc_age_key *recipient)
{
    uint8_t body[MAX_MODULUS_SIZE];

    gc_status status = run_one(gc_age_ssh_rsa_batch(&gc_operation_rsa_encrypt, recipient), file_key,
                               body, gc_age_ssh_rsa_size(recipient), &(bool){false});
    if (status == GC_OK)
        gc_age_ssh_rsa_print(text, body, recipient);
    return status;
}

static gc_status unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE], const struct gc_age_stanza *stanza,
                        const struct gc_age_key *identity)
{
    if (strcmp(stanza->arguments[0], identity->tag) != 0)
        return GC_ERR_NO_KEY;
    if (stanza->body_size != gc_age_ssh_rsa_size(identity))
        return gc_fail(GC_ERR_FORMAT, "its body is not as long as the modulus");

    struct gc_batch batch = gc_age_ssh_rsa_batch(&gc_operation_rsa_decrypt, identity);
    uint32_t length = 0;
    bool passed = false;

    batch.columns[GC_RSA_LENGTH] = (struct gc_column){.data = &length, .size = sizeof length};
    gc_status status = run_one(batch, file_key, stanza->body, stanza->body_size, &passed);
    return status != GC_OK || (passed && length == GC_AGE_FILE_KEY_SIZE) ? status
                                                                         : gc_age_fail_tagged();
}

const struct gc_age_scheme gc_age_ssh_rsa = {
    .type = "ssh-rsa",
    .argument_count = 1,
    .wrap = wrap,
    .unwrap = unwrap,
};

gc_status gc_age_ssh_rsa_load(struct gc_age_key *key, EVP_PKEY *pair, enum gc_age_role role)
{
    if (role == GC_AGE_RECIPIENT && EVP_PKEY_get_size(pair) < MIN_MODULUS_SIZE)
        return gc_fail(
            GC_ERR_UNSUPPORTED,
            "an RSA key of %d bits is too weak: use one of %d or more, or an Ed25519 key",
            EVP_PKEY_get_bits(pair), 8 * MIN_MODULUS_SIZE);
    if (!EVP_PKEY_up_ref(pair))
        return gc_fail_libcrypto("cannot keep the RSA key");
    key->rsa = pair;
    return GC_OK;
}
