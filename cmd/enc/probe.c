#include "cmd/enc/probe.h"

#include <ctype.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <string.h>
#include <strings.h>

#include "cmd/ui/message.h"
#include "cmd/ui/shell_line.h"
#include "io/file/memory.h"

#define BY_CHANCE " (a wrong key also fits 1 time in 256)"

/* The limits keep a failure quick. */
#define MAX_DECODED_SIZE (32 * GC_MIB)
enum { MAX_ROUNDS = 200000 };

/* Few, since each has 1 chance in 256 of fitting by accident. */
static const struct guess {
    const char *digest; /* NULL: as given */
    enum { BYTES_TO_KEY, PBKDF2, PBKDF2_AS_GIVEN } kind;
    size_t salt_size; /* 0: as given */
    const char *origin;
} guesses[] = {
    {"md5", BYTES_TO_KEY, 8, ", the default of OpenSSL 1.0.2, old macOS and CryptoJS"},
    {"sha256", BYTES_TO_KEY, 8, ", the default since OpenSSL 1.1.0"},
    {"sha1", BYTES_TO_KEY, 8, ""},
    {"sha512", BYTES_TO_KEY, 8, ""},
    {"sha256", PBKDF2, 0, ""},
    {"sha256", PBKDF2_AS_GIVEN, 0, ""},
    {"sha512", PBKDF2_AS_GIVEN, 0, ""},
    {"sha1", PBKDF2_AS_GIVEN, 0, ""},
    {NULL, BYTES_TO_KEY, 8, ""},
    {NULL, PBKDF2_AS_GIVEN, 0, ""},
    {"sha256", PBKDF2_AS_GIVEN, 8, ""},
    {"sha256", PBKDF2_AS_GIVEN, 16, ""},
};

struct trial {
    const struct gc_cipher *cipher;
    const char *digest;
    unsigned rounds;
    size_t salt_size;
};

struct probe {
    const struct gc_enc *enc;
    const struct gc_conversion *failed;
    bool has_header;
    struct gc_input input; /* seekable, with the header or else the ciphertext at `start` */
    uint64_t start;
};

static gc_status adopt_at(struct gc_input *input, int fd, uint64_t position)
{
    gc_status status = gc_input_adopt(input, fd, "the input");

    return status == GC_OK ? gc_input_seek(input, position) : status;
}

/* Base64 and zlib cannot seek, so the ciphertext is decoded again, into memory. */
static gc_status decode(struct probe *probe)
{
    gc_status status =
        gc_filters_push_decoders(&probe->input.source, gc_enc_filters(probe->enc->settings));

    probe->start = 0;
    return status == GC_OK ? gc_input_decode_to_memory(&probe->input, MAX_DECODED_SIZE) : status;
}

static gc_status reopen(struct probe *probe, const struct gc_input *input)
{
    if (!probe->failed->seekable)
        return GC_ERR_UNSUPPORTED;
    probe->start = probe->failed->start;

    gc_status status = adopt_at(&probe->input, fcntl(input->fd, F_DUPFD_CLOEXEC, 0), probe->start);
    if (status == GC_OK && !gc_input_is_seekable(input))
        status = decode(probe);
    if (status == GC_OK && probe->enc->params.salt.size > 0)
        status = gc_salted_detect(probe->input.source, &probe->has_header);
    return status;
}

static bool fits(struct probe *probe, const struct trial *trial)
{
    struct gc_openssl_params params = probe->enc->params;
    struct gc_transfer transfer = {
        .engine = probe->failed->transfer.engine, .input = &probe->input, .pad = true};
    EVP_MD *digest = NULL;

    gc_status status = gc_kdf_find_digest(&digest, trial->digest);
    params.kdf = (struct gc_kdf){digest, trial->rounds};
    params.cipher = trial->cipher;
    params.salt.size = trial->salt_size;
    params.reports = (struct gc_openssl_reports){0};
    if (status == GC_OK)
        status = gc_input_seek(&probe->input, probe->start);
    if (status == GC_OK)
        status = gc_openssl_format.read_header(&transfer.key, &(struct gc_header){0},
                                               &probe->input.source, &params);
    if (status == GC_OK)
        status = gc_transfer_check_end(&transfer);
    gc_key_destroy(transfer.key);
    EVP_MD_free(digest);
    return status == GC_OK;
}

static struct trial make_trial(const struct probe *probe, const struct guess *guess)
{
    const struct gc_enc *enc = probe->enc;
    struct trial trial = {
        .cipher = enc->params.cipher, .digest = guess->digest, .salt_size = enc->params.salt.size};

