#include "io/keys/ssh_wire.h"

#include <endian.h>
#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/operations/rsa_key.h"

enum { ED25519_SIZE = 32, MAX_EXPONENT_BITS = 64 };

static struct gc_wire take(struct gc_wire *wire, size_t size)
{
    if (size > wire->size) {
        wire->overrun = true;
        wire->size = size = 0;
    }
    struct gc_wire taken = {wire->bytes, size, wire->overrun};
    wire->bytes += size;
    wire->size -= size;
    return taken;
}

uint32_t gc_wire_number(struct gc_wire *wire)
{
    uint32_t number = 0;
    struct gc_wire taken = take(wire, sizeof number);
    memcpy(&number, taken.bytes, taken.size);
    return be32toh(number);
}

struct gc_wire gc_wire_string(struct gc_wire *wire)
{
    return take(wire, gc_wire_number(wire));
}

bool gc_wire_equals(struct gc_wire string, const char *text)
{
    return string.size == strlen(text) && memcmp(string.bytes, text, string.size) == 0;
}

/* Every part of an RSA key is above 1. */
static gc_status read_integer(BIGNUM **integer, struct gc_wire *wire)
{
    struct gc_wire string = gc_wire_string(wire);

    if (string.size == 0 || string.bytes[0] & 0x80)
        return gc_ssh_fail_damaged();
    if (string.size > GC_SSH_MAX_RSA_BITS / 8 + 1)
        return gc_fail(GC_ERR_FORMAT, "the key is above the limit of %d bits", GC_SSH_MAX_RSA_BITS);
    *integer = BN_secure_new(); /* so that libcrypto wipes the copies it makes */
    if (!*integer || !BN_bin2bn(string.bytes, (int)string.size, *integer))
        return gc_fail_memory();
    BN_set_flags(*integer, BN_FLG_CONSTTIME);
    return BN_num_bits(*integer) > 1 ? GC_OK : gc_ssh_fail_damaged();
}

static gc_status reduce_exponent(BIGNUM **reduced, const BIGNUM *exponent, const BIGNUM *prime)
{
    BN_CTX *scratch = BN_CTX_secure_new();
    BIGNUM *order = BN_dup(prime);

    *reduced = BN_secure_new();
    bool ok = scratch && order && *reduced && BN_sub_word(order, 1) &&
              BN_mod(*reduced, exponent, order, scratch);
    BN_clear_free(order);
    BN_CTX_free(scratch);
    return ok ? GC_OK : gc_fail_memory();
}

/* SSH stores no exponents for the primes. */
static gc_status read_rsa(EVP_PKEY **pair, struct gc_wire *wire, const int *order, size_t count)
{
    BIGNUM *parts[GC_RSA_PARTS] = {0};
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < count; i++)
        status = read_integer(&parts[order[i]], wire);
    if (status == GC_OK && parts[GC_RSA_D])
        status = reduce_exponent(&parts[GC_RSA_D_MOD_P], parts[GC_RSA_D], parts[GC_RSA_P]);
    if (status == GC_OK && parts[GC_RSA_D])
        status = reduce_exponent(&parts[GC_RSA_D_MOD_Q], parts[GC_RSA_D], parts[GC_RSA_Q]);
    if (status == GC_OK)
        status = gc_rsa_key_assemble(pair, parts);
    for (int i = 0; i < GC_RSA_PARTS; i++)
        BN_clear_free(parts[i]);
    return status;
}

/* The name comes from this table, so that a message holds nothing from the file. */
static gc_status refuse_type(struct gc_wire type)
{
    static const struct {
        const char *mark, *name;
    } types[] = {{"sk-", "security-token (sk-)"}, {"ecdsa-", "ECDSA"}, {"ssh-dss", "DSA"}};

    if (memmem(type.bytes, type.size, "-cert-", strlen("-cert-")))
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "cannot use an SSH certificate: use the public key that it certifies");
    for (size_t i = 0; i < GC_COUNT(types); i++)
        if (memmem(type.bytes, type.size, types[i].mark, strlen(types[i].mark)))
            return gc_ssh_fail_type(types[i].name);
    return type.overrun ? gc_ssh_fail_damaged() : gc_ssh_fail_type("this type of SSH");
}

