#include "cmd/enc/flags.h"

#include <limits.h>

typedef struct gc_enc_settings settings;

static gc_status refuse(void *context, const struct gc_option *option, const char *value)
{
    (void)context;
    (void)value;
    return gc_fail(GC_ERR_UNSUPPORTED, "-%s is not supported; give the key in hex with -K",
                   option->name);
}

static const struct gc_option cipher_flags[] = {
    {"CIPHER", NULL, "The cipher, such as -aes-256-cbc; there is no default",
     GC_ANY_CIPHER(settings, cipher)},
    {"list", NULL, "List the ciphers", GC_FLAG(settings, list)},
    {"ciphers", NULL, "The same as -list", GC_FLAG(settings, list)},
    {"e", NULL, "Encrypt (the default)", GC_MODE(settings, direction, GC_ENCRYPT)},
    {"d", NULL, "Decrypt", GC_MODE(settings, direction, GC_DECRYPT)},
    {"nopad", NULL, "No padding in ECB and CBC", GC_FLAG(settings, nopad)},
    {"bitsliced", NULL, "Constant-time AES with no tables, in ECB and CTR",
     GC_FLAG(settings, bitsliced)},
    {"none", NULL, "Allow a password or key with no cipher", GC_FLAG(settings, none)},
    {0},
};

static const struct gc_option key_flags[] = {
    {"pbkdf2", NULL, "Derive the key with PBKDF2, in 10000 rounds", GC_FLAG(settings, pbkdf2)},
    {"iter", "N", "Derive the key with PBKDF2, in N rounds",
     GC_NUMBER(settings, rounds, 1, INT_MAX)},
    {"md", "DIGEST", "The digest of the derivation (default: sha256)", GC_TEXT(settings, digest)},
    {"salt", NULL, "Use a salt (the default)", GC_UNFLAG(settings, nosalt)},
    {"nosalt", NULL, "Use no salt and no header", GC_FLAG(settings, nosalt)},
    {"saltlen", "N", "With PBKDF2, the bytes of salt; more than 16 means 16 (default: 8)",
     GC_NUMBER(settings, salt_size, 1, INT_MAX)},
    {"S", "HEX", "Use this salt, and write no header", GC_TEXT(settings, salt)},
    {"header", NULL, "Write the header even with -S, as OpenSSL 1.1.1 did",
     GC_FLAG(settings, header)},
    {"K", "HEX", "The key itself", GC_SECRET(settings, key)},
    {"iv", "HEX", "The IV", GC_TEXT(settings, iv)},
    {"p", NULL, "Print the salt, key and IV", GC_MODE(settings, print, GC_PRINT_AND_GO_ON)},
    {"P", NULL, "Print them and stop", GC_MODE(settings, print, GC_PRINT_AND_STOP)},
    {0},
};

static const struct gc_option encoding_flags[] = {
    {"a", NULL, "The ciphertext is base64", GC_FLAG(settings, base64)},
    {"base64", NULL, "The same as -a", GC_FLAG(settings, base64)},
    {"A", NULL, "With -a, write one long line", GC_FLAG(settings, one_line)},
    {"z", NULL, "Compress with zlib, after encrypting, as OpenSSL does", GC_FLAG(settings, zlib)},
    {0},
};

#define REFUSED "Not supported", .kind = GC_OPTION_TEXT, .secret = true, .take = refuse

static const struct gc_option openssl_flags[] = {
    {"debug", NULL, "The same as -v", GC_FLAG(settings, run.verbose)},
    {"writerand", "FILE", "Also write 1024 random bytes to FILE", GC_FILE(settings, random_file)},
    {"skeyopt", "K:V", REFUSED},
    {"skeymgmt", "NAME", REFUSED},
    {"skeyuri", "URI", REFUSED},
    {"storepass", "SOURCE", REFUSED},
    {0},
};

const struct gc_option_group gc_enc_groups[] = {
    {"Cipher", cipher_flags, 0},
    GC_FILE_GROUPS(settings),
    GC_EXEC_GROUP(settings),
    GC_RANGE_GROUP(settings),
    GC_TREE_GROUP(settings),
    GC_PASSWORD_GROUP(settings),
    {"Key", key_flags, 0},
    {"Encoding", encoding_flags, 0},
    GC_RUN_GROUPS(settings),
    GC_OPENSSL_GROUP(openssl_flags),
    GC_OPENSSL_GROUP(gc_provider_flags),
    {0},
};
