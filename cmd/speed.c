/* `gpucrypt speed`: rates with no file in the way. Each output is checked against the CPU's. */
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "cmd/run/flags.h"
#include "cmd/ui/message.h"
#include "kernels/base/clock.h"
#include "kernels/base/numbers.h"
#include "kernels/engine/engine.h"
#include "kernels/job/sample.h"
#include "kernels/operations/table.h"

enum { ROUNDS = 5, CHECKED_ITEMS = 128 };

struct settings {
    struct gc_engine_options engine;
    struct gc_number size;
    bool decrypt, bitsliced;
};

static const struct gc_option flags[] = {
    {"d", NULL, "Measure decryption", GC_FLAG(struct settings, decrypt)},
    {"bitsliced", NULL, "Measure AES without tables", GC_FLAG(struct settings, bitsliced)},
    {"size", "SIZE", "Bytes in each run of a cipher (default: 1G on a GPU, else 16M)",
     GC_SIZE(struct settings, size, 128 * GC_KIB, 16 * GC_GIB)},
    {0},
};

static const struct gc_option_group groups[] = {
    {"Work", flags, 0},
    {"Speed", gc_engine_flags, offsetof(struct settings, engine)},
    {0},
};

static const char *usual_ciphers[] = {
    "aes-128-ecb",     "aes-256-ecb",     "aes-128-ctr",  "aes-256-gcm", "camellia-128-ecb",
    "serpent-128-ecb", "twofish-128-ecb", "des-ede3-ecb", "chacha20",
};

struct bench {
    const struct settings *settings;
    struct gc_engine *engine, *cpu;
    bool on_gpu;
    size_t size, room;
    uint8_t *plain, *encrypted, *pageable, *pinned_in, *pinned_out;
    const uint8_t *wanted;
};

static gc_status find_cipher(const struct gc_cipher **cipher, const char *name, bool bitsliced)
{
    const struct gc_aead *aead = gc_aead_named(name);
    gc_status status = aead ? gc_cipher_of_aead(cipher, aead) : gc_cipher_find(cipher, name);
    if (status == GC_ERR_ARGUMENT)
        return gc_fail(status,
                       "unknown cipher %s; `gpucrypt enc -list` names them, and `gpucrypt speed` "
                       "alone shows the operations",
                       name);
    if (status == GC_OK && (*cipher)->mode == GC_MODE_WRAP)
        return gc_fail(GC_ERR_UNSUPPORTED, "%s is for keys, not for bulk data", name);
    return status == GC_OK && bitsliced ? gc_cipher_bitsliced(cipher) : status;
}

/* A new key each time, since a chained one keeps state. */
static gc_status run_once(struct gc_engine *engine, const struct gc_cipher *cipher,
                          enum gc_direction direction, struct gc_job *job, bool resident,
                          double *seconds)
{
    static const uint8_t secret[GC_MAX_KEY_SIZE] = "Speed does not depend on which key this is.";
    gc_status status = gc_key_create(&job->key, cipher, direction, secret, secret);
    if (status != GC_OK)
        return status;

    double start = gc_now();
    status =
        resident ? gc_engine_time_resident(engine, job, seconds) : gc_engine_spread(engine, job);
    if (!resident)
        *seconds = gc_now() - start;
    gc_key_destroy(job->key);
    return status;
}

static gc_status print_rate(const struct bench *bench, const struct gc_cipher *cipher,
                            struct gc_job job, bool resident)
{
    enum gc_direction direction = bench->settings->decrypt ? GC_DECRYPT : GC_ENCRYPT;
    double times[ROUNDS];
    int rounds = resident ? 1 : ROUNDS; /* a resident time is a median already */
    gc_status status = GC_OK;

    memset(job.out, 0, bench->room);
    for (int i = 0; status == GC_OK && i < rounds; i++)
        status = run_once(bench->engine, cipher, direction, &job, resident, &times[i]);
    if (status != GC_OK)
        return status;
    if (job.out_size < bench->size || memcmp(job.out, bench->wanted, job.out_size) != 0)
        return gc_fail(GC_ERR_DEVICE, "%s gave a wrong result", cipher->name);
    printf(" %9.2f", (double)bench->size / gc_median(times, rounds) / 1e9);
    return GC_OK;
}

