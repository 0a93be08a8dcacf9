/* libgpucrypt on CUDA device memory, beside a program that has a CUDA runtime of its own. */
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/support/library.h"

#define CUDA(call) CHECK((call) == cudaSuccess)

enum { SIZE = (9 << 20) + 1003, MARGIN = 256, POISON = 0xa5, THREADS = 4 };

static const struct cipher aes_ctr = {"aes-256-ctr", 32, 16, 16, 0},
                           aes_cbc = {"aes-128-cbc", 16, 16, 16, 0};

static gpucrypt_engine *engine;
static int device_count;
static cudaStream_t stream;
static uint8_t input[SIZE], wanted[SIZE], result[SIZE + 2 * MARGIN];
static uint8_t *device_input, *device_result; /* the first holds `input` throughout */

static void transform_on_host(gpucrypt_key *key, const struct cipher *cipher)
{
    SUCCEEDS(gpucrypt_transform(key, wanted, input, fitted(cipher, SIZE), 0, NULL));
}

static gpucrypt_key *new_counter_key(void)
{
    gpucrypt_key *key = new_key(engine, &aes_ctr, GPUCRYPT_ENCRYPT);
    transform_on_host(key, &aes_ctr);
    return key;
}

static void fetch(const uint8_t *from, size_t size, cudaStream_t on)
{
    CUDA(cudaMemcpyAsync(result, from, size, cudaMemcpyDeviceToHost, on));
    CUDA(cudaStreamSynchronize(on));
}

static void expect(gpucrypt_key *key, const struct cipher *cipher, size_t at, size_t size,
                   bool in_place, cudaStream_t on)
{
    uint8_t *out = device_result + MARGIN;
    const uint8_t *previous = at > 0 ? input + at - cipher->block_size : NULL;

    size = fitted(cipher, size);
    CONTEXT("%s, %zu bytes at %zu, in place %d", cipher->name, size, at, in_place);
    CUDA(cudaMemsetAsync(device_result, POISON, size + 2 * MARGIN, on));
    if (in_place)
        CUDA(cudaMemcpyAsync(out, device_input + at, size, cudaMemcpyDeviceToDevice, on));
    SUCCEEDS(gpucrypt_transform_cuda(key, out, in_place ? out : device_input + at, size, at,
                                     previous, on));
    fetch(device_result, size + 2 * MARGIN, on);
    CHECK(memcmp(result + MARGIN, wanted + at, size) == 0);
    for (size_t i = 0; i < MARGIN; i++)
        CHECK(result[i] == POISON && result[MARGIN + size + i] == POISON);
}

static void every_kernel_matches_the_host(void)
{
    const struct cipher ciphers[] = {
        aes_ctr,
        {"aes-128-ecb", 16, 0, 16, 0},
        {"aes-192-ecb", 24, 0, 16, GPUCRYPT_DECRYPT},
        {"aes-128-cbc", 16, 16, 16, GPUCRYPT_DECRYPT},
        {"aes-128-cfb", 16, 16, 16, GPUCRYPT_DECRYPT},
        {"aes-128-ctr", 16, 16, 16, GPUCRYPT_BITSLICED},
        {"camellia-256-ctr", 32, 16, 16, 0},
        {"serpent-128-ecb", 16, 0, 16, 0},
        {"twofish-256-ctr", 32, 16, 16, 0},
        {"des-ede3-cfb", 24, 8, 8, GPUCRYPT_DECRYPT},
        {"chacha20", 32, 16, 64, 0},
    };
    for (const struct cipher *cipher = ciphers; cipher < ciphers + GC_COUNT(ciphers); cipher++) {
        gpucrypt_key *key = new_key(engine, cipher, 0);
        transform_on_host(key, cipher);
        for (int in_place = 0; in_place <= !feeds_back(cipher); in_place++) {
            for (size_t size = 0; size <= 2 * cipher->block_size + 1; size++) {
                expect(key, cipher, 0, size, in_place, stream);
                expect(key, cipher, 192, size, in_place, stream);
            }
            expect(key, cipher, 0, SIZE, in_place, stream);
            expect(key, cipher, 4160, SIZE - 4160, in_place, stream);
        }
        gpucrypt_key_destroy(key);
    }
}

