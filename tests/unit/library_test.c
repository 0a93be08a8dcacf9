/* libgpucrypt on host memory, through its header alone. libcrypto is the reference. */
#include <dirent.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/library.h"

enum { SIZE = (2 << 20) + 1003, POISON = 0xa5, THREADS = 6 };

static const struct cipher aes_ctr = {"aes-256-ctr", 32, 16, 16, 0},
                           aes_ecb = {"aes-128-ecb", 16, 0, 16, 0},
                           aes_cbc = {"aes-192-cbc", 24, 16, 16, 0},
                           chacha = {"chacha20", 32, 16, 64, 0},
                           camellia_ctr = {"camellia-128-ctr", 16, 16, 16, 0},
                           camellia_cfb = {"camellia-256-cfb", 32, 16, 16, 0};

static gpucrypt_engine *engine;
static uint64_t seed = 1;
static uint8_t plain[SIZE], encrypted[SIZE], result[SIZE + 2];

static size_t encrypt_by_libcrypto(const struct cipher *cipher)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int size = (int)fitted(cipher, SIZE), written = 0;

    CHECK(EVP_EncryptInit(context, EVP_get_cipherbyname(cipher->name), test_secret, test_iv));
    CHECK(EVP_EncryptUpdate(context, encrypted, &written, plain, size) && written == size);
    EVP_CIPHER_CTX_free(context);
    return (size_t)size;
}

static void expect(gpucrypt_key *key, const struct cipher *cipher, unsigned direction, size_t at,
                   size_t size, bool in_place)
{
    const uint8_t *in = (direction == GPUCRYPT_ENCRYPT ? plain : encrypted) + at;
    const uint8_t *wanted = (direction == GPUCRYPT_ENCRYPT ? encrypted : plain) + at;
    const uint8_t *previous = at > 0 && feeds_back(cipher) ? in - cipher->block_size : NULL;
    uint8_t *out = result + 1;

    CONTEXT("%s, direction %u, %zu bytes at %zu, in place %d", cipher->name, direction, size, at,
            in_place);
    memset(result, POISON, size + 2);
    if (in_place)
        in = memcpy(out, in, size);
    SUCCEEDS(gpucrypt_transform(key, out, in, size, at, previous));
    CHECK(memcmp(out, wanted, size) == 0 && out[-1] == POISON && out[size] == POISON);
}

static void expect_in_pieces(gpucrypt_engine *on, const struct cipher *cipher, unsigned direction,
                             size_t size)
{
    size_t cut = 3 * cipher->block_size;
    for (int in_place = 0; in_place < 2; in_place++) {
        gpucrypt_key *key = new_key(on, cipher, direction);
        expect(key, cipher, direction, 0, cut, in_place);
        expect(key, cipher, direction, cut, size - cut, in_place);
        gpucrypt_key_destroy(key);
    }
}

static void every_mode_matches_libcrypto(void)
{
    const struct cipher ciphers[] = {
        aes_ctr,
        aes_ecb,
        aes_cbc,
        chacha,
        camellia_cfb,
        {"camellia-128-ofb", 16, 16, 16, 0},
        {"des-ede3-cbc", 24, 8, 8, 0},
        {"aria-128-ctr", 16, 16, 16, 0},
        {"aes-128-cfb8", 16, 16, 16, 0},
        {"aes-128-ctr", 16, 16, 16, GPUCRYPT_BITSLICED},
    };
    for (size_t i = 0; i < GC_COUNT(ciphers); i++) {
        size_t size = encrypt_by_libcrypto(&ciphers[i]);
        expect_in_pieces(engine, &ciphers[i], GPUCRYPT_ENCRYPT, size);
        expect_in_pieces(engine, &ciphers[i], GPUCRYPT_DECRYPT, size);
    }
}

