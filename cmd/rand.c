/* `gpucrypt rand`: the keystream of AES-256-CTR, with the counter starting at zero. */
#include <ctype.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/run/run.h"
#include "io/format/openssl/openssl.h"
#include "pinned/secret.h"

enum { KEY_SIZE = 32 };

struct settings {
    struct gc_run_options run;
    unsigned filter; /* of enum gc_filter, or 0 for binary */
    const char *seed;
};

static gc_status take_seed(void *context, const struct gc_option *option, const char *value)
{
    (void)option;
    if (*value == '\0' || value[strspn(value, "0123456789abcdefABCDEF")] != '\0')
        return gc_fail(GC_ERR_ARGUMENT, "-seed must be one or more hex digits");
    ((struct settings *)context)->seed = value;
    return GC_OK;
}

static const struct gc_option flags[] = {
    {"hex", NULL, "Write hex", GC_MODE(struct settings, filter, GC_FILTER_HEX)},
    {"base64", NULL, "Write base64", GC_MODE(struct settings, filter, GC_FILTER_BASE64)},
    {"seed", "HEX", "Give the same bytes on every run and back end", .kind = GC_OPTION_TEXT,
     .secret = true, .take = take_seed},
    {0},
};

static const struct gc_option_group groups[] = {
    {"Output", flags, 0},
    {"Files", gc_output_flags, offsetof(struct settings, run)},
    GC_SYNC_GROUP(struct settings),
    GC_RUN_GROUPS(struct settings),
    GC_OPENSSL_GROUP(gc_provider_flags),
    {0},
};

/* The SHA-256 of the digits in lower case, so that seeds of any length all give different keys. */
static gc_status hash_seed(uint8_t key[KEY_SIZE], const char *seed)
{
    size_t length = strlen(seed);
    char *digits = gc_secret_alloc(length);

    if (!digits)
        return gc_fail_memory();
    for (size_t i = 0; i < length; i++)
        digits[i] = (char)tolower((unsigned char)seed[i]);
    bool ok = EVP_Q_digest(NULL, "SHA256", NULL, digits, length, key, NULL);
    gc_secret_free(digits);
    return ok ? GC_OK : gc_fail_libcrypto("cannot hash the seed");
}

static gc_status make_key(uint8_t key[KEY_SIZE], const char *seed)
{
    if (seed)
        return hash_seed(key, seed);
    return getentropy(key, KEY_SIZE) == 0 ? GC_OK : gc_fail_errno("cannot get a random key");
}

/* The CPU has AES instructions. A GPU would use tables, so it gets the bitsliced twin. */
static gc_status choose_cipher(const struct gc_cipher **cipher, struct gc_engine_options *engine)
{
    gc_status status = gc_cipher_find(cipher, "aes-256-ctr");

    if (engine->backend == GC_CHOOSE_AUTO)
        engine->backend = GC_CHOOSE_CPU;
    return status == GC_OK && engine->backend != GC_CHOOSE_CPU ? gc_cipher_bitsliced(cipher)
                                                               : status;
}

static gc_status execute(void *context, const struct gc_arguments *arguments)
{
    static const struct gc_option size_option = {.kind = GC_OPTION_SIZE, .max = INT64_MAX};
    static const uint8_t counter[GC_MAX_IV_SIZE];
    struct settings *settings = context;
    uint8_t key[KEY_SIZE];
    uint64_t size;
    struct gc_run run = {.options = &settings->run,
                         .text_flags = settings->filter ? NULL : "-hex, -base64"};
    struct gc_openssl_params params = {.key = key, .iv = counter};
    struct gc_request request = {
        .format = &gc_openssl_format, .params = &params, .filters = settings->filter};

    if (arguments->operands.count == 0)
        return gc_fail(GC_ERR_ARGUMENT, "say how many bytes, as in `gpucrypt rand -hex 32`");
    gc_status status =
        gc_options_number(&size, &size_option, "the size", arguments->operands.words[0]);
    if (status != GC_OK)
        return status;

    gc_input_zeros(&run.single.input, size);
    status = choose_cipher(&params.cipher, &settings->run.engine);
    if (status == GC_OK)
        status = gc_run_begin(&run, params.cipher, GC_ENCRYPT);
    if (status == GC_OK)
        status = make_key(key, settings->seed);
    if (status == GC_OK)
        status = gc_run_convert(&run, request);
    gc_wipe(key, sizeof key);
    return gc_run_end(&run, status);
}

const struct gc_command gc_rand_command = {
    .name = "rand",
    .summary = "Write random bytes",
    .operands = "SIZE",
    .max_operands = 1,
    .groups = groups,
    .settings_size = sizeof(struct settings),
    .run = execute,
};