gc_status gc_wire_public_key(EVP_PKEY **pair, struct gc_wire blob)
{
    static const int order[] = {GC_RSA_E, GC_RSA_N};
    struct gc_wire type = gc_wire_string(&blob);
    gc_status status;

    if (gc_wire_equals(type, "ssh-rsa")) {
        status = read_rsa(pair, &blob, order, GC_COUNT(order));
    } else if (gc_wire_equals(type, "ssh-ed25519")) {
        struct gc_wire point = gc_wire_string(&blob);
        if (point.size != ED25519_SIZE)
            return gc_ssh_fail_damaged();
        *pair = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, point.bytes, point.size);
        status = *pair ? GC_OK : gc_fail_libcrypto("cannot load the Ed25519 key");
    } else {
        status = refuse_type(type);
    }
    return status == GC_OK && blob.size > 0 ? gc_ssh_fail_damaged() : status;
}

gc_status gc_wire_private_key(EVP_PKEY **pair, struct gc_wire *wire)
{
    static const int order[] = {GC_RSA_N, GC_RSA_E, GC_RSA_D, GC_RSA_Q_INVERSE, GC_RSA_P, GC_RSA_Q};
    struct gc_wire type = gc_wire_string(wire);

    if (gc_wire_equals(type, "ssh-rsa"))
        return read_rsa(pair, wire, order, GC_COUNT(order));
    gc_wire_string(wire); /* the point, which also follows the seed */
    struct gc_wire seed = gc_wire_string(wire);
    if (!gc_wire_equals(type, "ssh-ed25519") || seed.size != (size_t)2 * ED25519_SIZE)
        return gc_ssh_fail_damaged();
    *pair = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed.bytes, ED25519_SIZE);
    return *pair ? GC_OK : gc_fail_libcrypto("cannot load the Ed25519 key");
}

/* Appends a string's length, and returns the room for its bytes. */
static uint8_t *add_string(struct gc_ssh_blob *blob, size_t size)
{
    uint32_t length = htobe32((uint32_t)size);
    uint8_t *room = mempcpy(blob->bytes + blob->size, &length, sizeof length);
    blob->size += sizeof length + size;
    return room;
}

static void add_text(struct gc_ssh_blob *blob, const char *text)
{
    size_t size = strlen(text);
    memcpy(add_string(blob, size), (const uint8_t *)text, size);
}

static gc_status add_rsa_part(struct gc_ssh_blob *blob, const EVP_PKEY *pair, const char *name,
                              int max_bits)
{
    BIGNUM *integer = NULL;
    if (!EVP_PKEY_get_bn_param(pair, name, &integer))
        return gc_fail_libcrypto("cannot read the RSA key");

    int bits = BN_num_bits(integer), size = bits / 8 + 1; /* with room for a sign */
    bool ok = bits > 1 && bits <= max_bits && BN_is_odd(integer) &&
              BN_bn2binpad(integer, add_string(blob, (size_t)size), size) == size;
    BN_free(integer);
    return ok ? GC_OK
              : gc_fail(GC_ERR_FORMAT, "its %s is not an odd number of 2 to %d bits", name,
                        max_bits);
}

gc_status gc_ssh_blob_make(struct gc_ssh_blob *blob, const EVP_PKEY *pair)
{
    blob->size = 0;
    if (EVP_PKEY_is_a(pair, "RSA")) {
        add_text(blob, "ssh-rsa");
        gc_status status = add_rsa_part(blob, pair, OSSL_PKEY_PARAM_RSA_E, MAX_EXPONENT_BITS);
        if (status == GC_OK)
            status = add_rsa_part(blob, pair, OSSL_PKEY_PARAM_RSA_N, GC_SSH_MAX_RSA_BITS);
        return status;
    }
    if (!EVP_PKEY_is_a(pair, "ED25519")) {
        const char *type = EVP_PKEY_get0_type_name(pair);
        return gc_ssh_fail_type(type ? type : "this type of PEM");
    }

    size_t size = ED25519_SIZE;
    add_text(blob, "ssh-ed25519");
    if (!EVP_PKEY_get_raw_public_key(pair, add_string(blob, size), &size))
        return gc_fail_libcrypto("cannot read the Ed25519 key");
    return GC_OK;
}