static void counters_take_any_offset_and_size(void)
{
    const struct cipher ciphers[] = {aes_ctr, camellia_ctr, chacha};
    for (size_t i = 0; i < GC_COUNT(ciphers); i++) {
        gpucrypt_key *key = new_key(engine, &ciphers[i], GPUCRYPT_ENCRYPT);
        encrypt_by_libcrypto(&ciphers[i]);
        for (size_t at = 0; at <= 2 * ciphers[i].block_size; at++)
            for (size_t size = 0; size <= 2 * ciphers[i].block_size + 1; size++)
                expect(key, &ciphers[i], GPUCRYPT_ENCRYPT, at, size, check_random(&seed) % 2);
        expect(key, &ciphers[i], GPUCRYPT_ENCRYPT, 777, SIZE - 777, true);
        gpucrypt_key_destroy(key);
    }
}

static void a_chained_key_goes_in_order(void)
{
    gpucrypt_key *key = new_key(engine, &camellia_cfb, GPUCRYPT_ENCRYPT);
    encrypt_by_libcrypto(&camellia_cfb);

    REFUSED(gpucrypt_transform(key, result, plain, 16, 16, plain), ARGUMENT, "at offset 0");
    expect(key, &camellia_cfb, GPUCRYPT_ENCRYPT, 0, 32, false);
    REFUSED(gpucrypt_transform(key, result, plain, 16, 0, NULL), ARGUMENT, "at offset 32");
    expect(key, &camellia_cfb, GPUCRYPT_ENCRYPT, 32, 5, false);
    REFUSED(gpucrypt_transform(key, result, plain, 16, 37, NULL), ARGUMENT, "multiple of 16");
    gpucrypt_key_destroy(key);
}

static void bad_handles_are_refused(void)
{
    gpucrypt_engine *other = engine;
    gpucrypt_key *key = (void *)result;
    const uint8_t *bytes = test_secret;
    void *memory;

    REFUSED(gpucrypt_engine_open(&other, "tpu", 0, 0), ARGUMENT, "unknown back end");
    REFUSED(gpucrypt_engine_open(&other, "cpu", 1, 0), UNAVAILABLE, "no device 1");
    REFUSED(gpucrypt_engine_open(NULL, "cpu", 0, 0), ARGUMENT, "NULL");
    REFUSED(gpucrypt_pinned_alloc(&memory, engine, SIZE_MAX), MEMORY, "out of memory");
    REFUSED(gpucrypt_key_create(&key, engine, "null", 0, NULL, 0, NULL, 0), ARGUMENT, "nothing");
    REFUSED(gpucrypt_key_create(&key, engine, "rot13", 0, bytes, 16, NULL, 0), ARGUMENT, "unknown");
    REFUSED(gpucrypt_key_create(&key, engine, "aes-128-gcm", 0, bytes, 16, bytes, 12), UNSUPPORTED,
            "AEAD");
    REFUSED(gpucrypt_key_create(&key, engine, "aes128-wrap", 0, bytes, 16, bytes, 8), UNSUPPORTED,
            "key wrap");
    REFUSED(gpucrypt_key_create(&key, engine, "aes-128-ctr", 0, bytes, 32, bytes, 16), ARGUMENT,
            "a key of 16 bytes");
    REFUSED(gpucrypt_key_create(&key, engine, "chacha20", 0, bytes, 32, bytes, 12), ARGUMENT,
            "an IV of 16");
    REFUSED(gpucrypt_key_create(&key, engine, "chacha20", 0, bytes, 32, NULL, 16), ARGUMENT, "IV");
    REFUSED(gpucrypt_key_create(&key, engine, "chacha20", 0, NULL, 32, bytes, 16), ARGUMENT,
            "NULL");
    REFUSED(gpucrypt_key_create(&key, engine, "chacha20", 4, bytes, 32, bytes, 16), ARGUMENT,
            "flags");
    CHECK(!other && !key && !memory);
    gpucrypt_key_destroy(NULL);
    gpucrypt_pinned_free(NULL);
    gpucrypt_engine_close(NULL);
}

