#include "io/keys/ssh_cipher.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "io/keys/bcrypt.h"
#include "kernels/base/numbers.h"
#include "pinned/secret.h"

enum { MAX_MATERIAL_SIZE = 64, TAG_SIZE = 16 };

static const struct cipher {
    const char *name;
    const EVP_CIPHER *(*evp)(void);
    size_t key_size, iv_size, block_size, tag_size;
} ciphers[] = {
    {"aes128-ctr", EVP_aes_128_ctr, 16, 16, 16, 0},
    {"aes192-ctr", EVP_aes_192_ctr, 24, 16, 16, 0},
    {"aes256-ctr", EVP_aes_256_ctr, 32, 16, 16, 0},
    {"aes128-cbc", EVP_aes_128_cbc, 16, 16, 16, 0},
    {"aes192-cbc", EVP_aes_192_cbc, 24, 16, 16, 0},
    {"aes256-cbc", EVP_aes_256_cbc, 32, 16, 16, 0},
    {"3des-cbc", EVP_des_ede3_cbc, 24, 8, 8, 0},
    {"aes128-gcm@openssh.com", EVP_aes_128_gcm, 16, 12, 16, TAG_SIZE},
    {"aes256-gcm@openssh.com", EVP_aes_256_gcm, 32, 12, 16, TAG_SIZE},
    {"chacha20-poly1305@openssh.com", EVP_chacha20, 64, 0, 8, TAG_SIZE},
};

/* `material` is the key, followed by the IV. */
static gc_status decrypt(uint8_t *plain, const struct gc_ssh_encrypted *file,
                         const struct cipher *cipher, const uint8_t *material)
{
    int length;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool ran =
        context &&
        EVP_DecryptInit_ex2(context, cipher->evp(), material, material + cipher->key_size, NULL) &&
        EVP_CIPHER_CTX_set_padding(context, 0) &&
        (cipher->tag_size == 0 || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE,
                                                      (void *)file->tag.bytes) > 0) &&
        EVP_DecryptUpdate(context, plain, &length, file->data.bytes, (int)file->data.size);
    bool fits = ran && EVP_DecryptFinal_ex(context, plain + length, &length);

    EVP_CIPHER_CTX_free(context);
    if (!ran)
        return gc_fail_libcrypto("cannot decrypt the key with %s", cipher->name);
    return fits ? GC_OK : gc_ssh_fail_passphrase();
}

/* Not RFC 8439's construction: the MAC, keyed by block 0, covers the bare ciphertext. */
static gc_status decrypt_chacha(uint8_t *plain, const struct gc_ssh_encrypted *file,
                                const uint8_t *key)
{
    static const uint8_t zero_iv[16];
    uint8_t block[64] = {0}, tag[TAG_SIZE];
    int length;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool ran = context && EVP_DecryptInit_ex2(context, EVP_chacha20(), key, zero_iv, NULL) &&
               EVP_DecryptUpdate(context, block, &length, block, sizeof block) &&
               EVP_DecryptUpdate(context, plain, &length, file->data.bytes, (int)file->data.size) &&
               EVP_Q_mac(NULL, "POLY1305", NULL, NULL, NULL, block, 32, file->data.bytes,
                         file->data.size, tag, sizeof tag, NULL);

    EVP_CIPHER_CTX_free(context);
    gc_wipe(block, sizeof block);
    if (!ran)
        return gc_fail_libcrypto("cannot decrypt the key with ChaCha20");
    return CRYPTO_memcmp(tag, file->tag.bytes, sizeof tag) == 0 ? GC_OK : gc_ssh_fail_passphrase();
}

static const struct cipher *find_cipher(struct gc_wire name)
{
    for (size_t i = 0; i < GC_COUNT(ciphers); i++)
        if (gc_wire_equals(name, ciphers[i].name))
            return &ciphers[i];
    return NULL;
}

gc_status gc_ssh_decrypt(uint8_t *plain, const struct gc_ssh_encrypted *file,
                         const char *passphrase, size_t passphrase_size)
{
    const struct cipher *cipher = find_cipher(file->cipher);
    struct gc_wire options = file->kdf_options, salt = gc_wire_string(&options);
    uint32_t rounds = gc_wire_number(&options);
    uint8_t material[MAX_MATERIAL_SIZE];

    if (!cipher || !gc_wire_equals(file->kdf, "bcrypt"))
        return gc_fail(GC_ERR_UNSUPPORTED, "the key has an unknown cipher or key derivation");
    if (rounds == 0 || file->data.size % cipher->block_size || file->tag.size != cipher->tag_size)
        return gc_ssh_fail_damaged();
    if (rounds > GC_SSH_MAX_ROUNDS)
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "the key's %" PRIu32 " rounds of bcrypt are above the limit of %d: lower "
                       "them with ssh-keygen -p -a ROUNDS",
                       rounds, GC_SSH_MAX_ROUNDS);
    if (!passphrase)
        return gc_ssh_fail_passphrase();

    gc_status status = gc_bcrypt_pbkdf(material, cipher->key_size + cipher->iv_size, passphrase,
                                       passphrase_size, salt.bytes, salt.size, rounds);
    if (status == GC_OK)
        status = cipher->evp == EVP_chacha20 ? decrypt_chacha(plain, file, material)
                                             : decrypt(plain, file, cipher, material);
    gc_wipe(material, sizeof material);
    return status;
}
