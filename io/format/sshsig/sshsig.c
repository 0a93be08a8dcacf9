#include "io/format/sshsig/sshsig.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>

#include "io/file/text.h"
#include "io/keys/ssh_put.h"
#include "kernels/base/numbers.h"

#define MAGIC "SSHSIG"
#define BEGIN "-----BEGIN SSH SIGNATURE-----"
#define END "-----END SSH SIGNATURE-----"
#define SPACE " \t\r\n"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    VERSION = 1,
    COLUMNS = 70,
    FRAMING_SIZE = 64, /* bounds the magic, the lengths and the names of a message or a blob */
    MAX_BLOB_SIZE =
        FRAMING_SIZE + sizeof(struct gc_ssh_blob) + GC_SSHSIG_MAX_NAMESPACE + GC_MAX_SIGNATURE_SIZE,
};

_Static_assert(FRAMING_SIZE + GC_SSHSIG_MAX_NAMESPACE + GC_MAX_DIGEST_SIZE <= GC_MAX_MESSAGE_SIZE,
               "a message fits");
_Static_assert(MAX_BLOB_SIZE * 3 / 2 + sizeof BEGIN END < GC_SSHSIG_MAX_TEXT_SIZE, "a file fits");

#define fail_damaged() gc_fail(GC_ERR_FORMAT, "the signature is damaged or cut short")

static const char *const hash_names[GC_HASHES] = {"sha512", "sha256"};

const EVP_MD *gc_hash_method(enum gc_hash hash)
{
    return hash == GC_SHA512 ? EVP_sha512() : EVP_sha256();
}

gc_status gc_hash_bytes(uint8_t digest[GC_MAX_DIGEST_SIZE], enum gc_hash hash, const void *bytes,
                        size_t size)
{
    if (!EVP_Digest(bytes, size, digest, NULL, gc_hash_method(hash), NULL))
        return gc_fail_libcrypto("cannot hash with %s", hash_names[hash]);
    return GC_OK;
}

/* The fields that the message and the blob share. The second is reserved. */
static uint8_t *put_context(uint8_t *at, const char *namespace, enum gc_hash hash)
{
    return gc_put_text(gc_put_text(gc_put_text(at, namespace), ""), hash_names[hash]);
}

void gc_sshsig_set_message(struct gc_signature *item, const char *namespace, enum gc_hash hash,
                           const uint8_t *digest)
{
    uint8_t *end = put_context(mempcpy(item->message, MAGIC, MAGIC_SIZE), namespace, hash);

    end = gc_put_string(end, digest, (size_t)EVP_MD_get_size(gc_hash_method(hash)));
    item->message_size = (size_t)(end - item->message);
}

size_t gc_sshsig_format(char text[GC_SSHSIG_MAX_TEXT_SIZE], const struct gc_ssh_blob *key,
                        const char *namespace, enum gc_hash hash, const struct gc_signature *item)
{
    const char *algorithm = gc_algorithm_names[item->algorithm];
    uint8_t blob[MAX_BLOB_SIZE];
    char digits[GC_BASE64_TEXT_SIZE(MAX_BLOB_SIZE)];

    uint8_t *end = gc_put_number(mempcpy(blob, MAGIC, MAGIC_SIZE), VERSION);
    end = put_context(gc_put_string(end, key->bytes, key->size), namespace, hash);
    end = gc_put_number(end, 2 * sizeof(uint32_t) + strlen(algorithm) + item->size);
    end = gc_put_string(gc_put_text(end, algorithm), item->bytes, item->size);

    size_t length = gc_base64_encode(digits, blob, (size_t)(end - blob), GC_BASE64_PADDED);
    char *out = stpcpy(text, BEGIN "\n");
    for (size_t at = 0; at < length; at += COLUMNS)
        out = stpcpy(mempcpy(out, digits + at, gc_min(length - at, COLUMNS)), "\n");
    return (size_t)(stpcpy(out, END "\n") - text);
}

/* What follows the BEGIN line's last dash, or NULL. */
static const char *skip_begin(const char *text)
{
    text += gc_mark_size(text, strlen(text));
    text += strspn(text, SPACE);
    return gc_starts_with(text, BEGIN) ? text + strlen(BEGIN) : NULL;
}

bool gc_sshsig_detect(const char *text)
{
    return skip_begin(text) != NULL;
}