static void bad_spans_are_refused_unwritten(void)
{
    gpucrypt_key *key = new_key(engine, &aes_cbc, GPUCRYPT_DECRYPT);

    memcpy(result, plain, 64);
    REFUSED(gpucrypt_transform(key, result, plain, 17, 0, NULL), ARGUMENT, "whole blocks");
    REFUSED(gpucrypt_transform(key, result, plain, 16, 8, plain), ARGUMENT, "multiple of 16");
    REFUSED(gpucrypt_transform(key, result, plain, 16, 16, NULL), ARGUMENT, "before the offset");
    REFUSED(gpucrypt_transform(key, result + 16, result, 32, 0, NULL), ARGUMENT, "overlap");
    REFUSED(gpucrypt_transform(key, result, result + 16, 32, 0, NULL), ARGUMENT, "overlap");
    REFUSED(gpucrypt_transform(key, result, plain, 32, UINT64_MAX - 15, plain), ARGUMENT, "large");
    REFUSED(gpucrypt_transform(key, result, NULL, 16, 0, NULL), ARGUMENT, "NULL");
    REFUSED(gpucrypt_transform(NULL, result, plain, 16, 0, NULL), ARGUMENT, "NULL");
    SUCCEEDS(gpucrypt_transform(key, NULL, NULL, 0, 0, NULL));
    CHECK(memcmp(result, plain, 64) == 0);
    gpucrypt_key_destroy(key);
}

static void every_status_has_its_own_text(void)
{
    for (int a = GPUCRYPT_OK; a <= GPUCRYPT_ERR_SYSTEM; a++)
        for (int b = a + 1; b <= GPUCRYPT_ERR_SYSTEM + 1; b++)
            CHECK(strcmp(gpucrypt_status_text(a), gpucrypt_status_text(b)) != 0);
}

static gpucrypt_key *shared_key;
static pthread_barrier_t all_have_failed;

/* Does one share of `result`, by turns with the shared key and with a key of its own. */
static void *do_share(void *start)
{
    size_t at = (size_t)((uint8_t *)start - result), share = SIZE / THREADS;
    bool odd = at / share % 2;

    for (int round = 0; round < 21; round++) {
        gpucrypt_key *own = new_key(engine, &camellia_ctr, GPUCRYPT_ENCRYPT);
        SUCCEEDS(gpucrypt_transform(round % 2 ? own : shared_key, start, start, share, at, NULL));
        gpucrypt_key_destroy(own);
    }
    CHECK(gpucrypt_transform(shared_key, start, odd ? NULL : result + at + 1, 2, 0, NULL) != 0);
    pthread_barrier_wait(&all_have_failed);
    CHECK(strstr(gpucrypt_last_error(), odd ? "NULL" : "overlap"));
    return NULL;
}

static void threads_share_handles_but_not_errors(void)
{
    pthread_t threads[THREADS];

    encrypt_by_libcrypto(&camellia_ctr);
    memcpy(result, plain, SIZE);
    shared_key = new_key(engine, &camellia_ctr, GPUCRYPT_ENCRYPT);
    CHECK(pthread_barrier_init(&all_have_failed, NULL, THREADS) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, do_share, result + SIZE / THREADS * i) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(memcmp(result, encrypted, gc_round_down(SIZE, THREADS)) == 0);
    gpucrypt_key_destroy(shared_key);
}

static size_t count_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    size_t count = 0;

    CHECK(tasks);
    while (readdir(tasks))
        count++;
    CHECK(closedir(tasks) == 0);
    return count;
}

static char *describe_process(void)
{
    char *text = NULL;
    size_t size;
    sigset_t blocked;
    FILE *stream = open_memstream(&text, &size);

    CHECK(stream && pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0)
            fprintf(stream, "%p %d\n", (void *)action.sa_handler, sigismember(&blocked, number));
    }
    for (char **variable = environ; *variable; variable++)
        fprintf(stream, "%s\n", *variable);
    CHECK(fclose(stream) == 0);
    return text;
}

static void *do_nothing(void *unused)
{
    return unused;
}

