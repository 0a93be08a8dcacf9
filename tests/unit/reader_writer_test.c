/* The reader and the writer, with plaintext in host memory and in that of each device. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "io/convert/reader.h"
#include "io/convert/writer.h"
#include "kernels/base/numbers.h"
#include "kernels/gpu/gpu.h"
#include "tests/support/check.h"
#include "tests/support/engines.h"
#include "tests/support/scratch.h"

#define CHUNK ((size_t)cipher->aead->chunking.chunk_size)
#define STORED (CHUNK + 16)

enum { MOST_SIZE = 10 << 20, MOST_PARTS = 40, UNTOUCHED = 0xa5 };

static const struct test_engine *engines;
static struct gc_engine *cpu;
static const struct gc_cipher *cipher;
static uint8_t plain[MOST_SIZE], sealed[MOST_SIZE + MOST_SIZE / 1024], fetched[MOST_SIZE];
static uint64_t seed = 17;

/* A format with a fixed key, so that a file can be compared with libcrypto's bytes. */
static const uint8_t secret[32] = "The same key for every file here", header[] = {1, 2, 3};

static gc_status read_header(struct gc_key **key, struct gc_header *unused, struct gc_source **top,
                             const void *params)
{
    (void)unused, (void)params;
    CHECK_OK(gc_source_read(*top, fetched, sizeof header, &(size_t){0}));
    return gc_key_create(key, cipher, GC_DECRYPT, secret, secret);
}

static gc_status write_header(struct gc_key **key, struct gc_header *made, const void *params)
{
    (void)params;
    CHECK((made->bytes = malloc(made->size = sizeof header)) != NULL);
    memcpy(made->bytes, header, sizeof header);
    return gc_key_create(key, cipher, GC_ENCRYPT, secret, secret);
}

static const struct gc_format format = {.read_header = read_header, .write_header = write_header};

/* Fills `sealed` with the file for the first `size` bytes of `plain`, and returns its size. */
static size_t seal_in_one_job(size_t size)
{
    struct gc_job job = {
        .last = true, .in = plain, .in_size = size, .out = mempcpy(sealed, header, sizeof header)};

    CHECK_OK(gc_key_create(&job.key, cipher, GC_ENCRYPT, secret, secret));
    CHECK_OK(gc_engine_run(cpu, &job));
    gc_key_destroy(job.key);
    return sizeof header + job.out_size;
}

static struct gc_device *device_of(const struct test_engine *each)
{
    return each->gpu ? gc_engine_device(each->engine) : NULL;
}

static void transfer(struct gc_gpu *gpu, void *memory, void *host, size_t size, bool upload)
{
    void *queue;

    CHECK_OK(gpu->driver->open_queue(gpu, &queue));
    CHECK_OK(upload ? gpu->driver->upload(gpu, queue, memory, 0, host, size)
                    : gpu->driver->download(gpu, queue, host, memory, 0, size));
    CHECK_OK(gpu->driver->wait(gpu, queue));
    gpu->driver->close_queue(gpu, queue);
}

/* A copy of some bytes and one more, which must stay as it is. */
static void *make_memory(struct gc_device *device, uint8_t *bytes, size_t size)
{
    struct gc_gpu *gpu = (struct gc_gpu *)device;
    void *memory;

    if (!device) {
        CHECK((memory = malloc(size + 1)) != NULL);
        return memcpy(memory, bytes, size + 1);
    }
    CHECK_OK(gpu->driver->allocate(gpu, &memory, size + 1));
    transfer(gpu, memory, bytes, size + 1, true);
    return memory;
}

static void fetch_and_free(struct gc_device *device, void *memory, size_t size)
{
    struct gc_gpu *gpu = (struct gc_gpu *)device;

    if (device) {
        transfer(gpu, memory, fetched, size + 1, false);
        gpu->driver->release(gpu, memory);
    } else {
        memcpy(fetched, memory, size + 1);
        free(memory);
    }
}

/* Sizes of every magnitude, many of them at the edge of a chunk. */
static size_t random_size(size_t most)
{
    uint64_t size = check_random(&seed) % (2u << check_random(&seed) % 22);

    if (check_random(&seed) % 3 == 0)
        size = gc_round_up(size, CHUNK) + check_random(&seed) % 3 - (size > 0);
    return gc_min(size, most);
}

static void write_spans(struct gc_writer *writer, struct gc_device *device, const size_t *sizes,
                        size_t count)
{
    gpucrypt_span spans[MOST_PARTS];

    for (size_t i = 0, at = writer->size; i < count; at += sizes[i++])
        spans[i] = (gpucrypt_span){make_memory(device, plain + at, sizes[i]), sizes[i]};
    CHECK_OK(gc_writer_write(writer, spans, count, device));
    for (size_t i = 0; i < count; i++)
        fetch_and_free(device, (void *)spans[i].memory, 0);
}

