/* `gpucrypt rand`: the keystream of AES-256-CTR, with the counter starting at zero. */
#include <ctype.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/run/session.h"
#include "io/filter/base64/base64.h"
#include "io/filter/hex.h"
#include "pinned/secret.h"

enum { KEY_SIZE = 32 };

struct settings {
    struct gc_session_options session;
    enum encoding { BINARY, HEX, BASE64 } encoding;
    const char *seed;
    uint64_t size;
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
    {"hex", NULL, "Write hex", GC_MODE(struct settings, encoding, HEX)},
    {"base64", NULL, "Write base64", GC_MODE(struct settings, encoding, BASE64)},
    {"seed", "HEX", "Give the same bytes on every run and back end", .kind = GC_OPTION_TEXT,
     .secret = true, .take = take_seed},
    {0},
};

static const struct gc_option_group groups[] = {
    {"Output", flags, 0},
    {"Files", gc_output_flags, offsetof(struct settings, session)},
    GC_RUN_GROUPS(struct settings),
    GC_OPENSSL_GROUP(gc_provider_flags),
    {0},
};

static gc_status open_zeros(struct gc_session *session, struct gc_input *input)
{
    gc_input_zeros(input, ((struct settings *)session->context)->size);
    return GC_OK;
}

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

static gc_status prepare(struct gc_session *session, struct gc_file *file)
{
    static const uint8_t counter[GC_MAX_IV_SIZE];
    const struct settings *settings = session->context;
    uint8_t key[KEY_SIZE];
    gc_status status = GC_OK;

    if (settings->seed)
        status = hash_seed(key, settings->seed);
    else if (getentropy(key, sizeof key) != 0)
        status = gc_fail_errno("cannot get a random key");
    if (status == GC_OK)
        status = gc_key_create(&file->key, session->cipher, GC_ENCRYPT, key, counter);
    gc_wipe(key, sizeof key);
    return status;
}

static gc_status push_encoder(struct gc_session *session, struct gc_file *file)
{
    enum encoding encoding = ((struct settings *)session->context)->encoding;

    if (encoding == BASE64)
        return gc_base64_push_encoder(&file->output.sink, GC_BASE64_LINES,
                                      gc_engine_workers(session->engine));
    return encoding == HEX ? gc_hex_push_encoder(&file->output.sink) : GC_OK;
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

static gc_status run(void *context, const struct gc_arguments *arguments)
{
    static const struct gc_option size = {.kind = GC_OPTION_SIZE, .max = INT64_MAX};
    static const struct gc_method method = {
        .open_input = open_zeros, .prepare = prepare, .encode = push_encoder};
    struct settings *settings = context;
    struct gc_session session = {
        .options = &settings->session,
        .method = &method,
        .context = settings,
        .text_flags = settings->encoding == BINARY ? "-hex, -base64" : NULL,
    };

    if (arguments->operands.count == 0)
        return gc_fail(GC_ERR_ARGUMENT, "say how many bytes, as in `gpucrypt rand -hex 32`");
    gc_status status =
        gc_options_number(&settings->size, &size, "the size", arguments->operands.words[0]);
    if (status == GC_OK)
        status = choose_cipher(&session.cipher, &settings->session.engine);
    return status == GC_OK ? gc_session_run(&session) : status;
}

const struct gc_command gc_rand_command = {
    .name = "rand",
    .summary = "Write random bytes",
    .operands = "SIZE",
    .max_operands = 1,
    .groups = groups,
    .settings_size = sizeof(struct settings),
    .run = run,
};