    if (!trial.digest)
        trial.digest = enc->settings->digest ? enc->settings->digest : "sha256";
    if (guess->kind == PBKDF2_AS_GIVEN && enc->params.kdf.rounds > 0)
        trial.rounds = enc->params.kdf.rounds;
    else if (guess->kind != BYTES_TO_KEY)
        trial.rounds = GC_KDF_DEFAULT_ROUNDS;
    if (guess->salt_size > 0 && probe->has_header)
        trial.salt_size = guess->salt_size;
    return trial;
}

/* Whether a trial differs from the flags that failed, and from every earlier trial. */
static bool is_new(const struct probe *probe, const struct trial *trial, size_t index)
{
    const struct gc_enc *enc = probe->enc;

    for (size_t i = 0; i < index; i++) {
        struct trial earlier = make_trial(probe, &guesses[i]);
        if (strcasecmp(earlier.digest, trial->digest) == 0 && earlier.rounds == trial->rounds &&
            earlier.salt_size == trial->salt_size)
            return false;
    }
    return trial->rounds != enc->params.kdf.rounds || trial->salt_size != enc->params.salt.size ||
           !EVP_MD_is_a(enc->params.kdf.digest, trial->digest);
}

static void suggest(const struct gc_enc *enc, const struct trial *trial, const char *origin)
{
    const struct gc_enc_settings *settings = enc->settings;
    struct gc_shell_line flags = {0}, dropped = {0};

    if (trial->rounds > 0)
        gc_shell_add(&flags, "-pbkdf2");
    else if (settings->pbkdf2)
        gc_shell_add(&dropped, "-pbkdf2");
    if (trial->rounds > 0 && trial->rounds != GC_KDF_DEFAULT_ROUNDS)
        gc_shell_add(&flags, "-iter %u", trial->rounds);
    else if (settings->rounds.given && trial->rounds != enc->params.kdf.rounds)
        gc_shell_add(&dropped, "-iter");
    if (trial->rounds == 0 || settings->digest || strcmp(trial->digest, "sha256") != 0)
        gc_shell_add(&flags, "-md %s", trial->digest);
    if (trial->rounds > 0 &&
        (trial->salt_size != enc->params.salt.size || settings->salt_size.given) &&
        trial->salt_size > 0)
        gc_shell_add(&flags, "-saltlen %zu", trial->salt_size);
    gc_hint("the file was likely made with%s%s%s%s" BY_CHANCE, flags.text,
            *dropped.text ? " and without" : "", dropped.text, origin);
}

/* Tries AES-128-CBC and AES-192-CBC for AES-256-CBC, and so on, with the derivation as given. */
static int try_key_sizes(struct probe *probe)
{
    const struct gc_openssl_params *params = &probe->enc->params;
    struct trial trial = {.digest = EVP_MD_get0_name(params->kdf.digest),
                          .rounds = params->kdf.rounds,
                          .salt_size = params->salt.size};
    const char *name = params->cipher->name, *first = strchr(name, '-'), *mode = strrchr(name, '-');
    int found = 0;

    if (first == mode || trial.rounds > MAX_ROUNDS)
        return 0;
    for (unsigned bits = 128; bits <= 256; bits += 64) {
        char other[GC_CIPHER_NAME_SIZE];
        snprintf(other, sizeof other, "%.*s-%u%.*s", (int)(first - name), name, bits,
                 (int)strcspn(mode, " "), mode); /* without "(bitsliced)" */
        for (char *c = other; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        if (bits == 8 * params->cipher->key_size || gc_cipher_find(&trial.cipher, other) != GC_OK ||
            !fits(probe, &trial))
            continue;
        gc_hint("the file was likely made with -%s" BY_CHANCE, other);
        found++;
    }
    return found;
}

int gc_enc_probe(const struct gc_enc *enc, const struct gc_conversion *conversion)
{
    struct probe probe = {.enc = enc, .failed = conversion};
    int found = reopen(&probe, &conversion->input) == GC_OK ? 0 : -1;

    for (size_t i = 0; found >= 0 && i < GC_COUNT(guesses); i++) {
        struct trial trial = make_trial(&probe, &guesses[i]);
        if (trial.rounds <= MAX_ROUNDS && is_new(&probe, &trial, i) && fits(&probe, &trial)) {
            suggest(probe.enc, &trial, guesses[i].origin);
            found++;
        }
    }
    if (found >= 0)
        found += try_key_sizes(&probe);
    gc_input_close(&probe.input);
    return found;
}