static struct gc_output output;
static struct gc_input input;

static void begin_file(struct gc_writer *writer)
{
    *writer = (struct gc_writer){0};
    CHECK_OK(gc_output_open(&output, "file", &(struct gc_output_options){.sync = GC_SYNC_NEVER}));
    CHECK_OK(gc_writer_open(writer, cpu, &output, &format, NULL));
}

static void end_file(struct gc_writer *writer)
{
    CHECK_OK(gc_writer_finish(writer));
    CHECK_OK(gc_output_commit(&output));
    gc_writer_close(writer);
    gc_output_release(&output);
    CHECK(scratch_holds("file", sealed, seal_in_one_job(writer->size)));
}

static void any_mix_of_spans_gives_the_same_file(void)
{
    for (const struct test_engine *each = engines; each->engine; each++) {
        for (int trial = 0; trial < (getenv("FULL") ? 20 : 7); trial++) {
            struct gc_writer writer;
            size_t left = MOST_SIZE / 2, sizes[4];

            CONTEXT("%s, trial %d", each->name, trial);
            begin_file(&writer);
            for (int call = 0; call < trial % 7; call++) {
                size_t count = check_random(&seed) % (GC_COUNT(sizes) + 1);
                for (size_t i = 0; i < count; i++)
                    left -= sizes[i] = random_size(left);
                write_spans(&writer, check_random(&seed) % 3 ? device_of(each) : NULL, sizes,
                            count);
            }
            end_file(&writer);
        }
    }
}

static void a_write_long_enough_to_be_mapped_gives_the_same_file(void)
{
    for (const struct test_engine *each = engines; each->engine; each++) {
        struct gc_writer writer;

        CONTEXT("%s", each->name);
        begin_file(&writer);
        write_spans(&writer, NULL, (size_t[]){1001}, 1);
        write_spans(&writer, device_of(each), (size_t[]){5 << 20, 3, (4 << 20) + 77}, 3);
        write_spans(&writer, NULL, (size_t[]){3 * CHUNK}, 1);
        end_file(&writer);
    }
}

static gc_status open_file(struct gc_reader *reader, size_t file_size)
{
    scratch_write("file", sealed, file_size);
    *reader = (struct gc_reader){0};
    gc_input_close(&input);
    CHECK_OK(gc_input_open(&input, "file"));
    return gc_reader_open(reader, cpu, &input, &format, NULL);
}

/* Whatever the result, checks that each byte is the plaintext, or else zero or untouched. */
static gc_status read_ranges(const struct gc_reader *reader, struct gc_device *device,
                             gpucrypt_range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ranges[i].memory =
            make_memory(device, memset(fetched, UNTOUCHED, ranges[i].size + 1), ranges[i].size);
    gc_status status = gc_reader_read(reader, ranges, count, device);

    for (size_t i = 0; i < count; i++) {
        const uint8_t *wanted = plain + ranges[i].offset;
        fetch_and_free(device, ranges[i].memory, ranges[i].size);
        CHECK(fetched[ranges[i].size] == UNTOUCHED);
        CHECK(status != GC_OK || memcmp(fetched, wanted, ranges[i].size) == 0);
        for (size_t at = 0; status != GC_OK && at < ranges[i].size; at++)
            CHECK(fetched[at] == wanted[at] || fetched[at] == 0 || fetched[at] == UNTOUCHED);
    }
    return status;
}

static void ranges_in_any_order_give_their_bytes(void)
{
    const size_t sizes[] = {0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 32 * CHUNK, 5000001};
    const size_t sampled_count = 13; /* of 0, 1, 4, 13 and 40, for large files on a slow engine */
    gpucrypt_range ranges[MOST_PARTS];
    struct gc_reader reader;

    for (size_t s = 0; s < GC_COUNT(sizes); s++) {
        CHECK_OK(open_file(&reader, seal_in_one_job(sizes[s])));
        CHECK(reader.size == sizes[s]);
        for (const struct test_engine *each = engines; each->engine; each++) {
            CONTEXT("%s, %zu bytes", each->name, sizes[s]);
            CHECK_OK(read_ranges(&reader, device_of(each), &(gpucrypt_range){.size = sizes[s]}, 1));
            for (size_t count = 0; count <= MOST_PARTS; count = 3 * count + 1) {
                if (each->slow && sizes[s] > 2 * CHUNK && count != sampled_count)
                    continue;
                for (size_t i = 0; i < count; i++) {
                    ranges[i].offset = check_random(&seed) % (sizes[s] + 1);
                    ranges[i].size = random_size(sizes[s] - ranges[i].offset);
                }
                CHECK_OK(read_ranges(&reader, device_of(each), ranges, count));
            }
        }
        gc_reader_close(&reader);
    }
}

