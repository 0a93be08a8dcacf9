#include "io/keys/ssh.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>

#include "io/filter/base64/base64.h"
#include "io/keys/ssh_cipher.h"
#include "pinned/secret.h"

#define BLANKS " \t"
#define OPENSSH_LABEL "OPENSSH PRIVATE KEY"
#define OPENSSH_MAGIC "openssh-key-v1"

/* In the options of authorized_keys, quotes protect blanks and a backslash protects a quote. */
static const char *next_field(const char *field)
{
    for (bool quoted = false; *field && (quoted || !strchr(BLANKS, *field)); field++) {
        if (field[0] == '\\' && field[1] == '"')
            field++;
        else if (*field == '"')
            quoted = !quoted;
    }
    return field + strspn(field, BLANKS);
}

/* Every blob starts with the length of a short name, and so with three zero bytes. */
static bool starts_blob(const char *field)
{
    return strncmp(field, "AAAA", 4) == 0;
}

/* Joining files that lack a final newline puts the second key in the comment of the first. */
static bool holds_key(const char *comment)
{
    enum { SHORTEST_KEY = 62 };

    while (*comment && *comment != '#') {
        size_t length = strcspn(comment, BLANKS);
        if (length >= SHORTEST_KEY && (starts_blob(comment) || memmem(comment, length, "age1", 4)))
            return true;
        comment += length + strspn(comment + length, BLANKS);
    }
    return false;
}

gc_status gc_ssh_parse_public(EVP_PKEY **pair, const char *line)
{
    *pair = NULL;
    const char *type = starts_blob(next_field(line)) ? line : next_field(line);
    const char *text = next_field(type);
    if (!starts_blob(text))
        return gc_fail(GC_ERR_ARGUMENT, "it is not an SSH public key");
    if (holds_key(next_field(text)))
        return gc_fail(GC_ERR_FORMAT, "it holds two keys; give the second a line of its own, or "
                                      "put # before it");

    size_t length = strcspn(text, BLANKS), size;
    uint8_t *bytes = malloc(length);
    if (!bytes)
        return gc_fail_memory();
    gc_status status = gc_ssh_fail_damaged();
    if (gc_base64_decode(bytes, length, &size, text, length, GC_BASE64_PADDED)) {
        struct gc_wire blob = {bytes, size, false}, rest = blob, name = gc_wire_string(&rest);
        if (name.size == strcspn(type, BLANKS) && memcmp(name.bytes, type, name.size) == 0)
            status = gc_wire_public_key(pair, blob);
    }
    free(bytes);
    return status;
}

/* A passphrase, or NULL, and whether the key turned out to need one. */
struct offer {
    const char *passphrase;
    size_t size;
    bool wanted;
};

/* Two equal numbers come first, which a wrong passphrase makes differ. */
static gc_status read_secrets(EVP_PKEY **pair, struct gc_wire secrets, bool decrypted)
{
    uint32_t check = gc_wire_number(&secrets);

    if (gc_wire_number(&secrets) != check)
        return decrypted ? gc_ssh_fail_passphrase() : gc_ssh_fail_damaged();
    return gc_wire_private_key(pair, &secrets);
}

static gc_status read_encrypted(EVP_PKEY **pair, const struct gc_ssh_encrypted *file,
                                struct offer offer)
{
    uint8_t *plain = gc_secret_alloc(file->data.size + 1);
    if (!plain)
        return gc_fail_memory();
    gc_status status = gc_ssh_decrypt(plain, file, offer.passphrase, offer.size);
    if (status == GC_OK)
        status = read_secrets(pair, (struct gc_wire){plain, file->data.size, false}, true);
    gc_secret_free(plain);
    return status;
}