static gc_status print_row(struct bench *bench, const char *name)
{
    const struct gc_backend *backend = gc_engine_device(bench->engine)->backend;
    bool decrypt = bench->settings->decrypt;
    const struct gc_cipher *cipher;
    double unused;

    gc_status status = find_cipher(&cipher, name, bench->settings->bitsliced);
    if (status == GC_OK)
        status = gc_engine_admit(bench->engine, cipher, decrypt ? GC_DECRYPT : GC_ENCRYPT);
    struct gc_job job = {
        .last = true, .in = bench->plain, .in_size = bench->size, .out = bench->encrypted};
    if (status == GC_OK)
        status = run_once(bench->cpu, cipher, GC_ENCRYPT, &job, false, &unused);
    if (status != GC_OK)
        return status;

    bench->wanted = decrypt ? bench->plain : bench->encrypted;
    job.in = decrypt ? bench->encrypted : bench->plain;
    job.in_size = decrypt ? job.out_size : bench->size;
    job.out = bench->pageable;
    struct gc_job pinned = job;
    pinned.in = memcpy(bench->pinned_in, job.in, job.in_size);
    pinned.out = bench->pinned_out;

    printf("%-18s %-8s", name, backend->name);
    if (backend->time_resident)
        status = print_rate(bench, cipher, pinned, true);
    else
        printf(" %9s", "-");
    if (status == GC_OK)
        status = print_rate(bench, cipher, pinned, false);
    if (status == GC_OK)
        status = print_rate(bench, cipher, job, false);
    printf("\n");
    return status == GC_OK ? gc_flush_stdout() : status;
}

static gc_status allocate_texts(struct bench *bench)
{
    const struct gc_pinner *pinner = gc_engine_device(bench->engine)->pinner;
    uint8_t **buffers[] = {&bench->plain, &bench->encrypted, &bench->pageable, &bench->pinned_in,
                           &bench->pinned_out};

    bench->room = gc_aead_payload_size(&gc_aead_gcm_256, bench->size); /* it has the most tags */
    for (size_t i = 0; i < GC_COUNT(buffers); i++)
        if (!(*buffers[i] = gc_pinned_alloc(i < 3 ? NULL : pinner, bench->room)))
            return gc_fail_memory();
    uint64_t noise = 1; /* zeros could run faster than real data */
    for (size_t at = 0; at < bench->size; at += sizeof noise) {
        noise = noise * 6364136223846793005u + 1442695040888963407u;
        memcpy(bench->plain + at, &(uint64_t){noise ^ noise >> 32}, sizeof noise);
    }
    return GC_OK;
}

static void free_texts(struct bench *bench)
{
    gc_pinned_free(bench->plain);
    gc_pinned_free(bench->encrypted);
    gc_pinned_free(bench->pageable);
    gc_pinned_free(bench->pinned_in);
    gc_pinned_free(bench->pinned_out);
}

/* Operations of a batch */

/* How many items like the sample's all the cores do in a moment, in whole bundles for each. */
static size_t items_for_cpu(const struct bench *bench, const struct gc_batch *batch)
{
    const struct gc_operation *operation = batch->operation;
    size_t each = (size_t)(0.03 / operation->cost(batch, 0)) + 1;

    each = gc_round_up(each, gc_max(operation->bundle, 1));
    return gc_min(each * gc_workers_count(gc_engine_workers(bench->engine)),
                  operation->speed_items);
}

static gc_status print_batch_rate(const struct bench *bench, const struct gc_sample *sample,
                                  bool resident, double unit)
{
    const struct gc_batch *batch = &sample->batch;
    double times[ROUNDS];
    int rounds = resident ? 1 : bench->on_gpu ? 3 : ROUNDS;
    gc_status status = GC_OK;

    for (int c = 0; c < GC_MAX_COLUMNS; c++)
        for (size_t i = 0; batch->operation->columns[c].output && i < batch->count; i++)
            memset(gc_batch_bytes(batch, c, i).data, 0, gc_batch_bytes(batch, c, i).size);
    for (int i = 0; status == GC_OK && i < rounds; i++) {
        double start = gc_now();
        status = resident ? gc_engine_time_batch(bench->engine, batch, &times[i])
                          : gc_engine_run_batch(bench->engine, batch);
        if (!resident)
            times[i] = gc_now() - start;
    }
    if (status == GC_OK) /* an odd stride meets every thread of a group */
        status = gc_sample_verify(sample, gc_engine_device(bench->engine),
                                  gc_engine_device(bench->cpu), batch->count / CHECKED_ITEMS | 1);
    if (status == GC_OK)
        printf(" %9.2f", sample->amount / gc_median(times, rounds) / unit);
    return status;
}