static void the_default_streams_serve(void)
{
    gpucrypt_key *key = new_counter_key();
    expect(key, &aes_ctr, 0, SIZE, true, NULL);
    expect(key, &aes_ctr, 0, SIZE, true, cudaStreamPerThread);
    gpucrypt_key_destroy(key);
}

/* Holds a stream up until it is opened, or its time runs out. */
struct gate {
    int milliseconds;
    atomic_bool open, passed;
};

static void CUDART_CB wait_at(void *context)
{
    struct gate *gate = context;
    for (int i = 0; i < gate->milliseconds && !gate->open; i++)
        usleep(1000);
    gate->passed = true;
}

/* Queues the gate, a copy of the input, and that copy's encryption in place. */
static gpucrypt_key *queue_behind(struct gate *gate)
{
    gpucrypt_key *key = new_counter_key();
    expect(key, &aes_ctr, 0, SIZE, true, stream); /* the first call may block */
    CUDA(cudaMemsetAsync(device_result, 0, SIZE, stream));
    CUDA(cudaLaunchHostFunc(stream, wait_at, gate));
    CUDA(cudaMemcpyAsync(device_result, device_input, SIZE, cudaMemcpyDeviceToDevice, stream));
    SUCCEEDS(gpucrypt_transform_cuda(key, device_result, device_result, SIZE, 0, NULL, stream));
    return key;
}

static void a_call_takes_its_turn_and_does_not_wait(void)
{
    struct gate gate = {.milliseconds = 10000};
    gpucrypt_key *key = queue_behind(&gate);

    CHECK(!gate.passed);
    gate.open = true;
    fetch(device_result, SIZE, stream);
    CHECK(memcmp(result, wanted, SIZE) == 0);
    gpucrypt_key_destroy(key);
}