/* Decodes the armor into the start of the text. */
static gc_status remove_armor(struct gc_wire *blob, char *text)
{
    const char *at = skip_begin(text), *end = at ? strstr(at, END) : NULL;
    size_t length = 0;

    if (!at)
        return gc_fail(GC_ERR_FORMAT, "it is not an SSH signature: it does not start with " BEGIN);
    if (!end)
        return fail_damaged();
    char *digits = malloc((size_t)(end - at) + 1);
    if (!digits)
        return gc_fail_memory();
    for (; at < end; at++)
        if (!strchr(SPACE, *at))
            digits[length++] = *at;

    *blob = (struct gc_wire){.bytes = (uint8_t *)text};
    bool decoded =
        gc_base64_decode((uint8_t *)text, length, &blob->size, digits, length, GC_BASE64_PADDED);
    free(digits);
    return decoded ? GC_OK : fail_damaged();
}

/* The index of a name, or `count`. */
static unsigned find_name(struct gc_wire name, const char *const *names, unsigned count)
{
    unsigned index = 0;

    while (index < count && !gc_wire_equals(name, names[index]))
        index++;
    return index;
}

gc_status gc_sshsig_parse(struct gc_sshsig *signature, char *text)
{
    struct gc_wire blob;

    gc_status status = remove_armor(&blob, text);
    if (status != GC_OK)
        return status;
    if (blob.size < MAGIC_SIZE || memcmp(blob.bytes, MAGIC, MAGIC_SIZE) != 0)
        return fail_damaged();
    blob = (struct gc_wire){blob.bytes + MAGIC_SIZE, blob.size - MAGIC_SIZE, false};
    if (gc_wire_number(&blob) > VERSION)
        return gc_fail(GC_ERR_UNSUPPORTED, "the signature's version is newer than %d", VERSION);

    struct gc_wire key = signature->key = gc_wire_string(&blob), type = gc_wire_string(&key);
    signature->namespace = gc_wire_string(&blob);
    gc_wire_string(&blob); /* reserved, and not signed */
    signature->hash = find_name(gc_wire_string(&blob), hash_names, GC_HASHES);
    struct gc_wire inner = gc_wire_string(&blob);
    signature->algorithm = find_name(gc_wire_string(&inner), gc_algorithm_names, GC_ALGORITHMS);
    signature->bytes = gc_wire_string(&inner);

    bool is_ed25519 = gc_wire_equals(type, "ssh-ed25519");
    if (blob.overrun || blob.size > 0 || key.overrun)
        return fail_damaged();
    if (!is_ed25519 && !gc_wire_equals(type, "ssh-rsa"))
        return gc_fail(GC_ERR_UNSUPPORTED, "it was made with a certificate, or with a key that is "
                                           "neither Ed25519 nor RSA: use ssh-keygen -Y verify");
    if (signature->hash == GC_HASHES || signature->algorithm == GC_ALGORITHMS)
        return gc_fail(GC_ERR_UNSUPPORTED, "the signature uses neither SHA-256 nor SHA-512");
    if (inner.overrun || inner.size > 0 || is_ed25519 != (signature->algorithm == GC_ED25519))
        return fail_damaged();
    return GC_OK;
}

gc_status gc_sshsig_name_key(char name[GC_KEY_NAME_SIZE], const struct gc_sshsig *signature)
{
    uint8_t digest[GC_MAX_DIGEST_SIZE];

    gc_status status = gc_hash_bytes(digest, GC_SHA256, signature->key.bytes, signature->key.size);
    if (status != GC_OK)
        return status;
    name = stpcpy(name, signature->algorithm == GC_ED25519 ? "ED25519" : "RSA");
    gc_base64_encode(stpcpy(name, " key SHA256:"), digest, SHA256_DIGEST_LENGTH,
                     GC_BASE64_UNPADDED);
    return GC_OK;
}

gc_status gc_sshsig_admit_key(struct gc_ssh_blob *blob, const EVP_PKEY *key)
{
    if (EVP_PKEY_is_a(key, "RSA") && EVP_PKEY_get_bits(key) < GC_SSHSIG_MIN_RSA_BITS)
        return gc_fail(GC_ERR_FORMAT, "an RSA key of %d bits is too weak; the least is %d",
                       EVP_PKEY_get_bits(key), GC_SSHSIG_MIN_RSA_BITS);
    return gc_ssh_blob_make(blob, key);
}
