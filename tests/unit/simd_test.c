/* The CPU's ciphers at every level of SIMD that this machine has. */
#include <nettle/nettle-meta.h>
#include <string.h>

#include "kernels/cpu/simd.h"
#include "tests/support/check.h"

enum {
    MOST_BLOCKS = 2 * 256 + 9, /* past two of the widest bundles */
    MOST_KEY_SIZES = 4,
    MARGIN = 64,
    BUFFER_SIZE = MARGIN + 16 * MOST_BLOCKS + MARGIN,
};

static const struct row {
    const struct gc_primitive *primitive;
    bool ours;
    struct variant {
        const char *name;
        size_t key_size;
    } variants[MOST_KEY_SIZES + 1];
} rows[] = {
#define GC_CPU_OURS true
#define GC_CPU_LIBCRYPTO false
#define GC_CIPHER(file, cpu, ...) {&gc_primitive_##file, cpu, {__VA_ARGS__}},
#include "kernels/ciphers/list.h"
#undef GC_CIPHER
};

/* A cipher in one direction, under a random key. */
struct subject {
    const struct gc_primitive *primitive;
    const struct variant *variant;
    bool inverse;
    uint8_t key[64];
    struct gc_schedule schedule;
};

static uint64_t seed = 1;

static void set_random_key(struct subject *subject)
{
    check_fill(subject->key, sizeof subject->key, &seed);
    memset(&subject->schedule, 0, sizeof subject->schedule);
    subject->primitive->expand(&subject->schedule, subject->key, subject->variant->key_size,
                               subject->inverse);
}

static void for_each_subject(void (*check)(const struct subject *, enum gc_simd),
                             enum gc_simd level)
{
    for (const struct row *row = rows; row < rows + GC_PRIMITIVE_COUNT; row++) {
        for (const struct variant *variant = row->variants; row->ours && variant->name; variant++) {
            for (int inverse = 0; inverse < 2; inverse++) {
                struct subject subject = {
                    .primitive = row->primitive, .variant = variant, .inverse = inverse};
                set_random_key(&subject);
                check(&subject, level);
            }
        }
    }
}

static void transform(const struct subject *subject, enum gc_simd level, uint8_t *out,
                      const uint8_t *in, size_t count)
{
    const struct gc_cpu_cipher *cipher = gc_simd_cipher(subject->primitive, level);
    CONTEXT("%s, %s, %s, %zu blocks%s", subject->variant->name,
            subject->inverse ? "decrypting" : "encrypting", gc_simd_name(level), count,
            out == in ? ", in place" : "");
    (subject->inverse ? cipher->decrypt : cipher->encrypt)(&subject->schedule, out, in, count);
}

/* Whole buffers are compared, so a write outside the blocks fails too. */
static void check_every_count(const struct subject *subject, enum gc_simd level)
{
    size_t block_size = subject->primitive->block_size;
    uint8_t plain[16 * MOST_BLOCKS], one_by_one[sizeof plain];

    check_fill(plain, sizeof plain, &seed);
    for (size_t at = 0; at < MOST_BLOCKS * block_size; at += block_size)
        transform(subject, GC_SIMD_SCALAR, one_by_one + at, plain + at, 1);

    for (size_t count = 0; count <= MOST_BLOCKS; count++) {
        size_t size = count * block_size, in_at = 1 + check_random(&seed) % MARGIN;
        size_t out_at = 1 + check_random(&seed) % MARGIN;
        uint8_t out[BUFFER_SIZE], expected[BUFFER_SIZE];
        uint8_t *in = malloc(in_at + size); /* so that a sanitizer sees a read past the end */

        CHECK(in);
        memcpy(in + in_at, plain, size);
        check_fill(out, sizeof out, &seed);
        memcpy(expected, out, sizeof out);
        memcpy(expected + out_at, one_by_one, size);

        transform(subject, level, out + out_at, in + in_at, count);
        CHECK(memcmp(out, expected, sizeof out) == 0);
        CHECK(memcmp(in + in_at, plain, size) == 0);

        memcpy(out + out_at, plain, size);
        transform(subject, level, out + out_at, out + out_at, count);
        CHECK(memcmp(out, expected, sizeof out) == 0);
        free(in);
    }
}

static const struct nettle_cipher *find_in_nettle(const struct subject *subject)
{
    const char *file = subject->primitive->file; /* aes_bitsliced is nettle's aes */
    char name[32];
    snprintf(name, sizeof name, "%.*s%zu", (int)strcspn(file, "_"), file,
             8 * subject->variant->key_size);
    for (const struct nettle_cipher *const *cipher = nettle_get_ciphers(); *cipher; cipher++)
        if (strcmp((*cipher)->name, name) == 0)
            return *cipher;
    return NULL;
}

static unsigned checked_against_nettle;

static void check_against_nettle(const struct subject *first, enum gc_simd level)
{
    const struct nettle_cipher *peer = find_in_nettle(first);
    if (!peer)
        return;

    struct subject subject = *first;
    void *context = malloc(peer->context_size);
    CHECK(context);
    for (int keys = 0; keys < 16; keys++, set_random_key(&subject)) {
        uint8_t in[16 * MOST_BLOCKS], ours[sizeof in], theirs[sizeof in];
        check_fill(in, sizeof in, &seed);
        (subject.inverse ? peer->set_decrypt_key : peer->set_encrypt_key)(context, subject.key);
        (subject.inverse ? peer->decrypt : peer->encrypt)(context, sizeof in, theirs, in);
        transform(&subject, level, ours, in, sizeof in / peer->block_size);
        CHECK(memcmp(ours, theirs, sizeof in) == 0);
    }
    free(context);
    checked_against_nettle++;
}

static void check_level(enum gc_simd level)
{
    if (level > gc_simd_best())
        SKIP("this CPU lacks the instructions");
    for_each_subject(check_every_count, level);

    checked_against_nettle = 0;
    for_each_subject(check_against_nettle, level);
    CHECK(checked_against_nettle >= 4 * 3 * 2); /* AES, Camellia, Serpent and Twofish */
}

static void scalar_is_right(void)
{
    check_level(GC_SIMD_SCALAR);
}

static void portable_is_right(void)
{
    check_level(GC_SIMD_PORTABLE);
}

static void avx2_is_right(void)
{
    check_level(GC_SIMD_AVX2);
}

static void vaes_is_right(void)
{
    check_level(GC_SIMD_VAES);
}

static void avx512_is_right(void)
{
    check_level(GC_SIMD_AVX512);
}

int main(void)
{
    RUN(scalar_is_right);
    RUN(portable_is_right);
    RUN(avx2_is_right);
    RUN(vaes_is_right);
    RUN(avx512_is_right);
    return check_end();
}