static void a_key_outlives_its_queued_work(void)
{
    struct gate gate = {.milliseconds = 500};
    gpucrypt_key *key = queue_behind(&gate);
    cudaStream_t other;

    /* The latest work is not the last to end, and its stream is gone. */
    CUDA(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    uint8_t *spare = device_result + gc_round_up(SIZE, 16);
    SUCCEEDS(gpucrypt_transform_cuda(key, spare, spare, 16, 0, NULL, other));
    CUDA(cudaStreamDestroy(other));

    gpucrypt_key_destroy(key);
    CHECK(gate.passed);
    fetch(device_result, SIZE, stream);
    CHECK(memcmp(result, wanted, SIZE) == 0);
}

static gpucrypt_key *shared_key;

/* This thread has made no CUDA call, so it has no context. */
static void *do_share(void *start)
{
    size_t at = (size_t)((uint8_t *)start - device_result);
    size_t size = gc_min(gc_round_up(SIZE / THREADS + 1, 16), SIZE - at);
    SUCCEEDS(gpucrypt_transform_cuda(shared_key, start, device_input + at, size, at, NULL, stream));
    return NULL;
}

static void new_threads_share_a_key(void)
{
    pthread_t threads[THREADS];

    shared_key = new_counter_key();
    CUDA(cudaMemsetAsync(device_result, 0, SIZE, stream));
    for (size_t i = 0; i < THREADS; i++) {
        uint8_t *start = device_result + i * gc_round_up(SIZE / THREADS + 1, 16);
        CHECK(pthread_create(&threads[i], NULL, do_share, start) == 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    fetch(device_result, SIZE, stream);
    CHECK(memcmp(result, wanted, SIZE) == 0);
    gpucrypt_key_destroy(shared_key);
}

static void bad_calls_are_refused(void)
{
    gpucrypt_key *key = new_counter_key();
    uint8_t *in = device_input, *out = device_result;
    void *foreign[2] = {aligned_alloc(16, 16)};

    CUDA(cudaMallocHost(&foreign[1], 16));
    for (size_t i = 0; i < GC_COUNT(foreign); i++) {
        CONTEXT("foreign memory %zu", i);
        REFUSED(gpucrypt_transform_cuda(key, out, foreign[i], 16, 0, NULL, NULL), ARGUMENT,
                "input");
        REFUSED(gpucrypt_transform_cuda(key, foreign[i], in, 16, 0, NULL, NULL), ARGUMENT,
                "output");
    }
    free(foreign[0]);
    CUDA(cudaFreeHost(foreign[1]));

    REFUSED(gpucrypt_transform_cuda(key, out, out, 1024 * GC_GIB, 0, NULL, NULL), ARGUMENT,
            "input");
    REFUSED(gpucrypt_transform_cuda(key, out + 8, in, 16, 0, NULL, NULL), ARGUMENT, "aligned");
    REFUSED(gpucrypt_transform_cuda(key, out, in, 16, 8, NULL, NULL), ARGUMENT, "multiple of 16");
    expect(key, &aes_ctr, 0, SIZE, false, stream);
    gpucrypt_key_destroy(key);

    key = new_key(engine, &aes_cbc, GPUCRYPT_DECRYPT);
    REFUSED(gpucrypt_transform_cuda(key, out, out, 16, 0, NULL, NULL), ARGUMENT, "in place");
    gpucrypt_key_destroy(key);
    key = new_key(engine, &aes_cbc, GPUCRYPT_ENCRYPT);
    REFUSED(gpucrypt_transform_cuda(key, out, in, 16, 0, NULL, NULL), UNSUPPORTED, "on the CPU");
    gpucrypt_key_destroy(key);
}

static void a_capture_is_refused_unharmed(void)
{
    gpucrypt_key *key = new_counter_key();
    cudaGraph_t graph;

    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    REFUSED(gpucrypt_transform_cuda(key, device_result, device_input, 16, 0, NULL, stream),
            UNSUPPORTED, "capturing");
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphDestroy(graph));
    gpucrypt_key_destroy(key);
}

/* A whole life of an engine and a key: allocating, pinning, loading, waiting and freeing. */
static void *use_the_library(void *other_stream)
{
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    gpucrypt_engine *gpu;

    SUCCEEDS(gpucrypt_engine_open(&gpu, "cuda", 0, 2));
    gpucrypt_key *key = new_key(gpu, &aes_ctr, GPUCRYPT_ENCRYPT);
    transform_on_host(key, &aes_ctr);
    SUCCEEDS(
        gpucrypt_transform_cuda(key, device_result, device_input, SIZE, 0, NULL, other_stream));
    gpucrypt_key_destroy(key);
    gpucrypt_engine_close(gpu);

    CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
    CHECK(mode == cudaStreamCaptureModeGlobal);
    return NULL;
}

static void a_capture_in_another_thread_survives(void)
{
    cudaStream_t other;
    cudaGraph_t graph;
    pthread_t thread;

    CUDA(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    CUDA(cudaMemsetAsync(device_result, 0, SIZE, other));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CUDA(cudaMemsetAsync(device_result, 0, 16, stream));
    CHECK(pthread_create(&thread, NULL, use_the_library, other) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphDestroy(graph));

    fetch(device_result, SIZE, other);
    CHECK(memcmp(result, wanted, SIZE) == 0);
    CUDA(cudaStreamDestroy(other));
}

/* A pool that is full makes cudaMallocAsync() fail, as it does on a device that has none. */
static void a_partial_block_needs_no_memory_pool(void)
{
#if CUDART_VERSION >= 12020
    struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                          .location = {.type = cudaMemLocationTypeDevice},
                                          .maxSize = 32 * GC_MIB};
    gpucrypt_key *key = new_counter_key();
    cudaMemPool_t usual, full;
    void *filler[64], *spare;
    size_t count = 0;

    if (cudaDeviceGetMemPool(&usual, 0) != cudaSuccess) {
        expect(key, &aes_ctr, 0, SIZE, true, stream);
        gpucrypt_key_destroy(key);
        return;
    }
    CUDA(cudaMemPoolCreate(&full, &properties));
    CUDA(cudaDeviceSetMemPool(0, full));
    while (count < GC_COUNT(filler) &&
           cudaMallocAsync(&filler[count], 2 * GC_MIB, stream) == cudaSuccess)
        count++;
    CHECK(cudaMallocAsync(&spare, 128, stream) == cudaErrorMemoryAllocation);

    expect(key, &aes_ctr, 0, SIZE, true, stream);
    gpucrypt_key_destroy(key);
    while (count > 0)
        CUDA(cudaFreeAsync(filler[--count], stream));
    CUDA(cudaDeviceSetMemPool(0, usual));
    CUDA(cudaMemPoolDestroy(full));
#else
    SKIP("this CUDA cannot limit a memory pool");
#endif
}

static void the_current_device_is_kept(void)
{
    gpucrypt_engine *first;
    int current;

    if (device_count < 2)
        SKIP("there is only one CUDA device");
    CUDA(cudaSetDevice(1));
    SUCCEEDS(gpucrypt_engine_open(&first, "cuda", 0, 1));
    gpucrypt_key *key = new_key(first, &aes_ctr, GPUCRYPT_ENCRYPT);
    transform_on_host(key, &aes_ctr);
    SUCCEEDS(gpucrypt_transform_cuda(key, device_result, device_input, SIZE, 0, NULL, stream));
    gpucrypt_key_destroy(key);
    gpucrypt_engine_close(first);
    CUDA(cudaGetDevice(&current));
    CHECK(current == 1);

    CUDA(cudaSetDevice(0));
    fetch(device_result, SIZE, stream);
    CHECK(memcmp(result, wanted, SIZE) == 0);
}

static void closing_leaves_the_device_as_it_was(void)
{
    unsigned flags;

    gpucrypt_engine_close(engine);
    CUDA(cudaGetDeviceFlags(&flags));
    CHECK((flags & cudaDeviceScheduleMask) == cudaDeviceScheduleYield);
    fetch(device_input, SIZE, stream);
    CHECK(memcmp(result, input, SIZE) == 0);
}

static void device_memory(void)
{
    SKIP("there is no CUDA device");
}

int main(void)
{
    if (cudaGetDeviceCount(&device_count) != cudaSuccess || device_count == 0) {
        RUN(device_memory);
        return check_end();
    }
    check_fill(input, SIZE, &(uint64_t){1});
    CUDA(cudaSetDeviceFlags(cudaDeviceScheduleYield));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaMalloc((void **)&device_input, sizeof input));
    CUDA(cudaMalloc((void **)&device_result, sizeof result));
    CUDA(cudaMemcpy(device_input, input, SIZE, cudaMemcpyHostToDevice));
    CUDA(cudaDeviceSynchronize());
    SUCCEEDS(gpucrypt_engine_open(&engine, "cpu", 0, 0));

    RUN(every_kernel_matches_the_host);
    RUN(the_default_streams_serve);
    RUN(a_call_takes_its_turn_and_does_not_wait);
    RUN(a_key_outlives_its_queued_work);
    RUN(new_threads_share_a_key);
    RUN(bad_calls_are_refused);
    RUN(a_capture_is_refused_unharmed);
    RUN(a_capture_in_another_thread_survives);
    RUN(a_partial_block_needs_no_memory_pool);
    RUN(the_current_device_is_kept);
    RUN(closing_leaves_the_device_as_it_was);
    return check_end();
}