/* The container is that of PROTOCOL.key in OpenSSH's source. `pair` may be NULL. */
static gc_status read_openssh(EVP_PKEY **pair, EVP_PKEY **public_key, const uint8_t *bytes,
                              size_t size, struct offer offer)
{
    if (size < sizeof OPENSSH_MAGIC || memcmp(bytes, OPENSSH_MAGIC, sizeof OPENSSH_MAGIC) != 0)
        return gc_ssh_fail_damaged();
    struct gc_wire wire = {bytes + sizeof OPENSSH_MAGIC, size - sizeof OPENSSH_MAGIC, false};
    struct gc_ssh_encrypted file;
    file.cipher = gc_wire_string(&wire);
    file.kdf = gc_wire_string(&wire);
    file.kdf_options = gc_wire_string(&wire);
    uint32_t key_count = gc_wire_number(&wire);
    struct gc_wire blob = gc_wire_string(&wire);
    file.data = gc_wire_string(&wire);
    file.tag = wire;
    if (wire.overrun || key_count != 1)
        return gc_ssh_fail_damaged();

    gc_status status = gc_wire_public_key(public_key, blob);
    if (status != GC_OK || !pair)
        return status;
    status = gc_wire_equals(file.cipher, "none") ? read_secrets(pair, file.data, false)
                                                 : read_encrypted(pair, &file, offer);
    return status == GC_OK && EVP_PKEY_eq(*pair, *public_key) != 1 ? gc_ssh_fail_damaged() : status;
}

static gc_status parse_openssh(EVP_PKEY **pair, EVP_PKEY **public_key, BIO *pem, struct offer offer)
{
    char *label, *headers;
    uint8_t *bytes;
    long size;

    /* The first flag has libcrypto wipe what it frees. */
    if (!PEM_read_bio_ex(pem, &label, &headers, &bytes, &size, PEM_FLAG_SECURE | PEM_FLAG_ONLY_B64))
        return gc_ssh_fail_damaged();
    gc_status status = read_openssh(pair, public_key, bytes, (size_t)size, offer);
    OPENSSL_secure_free(label);
    OPENSSL_secure_free(headers);
    OPENSSL_secure_clear_free(bytes, (size_t)size);
    return status;
}

/* Without a callback, libcrypto would prompt by itself. */
static int offer_passphrase(char *buffer, int capacity, int writing, void *context)
{
    struct offer *offer = context;

    (void)writing;
    offer->wanted = true;
    if (!offer->passphrase || offer->size > (size_t)capacity)
        return -1;
    memcpy(buffer, offer->passphrase, offer->size);
    return (int)offer->size;
}

static gc_status parse_pkcs(EVP_PKEY **pair, BIO *pem, struct offer offer)
{
    *pair = PEM_read_bio_PrivateKey(pem, NULL, offer_passphrase, &offer);
    if (*pair)
        return GC_OK;
    return offer.wanted ? gc_ssh_fail_passphrase() : gc_ssh_fail_damaged();
}

static gc_status parse_pem(EVP_PKEY **pair, EVP_PKEY **public_key, const char *pem,
                           struct offer offer)
{
    gc_status status = GC_OK;
    BIO *stream = BIO_new_mem_buf(pem, -1);

    if (!stream)
        return gc_fail_memory();
    if (strstr(pem, "-----BEGIN " OPENSSH_LABEL "-----"))
        status = parse_openssh(pair, public_key, stream, offer);
    else if (pair)
        status = parse_pkcs(pair, stream, offer);
    BIO_free(stream);
    ERR_clear_error();
    return status;
}

gc_status gc_ssh_parse_private(EVP_PKEY **pair, const char *pem, const char *passphrase,
                               size_t passphrase_size)
{
    EVP_PKEY *public_key = NULL;

    *pair = NULL;
    gc_status status =
        parse_pem(pair, &public_key, pem, (struct offer){passphrase, passphrase_size, false});
    EVP_PKEY_free(public_key);
    return status;
}

gc_status gc_ssh_parse_public_half(EVP_PKEY **pair, const char *pem)
{
    *pair = NULL;
    return parse_pem(NULL, pair, pem, (struct offer){0});
}
