#include "io/keys/ssh_wire.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>

#include "io/filter/base64/base64.h"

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

static gc_status refuse_bcrypt(void)
{
    return gc_fail(GC_ERR_UNSUPPORTED,
                   "an OpenSSH key with a passphrase needs bcrypt, which libcrypto lacks: use age "
                   "itself, or take the passphrase off a copy with ssh-keygen -p -f COPY");
}

/* The container is that of PROTOCOL.key in OpenSSH's source. */
static gc_status read_openssh(EVP_PKEY **pair, const uint8_t *bytes, size_t size)
{
    if (size < sizeof OPENSSH_MAGIC || memcmp(bytes, OPENSSH_MAGIC, sizeof OPENSSH_MAGIC) != 0)
        return gc_ssh_fail_damaged();
    struct gc_wire wire = {bytes + sizeof OPENSSH_MAGIC, size - sizeof OPENSSH_MAGIC, false};
    struct gc_wire cipher = gc_wire_string(&wire);
    gc_wire_string(&wire); /* the name of the key derivation */
    gc_wire_string(&wire); /* and its options */
    uint32_t key_count = gc_wire_number(&wire);
    struct gc_wire blob = gc_wire_string(&wire);
    struct gc_wire secrets = gc_wire_string(&wire);
    if (wire.overrun || key_count != 1)
        return gc_ssh_fail_damaged();

    EVP_PKEY *public_key = NULL;
    gc_status status = gc_wire_public_key(&public_key, blob);
    if (status == GC_OK && !gc_wire_equals(cipher, "none"))
        status = refuse_bcrypt();
    if (status == GC_OK) {
        uint32_t check = gc_wire_number(&secrets);
        status = gc_wire_number(&secrets) == check ? gc_wire_private_key(pair, &secrets)
                                                   : gc_ssh_fail_damaged();
    }
    if (status == GC_OK && EVP_PKEY_eq(*pair, public_key) != 1)
        status = gc_ssh_fail_damaged();
    EVP_PKEY_free(public_key);
    return status;
}

static gc_status parse_openssh(EVP_PKEY **pair, BIO *pem)
{
    char *label, *headers;
    uint8_t *bytes;
    long size;

    /* The first flag has libcrypto wipe what it frees. */
    if (!PEM_read_bio_ex(pem, &label, &headers, &bytes, &size, PEM_FLAG_SECURE | PEM_FLAG_ONLY_B64))
        return gc_ssh_fail_damaged();
    gc_status status = read_openssh(pair, bytes, (size_t)size);
    OPENSSL_secure_free(label);
    OPENSSL_secure_free(headers);
    OPENSSL_secure_clear_free(bytes, (size_t)size);
    return status;
}

struct offer {
    const char *passphrase;
    size_t size;
    bool wanted;
};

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
    return offer.wanted ? gc_fail(GC_ERR_NO_KEY, "wrong passphrase") : gc_ssh_fail_damaged();
}

gc_status gc_ssh_parse_private(EVP_PKEY **pair, const char *pem, const char *passphrase,
                               size_t passphrase_size)
{
    *pair = NULL;
    BIO *stream = BIO_new_mem_buf(pem, -1);
    if (!stream)
        return gc_fail_memory();

    gc_status status =
        strstr(pem, "-----BEGIN " OPENSSH_LABEL "-----")
            ? parse_openssh(pair, stream)
            : parse_pkcs(pair, stream, (struct offer){passphrase, passphrase_size, false});
    BIO_free(stream);
    ERR_clear_error();
    return status;
}