static gc_status print_operation(const struct bench *bench, const struct gc_operation *operation)
{
    const struct gc_backend *backend = gc_engine_device(bench->engine)->backend;
    bool bytes = operation->unit && strcmp(operation->unit, "B") == 0;
    double unit = bytes ? 1e9 : operation->unit ? 1e6 : 1e3;
    struct gc_sample sample;

    gc_status status = gc_sample_make(&sample, operation, 1, true);
    if (status == GC_OK) {
        size_t count = bench->on_gpu ? operation->speed_items : items_for_cpu(bench, &sample.batch);
        gc_sample_release(&sample);
        status = gc_sample_make(&sample, operation, count, true);
    }
    if (status == GC_OK)
        status = gc_engine_admit_operation(bench->engine, operation);
    if (status == GC_OK) {
        printf("%-18s %-8s", operation->name, backend->name);
        if (backend->time_slice)
            status = print_batch_rate(bench, &sample, true, unit);
        else
            printf(" %9s", "-");
        printf(" %9s", "-"); /* items are packed into pinned memory wherever they lie */
        if (status == GC_OK)
            status = print_batch_rate(bench, &sample, false, unit);
        if (!bytes)
            printf("  %s %s/s", operation->unit ? "M" : "k",
                   operation->unit ? operation->unit : "items");
        printf("\n");
    }
    gc_sample_release(&sample);
    return status == GC_OK ? gc_flush_stdout() : status;
}

/* The table */

/* With no names: the usual ciphers, and every operation unless a flag asks about ciphers. */
static gc_status print_rows(struct bench *bench, struct gc_words names)
{
    const struct settings *settings = bench->settings;
    const struct gc_device *device = gc_engine_device(bench->engine);
    bool all_operations = names.count == 0 && !settings->decrypt && !settings->bitsliced;
    gc_status status = GC_OK;

    if (names.count == 0) /* AES comes first */
        names = (struct gc_words){usual_ciphers, settings->bitsliced ? 3 : GC_COUNT(usual_ciphers)};
    printf("# %s: %s\n", device->backend->name, device->name);
    for (size_t i = 0; status == GC_OK && i < names.count; i++) {
        const struct gc_operation *operation = gc_operation_find(names.words[i]);
        if (!operation && !bench->plain)
            status = allocate_texts(bench);
        if (status == GC_OK)
            status =
                operation ? print_operation(bench, operation) : print_row(bench, names.words[i]);
    }
    free_texts(bench);
    for (size_t i = 0; status == GC_OK && all_operations && gc_operations[i]; i++)
        status = print_operation(bench, gc_operations[i]);
    return status;
}

static gc_status measure(const struct settings *settings, const struct gc_backend *backend,
                         struct gc_words names)
{
    struct gc_engine_config config = gc_engine_options_config(&settings->engine);
    struct bench bench = {.settings = settings};
    struct gc_device_count available;

    config.backend = backend->name;
    gc_status status = gc_engine_open(&bench.engine, &config);
    if (status == GC_OK)
        status = backend->count(&available);
    if (status == GC_OK)
        status = gc_engine_open(&bench.cpu, &(struct gc_engine_config){.backend = "cpu"});
    if (status == GC_OK) {
        bench.on_gpu = config.device < available.gpus;
        size_t usual = bench.on_gpu ? GC_GIB : 16 * GC_MIB;
        bench.size = gc_round_down(settings->size.given ? settings->size.value : usual, 64);
        status = print_rows(&bench, names);
    }
    gc_engine_close(bench.cpu);
    gc_engine_close(bench.engine);
    return status;
}

static gc_status run(void *context, const struct gc_arguments *arguments)
{
    const struct settings *settings = context;
    const char *only = gc_engine_options_config(&settings->engine).backend;
    bool all = settings->engine.backend == GC_CHOOSE_AUTO;
    struct gc_words names = arguments->operands;
    bool measured = false;
    gc_status status = GC_OK;

    printf("%-18s %-8s %9s %9s %9s\n", "# GB/s", "back end", "device", "pinned", "pageable");
    const struct gc_backend *backend = &gc_cpu_backend;
    for (size_t next = 0; status == GC_OK && backend; backend = gc_gpu_backends[next++]) {
        if (all || strcmp(only, backend->name) == 0)
            status = measure(settings, backend, names);
        measured |= status == GC_OK;
        if (all && (status == GC_ERR_UNAVAILABLE || (next > 0 && status == GC_ERR_UNSUPPORTED))) {
            printf("# %s\n", gc_failure());
            status = GC_OK;
        }
    }
    return status == GC_OK && !measured ? gc_fail(GC_ERR_UNAVAILABLE, "nothing could be measured")
                                        : status;
}

const struct gc_command gc_speed_command = {
    .name = "speed",
    .summary = "Measure ciphers, age and batch operations, in device memory and from the host",
    .operands = "[CIPHER|OPERATION...]",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct settings),
    .saturates_gpu = true,
    .run = run,
};