/* It runs first, since what a library does to a process it may do only once. */
static void the_process_is_left_as_it_was(void)
{
    pthread_t first; /* the thread sanitizer starts a thread of its own with the first one */
    CHECK(pthread_create(&first, NULL, do_nothing, NULL) == 0 && pthread_join(first, NULL) == 0);

    char *before = describe_process();
    size_t threads = count_threads();
    int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    FILE *said = tmpfile();
    struct stat file;

    CHECK(out >= 0 && err >= 0 && said);
    CHECK(dup2(fileno(said), STDOUT_FILENO) >= 0 && dup2(fileno(said), STDERR_FILENO) >= 0);
    SUCCEEDS(gpucrypt_engine_open(&engine, NULL, 0, 4));
    expect_in_pieces(engine, &aes_ctr, GPUCRYPT_ENCRYPT, encrypt_by_libcrypto(&aes_ctr));
    bad_handles_are_refused();
    CHECK(count_threads() > threads);
    gpucrypt_engine_close(engine);
    CHECK(fflush(NULL) == 0 && dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0);

    for (int i = 0; i < 1000 && count_threads() > threads; i++) /* joined ones linger in /proc */
        usleep(1000);
    CHECK(count_threads() <= threads);
    char *after = describe_process();
    CHECK(strcmp(before, after) == 0);
    CHECK(fstat(fileno(said), &file) == 0 && file.st_size == 0);
    CHECK(fclose(said) == 0 && close(out) == 0 && close(err) == 0);
    free(before);
    free(after);
}

static void run_on(const char *backend)
{
    gpucrypt_engine *gpu;
    gpucrypt_key *key;
    void *pinned;

    gpucrypt_status status = gpucrypt_engine_open(&gpu, backend, 0, 2);
    if (status == GPUCRYPT_ERR_UNAVAILABLE)
        SKIP(gpucrypt_last_error());
    SUCCEEDS(status);
    REFUSED(gpucrypt_key_create(&key, gpu, "aes-128-ofb", 0, test_secret, 16, test_iv, 16),
            UNSUPPORTED, "only on the CPU");
    expect_in_pieces(gpu, &aes_cbc, GPUCRYPT_DECRYPT, encrypt_by_libcrypto(&aes_cbc));

    encrypt_by_libcrypto(&chacha);
    key = new_key(gpu, &chacha, GPUCRYPT_ENCRYPT);
    SUCCEEDS(gpucrypt_pinned_alloc(&pinned, gpu, SIZE));
    CHECK((uintptr_t)pinned % (uintptr_t)getpagesize() == 0);
    memcpy(pinned, plain + 5, SIZE - 5);
    SUCCEEDS(gpucrypt_transform(key, pinned, pinned, SIZE - 5, 5, NULL));
    CHECK(memcmp(pinned, encrypted + 5, SIZE - 5) == 0);
    gpucrypt_pinned_free(pinned);
    gpucrypt_key_destroy(key);
    gpucrypt_engine_close(gpu);
}

static void cuda_transforms_host_memory(void)
{
    run_on("cuda");
}

static void opencl_transforms_host_memory(void)
{
    run_on("opencl");
}

static void a_device_call_refuses_host_memory(void)
{
    _Alignas(16) uint8_t block[16] = {0};
    gpucrypt_key *key = new_key(engine, &aes_ecb, GPUCRYPT_ENCRYPT);
    gpucrypt_status status = gpucrypt_transform_cuda(key, block, block, 16, 0, NULL, NULL);

    CHECK(status == GPUCRYPT_ERR_UNAVAILABLE || status == GPUCRYPT_ERR_ARGUMENT);
    gpucrypt_key_destroy(key);
}

