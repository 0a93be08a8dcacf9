#include "tests/support/reference.h"

#include <nettle/cbc.h>
#include <nettle/cfb.h>
#include <nettle/ctr.h>
#include <nettle/memxor.h>
#include <nettle/nettle-meta.h>
#include <openssl/evp.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/catalogue/legacy.h"
#include "tests/support/check.h"

static const struct nettle_cipher *find_nettle(const struct gc_cipher *cipher)
{
    const struct nettle_cipher *const *each = nettle_get_ciphers();
    for (size_t letters = strcspn(cipher->name, "-"); *each; each++)
        if (strncasecmp((*each)->name, cipher->name, letters) == 0 &&
            (*each)->key_size == cipher->key_size && (*each)->block_size == cipher->block_size)
            break;
    return *each;
}

static void by_nettle(const struct nettle_cipher *nettle, enum gc_mode mode, const uint8_t *key,
                      uint8_t *iv, uint8_t *out, const uint8_t *in, size_t size)
{
    void *context = malloc(nettle->context_size);
    CHECK(context);
    nettle->set_encrypt_key(context, key);
    if (mode == GC_MODE_ECB) {
        nettle->encrypt(context, size, out, in);
    } else if (mode == GC_MODE_CBC) {
        cbc_encrypt(context, nettle->encrypt, nettle->block_size, iv, size, out, in);
    } else if (mode == GC_MODE_CTR) {
        ctr_crypt(context, nettle->encrypt, nettle->block_size, iv, size, out, in);
    } else if (mode == GC_MODE_CFB) {
        cfb_encrypt(context, nettle->encrypt, nettle->block_size, iv, size, out, in);
    } else { /* OFB's keystream is what CFB makes of zeros */
        memset(out, 0, size);
        cfb_encrypt(context, nettle->encrypt, nettle->block_size, iv, size, out, out);
        memxor(out, in, size);
    }
    free(context);
}

static void by_libcrypto(const char *name, const uint8_t *key, const uint8_t *iv, uint8_t *out,
                         const uint8_t *in, size_t size)
{
    EVP_CIPHER *evp = EVP_CIPHER_fetch(gc_legacy_context(), name, NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written = 0;

    CHECK(evp && context && EVP_EncryptInit_ex2(context, evp, key, iv, NULL));
    CHECK(EVP_EncryptUpdate(context, out, &written, in, (int)size) && (size_t)written == size);
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(evp);
}

size_t reference_encrypt(const struct gc_cipher *cipher, const uint8_t *key, const uint8_t *iv,
                         uint8_t *out, const uint8_t *in, size_t size)
{
    const struct nettle_cipher *nettle = cipher->primitive ? find_nettle(cipher) : NULL;
    uint8_t state[GC_MAX_IV_SIZE];

    if (cipher->mode == GC_MODE_SEALED)
        return reference_seal(cipher->aead, key, iv, 0, true, out, in, size);
    memcpy(state, iv, cipher->iv_size);
    if (nettle)
        by_nettle(nettle, cipher->mode, key, state, out, in, size);
    else
        by_libcrypto(cipher->name, key, iv, out, in, size);
    return size;
}

static size_t seal_chunk(const char *name, const uint8_t *key, const uint8_t nonce[12],
                         uint8_t *out, const uint8_t *in, size_t size)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written;

    CHECK(context && EVP_EncryptInit_ex2(context, EVP_get_cipherbyname(name), key, nonce, NULL));
    CHECK(EVP_EncryptUpdate(context, out, &written, in, (int)size));
    CHECK(EVP_EncryptFinal_ex(context, out + size, &written));
    CHECK(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, out + size) > 0);
    EVP_CIPHER_CTX_free(context);
    return size + 16;
}

size_t reference_seal(const struct gc_aead *aead, const uint8_t *key, const uint8_t *base_nonce,
                      uint64_t first, bool last, uint8_t *out, const uint8_t *in, size_t size)
{
    bool age = aead == &gc_aead_age;
    size_t full = (age ? 64 : 16) * GC_KIB, part;
    uint8_t *start = out;

    do {
        uint8_t nonce[12] = {0};
        part = gc_min(size, full);
        if (age)
            nonce[11] = last && part == size;
        else
            memcpy(nonce, base_nonce, sizeof nonce);
        for (int i = 0; i < 8; i++)
            nonce[(age ? 10 : 11) - i] ^= (uint8_t)(first >> 8 * i);
        out += seal_chunk(aead->name, key, nonce, out, in, part);
        in += part;
        size -= part;
        first++;
    } while (size > 0 || (!age && last && part == full));
    return (size_t)(out - start);
}
