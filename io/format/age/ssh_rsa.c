/* An RSA key. The body of a stanza is the file key under RSAES-OAEP. */
#include "io/format/age/scheme.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <string.h>

#include "pinned/secret.h"

#define LABEL GC_AGE_LABEL("ssh-rsa")
#define TEXT_PARAMETER(name, text) OSSL_PARAM_utf8_string(name, text, sizeof(text) - 1)

enum { MIN_MODULUS_SIZE = 256, MAX_MODULUS_SIZE = GC_SSH_MAX_RSA_BITS / 8 };

static const OSSL_PARAM oaep[] = {
    TEXT_PARAMETER(OSSL_ASYM_CIPHER_PARAM_PAD_MODE, OSSL_PKEY_RSA_PAD_MODE_OAEP),
    TEXT_PARAMETER(OSSL_ASYM_CIPHER_PARAM_OAEP_DIGEST, "SHA256"),
    TEXT_PARAMETER(OSSL_ASYM_CIPHER_PARAM_MGF1_DIGEST, "SHA256"),
    OSSL_PARAM_octet_string(OSSL_ASYM_CIPHER_PARAM_OAEP_LABEL, LABEL, sizeof LABEL - 1),
    OSSL_PARAM_END,
};

static gc_status wrap(FILE *text, const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                      const struct gc_age_key *recipient)
{
    uint8_t body[MAX_MODULUS_SIZE];
    const char *tag = recipient->tag;
    struct gc_age_stanza stanza = {gc_age_ssh_rsa.type, &tag, 1, body, sizeof body};
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(recipient->rsa, NULL);
    bool ok =
        context && EVP_PKEY_encrypt_init_ex(context, oaep) == 1 &&
        EVP_PKEY_encrypt(context, body, &stanza.body_size, file_key, GC_AGE_FILE_KEY_SIZE) == 1;

    EVP_PKEY_CTX_free(context);
    if (!ok)
        return gc_fail_libcrypto("RSA failed");
    gc_age_stanza_print(text, &stanza);
    return GC_OK;
}

static gc_status unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE], const struct gc_age_stanza *stanza,
                        const struct gc_age_key *identity)
{
    if (strcmp(stanza->arguments[0], identity->tag) != 0)
        return GC_ERR_NO_KEY;
    if (stanza->body_size != (size_t)EVP_PKEY_get_size(identity->rsa))
        return gc_fail(GC_ERR_FORMAT, "its body is not as long as the modulus");

    uint8_t message[MAX_MODULUS_SIZE];
    size_t size = sizeof message;
    gc_status status = GC_OK;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(identity->rsa, NULL);

    if (!context || EVP_PKEY_decrypt_init_ex(context, oaep) != 1)
        status = gc_fail_libcrypto("RSA failed");
    else if (EVP_PKEY_decrypt(context, message, &size, stanza->body, stanza->body_size) != 1 ||
             size != GC_AGE_FILE_KEY_SIZE)
        status = gc_age_fail_tagged();
    else
        memcpy(file_key, message, size);
    ERR_clear_error();
    EVP_PKEY_CTX_free(context);
    gc_wipe(message, sizeof message);
    return status;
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