/* The alarm turns a hang into a failure. */
static void in_child(void (*test)(void))
{
    int status;
    fflush(stdout);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(60);
        test();
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void use_a_new_engine(void)
{
    gpucrypt_engine *own;
    void *pinned;

    SUCCEEDS(gpucrypt_engine_open(&own, "cpu", 0, 1));
    SUCCEEDS(gpucrypt_pinned_alloc(&pinned, own, 16));
    gpucrypt_key *key = new_key(own, &aes_ctr, GPUCRYPT_ENCRYPT);
    SUCCEEDS(gpucrypt_transform(key, pinned, plain, 16, 0, NULL));
    CHECK(memcmp(pinned, encrypted, 16) == 0);
    gpucrypt_key_destroy(key);
    gpucrypt_pinned_free(pinned);
    gpucrypt_engine_close(own);
}

static _Atomic bool forking;

/* Both calls do little but take a lock that the whole process shares. */
static void *take_global_locks(void *unused)
{
    gpucrypt_key *key;
    while (forking) {
        REFUSED(gpucrypt_key_create(&key, engine, "serpent-128-ecb", 0, test_secret, 1, NULL, 0),
                ARGUMENT, "takes a key");
        for (int i = 0; i < 100; i++)
            gpucrypt_pinned_free(NULL);
    }
    return unused;
}

static void a_child_of_busy_threads_can_open_its_own_engine(void)
{
    pthread_t thread;

    encrypt_by_libcrypto(&aes_ctr);
    forking = true;
    CHECK(pthread_create(&thread, NULL, take_global_locks, NULL) == 0);
    for (int i = 0; i < 40; i++)
        in_child(use_a_new_engine);
    forking = false;
    CHECK(pthread_join(thread, NULL) == 0);
}

static struct {
    const char *backend;
    gpucrypt_engine *engine;
    gpucrypt_key *key;
    void *pinned;
} inherited;

static void release_inherited(void)
{
    gpucrypt_key_destroy(inherited.key);
    gpucrypt_pinned_free(inherited.pinned);
    gpucrypt_engine_close(inherited.engine);
}

static void use_inherited(void)
{
    gpucrypt_engine *own;
    gpucrypt_key *key;
    void *pinned;

    REFUSED(gpucrypt_transform(inherited.key, result, plain, SIZE, 0, NULL), ARGUMENT, "fork");
    REFUSED(gpucrypt_transform_cuda(inherited.key, result, plain, 16, 0, NULL, NULL), ARGUMENT,
            "fork");
    REFUSED(gpucrypt_key_create(&key, inherited.engine, aes_ecb.name, 0, test_secret, 16, NULL, 0),
            ARGUMENT, "fork");
    REFUSED(gpucrypt_pinned_alloc(&pinned, inherited.engine, 1), ARGUMENT, "fork");
    if (strcmp(inherited.backend, "cpu") != 0)
        REFUSED(gpucrypt_engine_open(&own, inherited.backend, 0, 1), UNAVAILABLE, "fork");
    release_inherited();
    use_a_new_engine();
}

static void inherited_handles_are_refused_and_can_be_released(void)
{
    static const char *const backends[] = {"cpu", "cuda", "opencl"};

    encrypt_by_libcrypto(&aes_ctr);
    for (size_t i = 0; i < GC_COUNT(backends); i++) {
        inherited.backend = backends[i];
        gpucrypt_status status = gpucrypt_engine_open(&inherited.engine, backends[i], 0, 2);
        if (i > 0 && status == GPUCRYPT_ERR_UNAVAILABLE)
            continue;
        SUCCEEDS(status);
        inherited.key = new_key(inherited.engine, &aes_ctr, GPUCRYPT_ENCRYPT);
        SUCCEEDS(gpucrypt_pinned_alloc(&inherited.pinned, inherited.engine, SIZE));
        SUCCEEDS(gpucrypt_transform(inherited.key, inherited.pinned, plain, SIZE, 0, NULL));

        CONTEXT("%s", backends[i]);
        in_child(use_inherited);
        CHECK(memcmp(inherited.pinned, encrypted, SIZE) == 0);
        expect(inherited.key, &aes_ctr, GPUCRYPT_ENCRYPT, 0, SIZE, false);
        release_inherited();
    }
}

int main(void)
{
    check_fill(plain, SIZE, &seed);
    RUN(the_process_is_left_as_it_was);

    SUCCEEDS(gpucrypt_engine_open(&engine, "cpu", 0, 4));
    RUN(every_mode_matches_libcrypto);
    RUN(counters_take_any_offset_and_size);
    RUN(a_chained_key_goes_in_order);
    RUN(bad_handles_are_refused);
    RUN(bad_spans_are_refused_unwritten);
    RUN(every_status_has_its_own_text);
    RUN(threads_share_handles_but_not_errors);
    RUN(a_child_of_busy_threads_can_open_its_own_engine);
    RUN(inherited_handles_are_refused_and_can_be_released);
    RUN(cuda_transforms_host_memory);
    RUN(opencl_transforms_host_memory);
    RUN(a_device_call_refuses_host_memory);
    gpucrypt_engine_close(engine);
    return check_end();
}
