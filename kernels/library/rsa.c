#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/library/batch.h"
#include "kernels/rsa/schemes.h"

enum { MOST_KEY_FILE = 1 << 20 };

struct gpucrypt_rsa_key {
    EVP_PKEY *pair;
    bool is_private;
};

struct passphrase {
    const char *text;
    bool wanted;
};

static int give_passphrase(char *room, size_t room_size, size_t *size, const OSSL_PARAM *about,
                           void *context)
{
    struct passphrase *passphrase = context;

    (void)about;
    passphrase->wanted = true;
    if (!passphrase->text || strlen(passphrase->text) > room_size)
        return 0;
    *size = strlen(passphrase->text);
    memcpy(room, passphrase->text, *size);
    return 1;
}

static gc_status decode(EVP_PKEY **pair, const unsigned char *data, size_t size, const char *text)
{
    struct passphrase passphrase = {.text = text};
    OSSL_DECODER_CTX *decoder =
        OSSL_DECODER_CTX_new_for_pkey(pair, NULL, NULL, "RSA", 0, NULL, NULL);
    if (!decoder || !OSSL_DECODER_CTX_set_passphrase_cb(decoder, give_passphrase, &passphrase)) {
        OSSL_DECODER_CTX_free(decoder);
        return gc_fail_libcrypto("cannot read RSA keys");
    }
    bool decoded = size <= MOST_KEY_FILE && OSSL_DECODER_from_data(decoder, &data, &size);

    OSSL_DECODER_CTX_free(decoder);
    ERR_clear_error();
    if (decoded)
        return GC_OK;
    if (passphrase.wanted)
        return gc_fail(GC_ERR_NO_KEY, text ? "the passphrase does not open an RSA key"
                                           : "the key needs a passphrase");
    return gc_fail(GC_ERR_FORMAT, "not an RSA key in PEM or DER; `ssh-keygen -m PKCS8` with -e or "
                                  "-p converts one of OpenSSH's");
}

gpucrypt_status gpucrypt_rsa_key_load(gpucrypt_rsa_key **key, const void *data, size_t size,
                                      const char *passphrase)
{
    EVP_PKEY *pair = NULL;
    BIGNUM *exponent = NULL;

    if (key)
        *key = NULL;
    gc_status status = key && data ? decode(&pair, data, size, passphrase) : gc_fail_null();
    if (status == GC_OK && !(*key = malloc(sizeof **key)))
        status = gc_fail_memory();
    if (status == GC_OK)
        **key =
            (gpucrypt_rsa_key){pair, EVP_PKEY_get_bn_param(pair, OSSL_PKEY_PARAM_RSA_D, &exponent)};
    else
        EVP_PKEY_free(pair);
    BN_clear_free(exponent);
    return gc_public_status(status);
}

void gpucrypt_rsa_key_destroy(gpucrypt_rsa_key *key)
{
    if (key)
        EVP_PKEY_free(key->pair);
    free(key);
}

size_t gpucrypt_rsa_key_size(const gpucrypt_rsa_key *key)
{
    return key ? (size_t)EVP_PKEY_get_size(key->pair) : 0;
}

/* A hash with no name here is left for the operation's own check to refuse. */
static gpucrypt_status run(const gpucrypt_batch *batch, struct gc_public_call call,
                           const char *hash, const gpucrypt_rsa_key *key, unsigned flags)
{
    bool complete = hash && key && call.columns[GC_RSA_MESSAGE] && call.columns[GC_RSA_NUMBER];
    uint32_t *index = &call.parameters[0];

    if (complete && !key->is_private && gc_rsa_is_private(call.operation))
        return gc_public_status(gc_public_refuse_batch(
            batch, gc_fail(GC_ERR_ARGUMENT, "%s needs a private key", call.operation->name)));
    while (complete && *index < GC_RSA_HASHES && strcmp(hash, gc_rsa_hash_names[*index]) != 0)
        ++*index;
    call.key = complete ? key->pair : NULL;
    return gc_public_run_with_keys(batch, call, complete, flags);
}

gpucrypt_status gpucrypt_batch_rsa_encrypt(const gpucrypt_batch *batch, const char *hash,
                                           const gpucrypt_column *ciphertexts,
                                           const gpucrypt_rsa_key *key,
                                           const gpucrypt_column *messages,
                                           const gpucrypt_column *label)
{
    struct gc_public_call call = {&gc_operation_rsa_encrypt,
                                  .columns = {messages, ciphertexts, label}};
    return run(batch, call, hash, key, 0);
}

gpucrypt_status gpucrypt_batch_rsa_decrypt(const gpucrypt_batch *batch, const char *hash,
                                           const gpucrypt_column *messages, uint32_t *lengths,
                                           const gpucrypt_rsa_key *key,
                                           const gpucrypt_column *ciphertexts,
                                           const gpucrypt_column *label, unsigned flags)
{
    gpucrypt_column sizes = {.data = lengths, .size = sizeof *lengths};
    struct gc_public_call call = {&gc_operation_rsa_decrypt,
                                  .columns = {messages, ciphertexts, label, &sizes}};
    return run(batch, call, hash, key, flags);
}

gpucrypt_status gpucrypt_batch_rsa_sign(const gpucrypt_batch *batch, const char *hash,
                                        const gpucrypt_column *signatures,
                                        const gpucrypt_rsa_key *key,
                                        const gpucrypt_column *messages, unsigned flags)
{
    struct gc_public_call call = {&gc_operation_rsa_sign, .columns = {messages, signatures}};
    return run(batch, call, hash, key, flags);
}

gpucrypt_status gpucrypt_batch_rsa_verify(const gpucrypt_batch *batch, const char *hash,
                                          const gpucrypt_rsa_key *key,
                                          const gpucrypt_column *messages,
                                          const gpucrypt_column *signatures)
{
    struct gc_public_call call = {&gc_operation_rsa_verify, .columns = {messages, signatures}};
    return run(batch, call, hash, key, 0);
}