static void a_forged_chunk_fails_its_own_ranges_alone_and_leaves_no_plaintext(void)
{
    const size_t size = 70 * CHUNK + 5, file_size = seal_in_one_job(size);
    struct gc_reader reader;

    sealed[sizeof header + 40 * STORED + 9] ^= 0x11;
    CHECK_OK(open_file(&reader, file_size));
    memset(plain + 40 * CHUNK, 0, CHUNK); /* so that read_ranges() accepts nothing from it */
    for (const struct test_engine *each = engines; each->engine; each++) {
        gpucrypt_range around[] = {{41 * CHUNK, 29 * CHUNK + 5, NULL}, {1, 40 * CHUNK - 1, NULL}};

        CONTEXT("%s", each->name);
        CHECK_OK(read_ranges(&reader, device_of(each), around, 2));
        CHECK(read_ranges(&reader, device_of(each), &(gpucrypt_range){.size = size}, 1) ==
              GC_ERR_AUTH);
        CHECK(strstr(gc_failure(), "file: chunk 40 "));
        CHECK(read_ranges(&reader, device_of(each), &(gpucrypt_range){41 * CHUNK - 1, 2, NULL},
                          1) == GC_ERR_AUTH);
    }
    gc_reader_close(&reader);
}

static void a_file_with_a_wrong_end_does_not_open(void)
{
    size_t file_size = seal_in_one_job(2 * CHUNK + 100);
    const size_t cuts[] = {
        0, 15, 16, STORED, 2 * STORED, 2 * STORED + 16, 2 * STORED + 115, 2 * STORED + 117};
    struct gc_reader reader;

    for (size_t i = 0; i < GC_COUNT(cuts); i++) {
        CONTEXT("%zu bytes of payload", cuts[i]);
        CHECK(open_file(&reader, sizeof header + cuts[i]) == GC_ERR_AUTH);
        gc_reader_close(&reader);
    }
    for (size_t at = file_size - 116; at < file_size; at++) {
        sealed[at] ^= 1;
        CHECK(open_file(&reader, file_size) == GC_ERR_AUTH);
        gc_reader_close(&reader);
        sealed[at] ^= 1;
    }
}

static void a_file_that_shrinks_is_an_error(void)
{
    struct gc_reader reader;

    CHECK_OK(open_file(&reader, seal_in_one_job(80 * CHUNK)));
    CHECK(truncate("file", 50 * CHUNK) == 0);
    for (const struct test_engine *each = engines; each->engine; each++) {
        CHECK(read_ranges(&reader, device_of(each), &(gpucrypt_range){.size = 80 * CHUNK}, 1) ==
              GC_ERR_SYSTEM);
        CHECK(strstr(gc_failure(), "changed size"));
    }
    gc_reader_close(&reader);
}

static void a_failed_write_does_not_leave_threads_waiting(void)
{
    for (const struct test_engine *each = engines; each->engine; each++) {
        gpucrypt_span span = {make_memory(device_of(each), plain, 7 << 20), 7 << 20};
        struct gc_writer writer;

        begin_file(&writer);
        int full = open("/dev/full", O_WRONLY | O_CLOEXEC);
        CHECK(full >= 0 && dup2(full, output.fd) >= 0 && close(full) == 0);
        CHECK(gc_writer_write(&writer, &span, 1, device_of(each)) == GC_ERR_NO_SPACE);
        gc_writer_close(&writer);
        gc_output_release(&output);
        fetch_and_free(device_of(each), (void *)span.memory, 0);
    }
}

static void test_aead(const struct gc_aead *aead)
{
    printf("# %s\n", aead->name);
    CHECK_OK(gc_cipher_of_aead(&cipher, aead));
    RUN(any_mix_of_spans_gives_the_same_file);
    RUN(a_write_long_enough_to_be_mapped_gives_the_same_file);
    RUN(ranges_in_any_order_give_their_bytes);
    RUN(a_forged_chunk_fails_its_own_ranges_alone_and_leaves_no_plaintext);
    RUN(a_file_with_a_wrong_end_does_not_open);
    RUN(a_file_that_shrinks_is_an_error);
    RUN(a_failed_write_does_not_leave_threads_waiting);
}

int main(void)
{
    scratch_enter();
    engines = engines_open(false);
    check_fill(plain, sizeof plain, &seed);
    CHECK_OK(gc_engine_open(&cpu, &(struct gc_engine_config){.backend = "cpu", .threads = 3}));
    test_aead(&gc_aead_age);
    engines_close_slow();
    test_aead(&gc_aead_gcm_256);
    gc_engine_close(cpu);
    engines_close();
    return check_end();
}
