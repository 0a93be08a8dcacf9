#include "kernels/engine/selftest.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/job/sample.h"

/* Reaches every table entry and thread of a group, and leaves the last group part full. */
enum { TEST_SIZE = 20000 };

/* An AEAD gets this many full chunks more. */
enum { FULL_CHUNKS = 2, ROOM = TEST_SIZE + (FULL_CHUNKS + 1) * GC_MAX_AEAD_CHUNK_SIZE };

struct gc_passed {
    const struct gc_cipher *cipher;
    enum gc_direction direction;
    const struct gc_operation *operation; /* in place of those two */
    struct gc_passed *next;
};

struct texts {
    uint8_t plain[ROOM], cipher[ROOM], result[ROOM];
};

/* One whole stream under a fixed key, which doubles as the IV. */
static gc_status run(struct gc_device *device, const struct gc_cipher *cipher,
                     enum gc_direction direction, struct gc_job *job)
{
    static const uint8_t secret[GC_MAX_KEY_SIZE] = "A device proves itself on this key first.";
    gc_status status = gc_key_create(&job->key, cipher, direction, secret, secret);
    if (status != GC_OK)
        return status;
    job->last = true;
    status = device->backend->run(device, job);
    gc_key_destroy(job->key);
    return status;
}

static gc_status fail_test(const struct gc_device *device, const struct gc_cipher *cipher)
{
    return gc_fail(GC_ERR_DEVICE, "%s failed its self-test for %s", device->name, cipher->name);
}

/* Repeats a job that has just opened, with one bit of its second chunk changed. */
static gc_status try_forgery(struct texts *texts, struct gc_device *device,
                             const struct gc_cipher *cipher, struct gc_job job)
{
    texts->cipher[gc_aead_stored_chunk_size(cipher->aead)] ^= 1;
    gc_status status = run(device, cipher, GC_DECRYPT, &job);
    if (status != GC_OK && status != GC_ERR_AUTH)
        return status;
    bool caught = status == GC_ERR_AUTH && job.out_size == cipher->aead->chunking.chunk_size;
    return caught ? GC_OK : fail_test(device, cipher);
}

static gc_status compare(struct texts *texts, struct gc_device *device, struct gc_device *cpu,
                         const struct gc_cipher *cipher, enum gc_direction direction)
{
    size_t size = TEST_SIZE + (cipher->aead ? FULL_CHUNKS * cipher->aead->chunking.chunk_size : 0);
    for (size_t i = 0; i < size; i++)
        texts->plain[i] = (uint8_t)((i * i >> 5) + (i >> 14));
    struct gc_job known = {.in = texts->plain, .in_size = size, .out = texts->cipher};
    gc_status status = run(cpu, cipher, GC_ENCRYPT, &known);
    if (status != GC_OK)
        return status;

    bool encrypt = direction == GC_ENCRYPT;
    struct gc_job test = {.in = encrypt ? texts->plain : texts->cipher,
                          .in_size = encrypt ? size : known.out_size,
                          .out = texts->result};
    status = run(device, cipher, direction, &test);
    if (status != GC_OK && status != GC_ERR_AUTH)
        return status;
    if (status != GC_OK || test.out_size != (encrypt ? known.out_size : size) ||
        memcmp(texts->result, encrypt ? texts->cipher : texts->plain, test.out_size) != 0)
        return fail_test(device, cipher);
    return cipher->aead && !encrypt ? try_forgery(texts, device, cipher, test) : GC_OK;
}

static gc_status test_cipher(struct gc_device *device, struct gc_device *cpu,
                             const struct gc_cipher *cipher, enum gc_direction direction)
{
    struct texts *texts = calloc(1, sizeof *texts);
    gc_status status = texts ? compare(texts, device, cpu, cipher, direction) : gc_fail_memory();
    free(texts);
    return status;
}

static gc_status test_operation(struct gc_device *device, struct gc_device *cpu,
                                const struct gc_operation *operation)
{
    struct gc_sample sample;

    gc_status status = gc_sample_make(&sample, operation, operation->test_items, false);
    if (status == GC_OK)
        status = device->backend->run_slice(
            device, &(struct gc_slice){&sample.batch, .count = sample.batch.count});
    if (status == GC_OK)
        status = gc_sample_verify(&sample, device, cpu, 1);
    gc_sample_release(&sample);
    return status;
}

static gc_status pass(struct gc_selftests *tests, struct gc_device *device, struct gc_device *cpu,
                      struct gc_passed test)
{
    for (const struct gc_passed *each = tests->passed; each; each = each->next)
        if (each->cipher == test.cipher && each->direction == test.direction &&
            each->operation == test.operation)
            return GC_OK;

    gc_status status = test.cipher ? test_cipher(device, cpu, test.cipher, test.direction)
                                   : test_operation(device, cpu, test.operation);
    if (status != GC_OK)
        return status;
    test.next = tests->passed;
    struct gc_passed *passed = malloc(sizeof *passed);
    if (!passed)
        return gc_fail_memory();
    *passed = test;
    tests->passed = passed;
    return GC_OK;
}

gc_status gc_selftest(struct gc_selftests *tests, struct gc_device *device, struct gc_device *cpu,
                      const struct gc_cipher *cipher, enum gc_direction direction)
{
    pthread_mutex_lock(&tests->lock);
    gc_status status =
        pass(tests, device, cpu, (struct gc_passed){.cipher = cipher, .direction = direction});
    pthread_mutex_unlock(&tests->lock);
    return status;
}

gc_status gc_selftest_operation(struct gc_selftests *tests, struct gc_device *device,
                                struct gc_device *cpu, const struct gc_operation *operation)
{
    pthread_mutex_lock(&tests->lock);
    gc_status status = pass(tests, device, cpu, (struct gc_passed){.operation = operation});
    pthread_mutex_unlock(&tests->lock);
    return status;
}

void gc_selftests_release(struct gc_selftests *tests)
{
    while (tests->passed) {
        struct gc_passed *passed = tests->passed;
        tests->passed = passed->next;
        free(passed);
    }
}
