#include "io/keys/signature.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <string.h>

const char *const gc_algorithm_names[] = {"ssh-ed25519", "rsa-sha2-512", "rsa-sha2-256"};

static const char *const digests[GC_ALGORITHMS] = {NULL, "SHA512", "SHA256"};

/* Some signers drop the leading zeros of an RSA signature, and OpenSSH puts them back. */
bool gc_signature_set(struct gc_signature *item, const uint8_t *bytes, size_t size)
{
    item->size = (size_t)EVP_PKEY_get_size(item->key);
    if (size > item->size || (size < item->size && item->algorithm == GC_ED25519))
        return false;
    memset(item->bytes, 0, item->size - size);
    memcpy(item->bytes + item->size - size, bytes, size);
    return true;
}

static gc_status make_one(void *items, uint64_t index)
{
    struct gc_signature *item = (struct gc_signature *)items + index;

    if (!item->key)
        return GC_OK;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    item->size = sizeof item->bytes;
    bool made =
        context &&
        EVP_DigestSignInit_ex(context, NULL, digests[item->algorithm], NULL, NULL, item->key,
                              NULL) == 1 &&
        EVP_DigestSign(context, item->bytes, &item->size, item->message, item->message_size) == 1;
    EVP_MD_CTX_free(context);
    return made ? GC_OK : gc_fail_libcrypto("cannot sign");
}

static gc_status check_one(void *items, uint64_t index)
{
    struct gc_signature *item = (struct gc_signature *)items + index;

    item->valid = false;
    if (!item->key)
        return GC_OK;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ready = context && EVP_DigestVerifyInit_ex(context, NULL, digests[item->algorithm], NULL,
                                                    NULL, item->key, NULL) == 1;
    item->valid = ready && EVP_DigestVerify(context, item->bytes, item->size, item->message,
                                            item->message_size) == 1;
    EVP_MD_CTX_free(context);
    if (!ready)
        return gc_fail_libcrypto("cannot verify a signature");
    ERR_clear_error();
    return GC_OK;
}

gc_status gc_signatures_make(struct gc_engine *engine, struct gc_signature *items, size_t count)
{
    return gc_workers_spread(gc_engine_workers(engine), count, make_one, items);
}

gc_status gc_signatures_check(struct gc_engine *engine, struct gc_signature *items, size_t count)
{
    return gc_workers_spread(gc_engine_workers(engine), count, check_one, items);
}
