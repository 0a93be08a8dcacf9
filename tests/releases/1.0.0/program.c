/* Calls every function of 1.0.0. Prints 32 zero bytes encrypted with aes-128-cbc, in hex. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "gpucrypt.h"

enum { BLOCK = 16, SIZE = 2 * BLOCK };

#define EXPECT(wanted, call) expect(wanted, call, #call)

static void expect(gpucrypt_status wanted, gpucrypt_status status, const char *call)
{
    if (status != wanted)
        errx(1, "%s: %s: %s", call, gpucrypt_status_text(status), gpucrypt_last_error());
}

int main(void)
{
    static const unsigned char secret[BLOCK] = {1}, iv[BLOCK] = {2}, zeros[SIZE];
    unsigned char back[BLOCK] = {1};
    gpucrypt_engine *engine;
    gpucrypt_key *key;
    void *memory;

    if (strncmp(gpucrypt_version(), "1.", 2) != 0)
        errx(1, "the library's version is %s", gpucrypt_version());
    EXPECT(GPUCRYPT_ERR_ARGUMENT, gpucrypt_engine_open(&engine, "no such back end", 0, 0));
    EXPECT(GPUCRYPT_OK, gpucrypt_engine_open(&engine, "cpu", 0, 2));
    EXPECT(GPUCRYPT_OK, gpucrypt_pinned_alloc(&memory, engine, SIZE));
    unsigned char *encrypted = memory;

    EXPECT(GPUCRYPT_OK, gpucrypt_key_create(&key, engine, "aes-128-cbc", GPUCRYPT_ENCRYPT, secret,
                                            BLOCK, iv, BLOCK));
    EXPECT(GPUCRYPT_OK, gpucrypt_transform(key, encrypted, zeros, SIZE, 0, NULL));
    if (gpucrypt_transform_cuda(key, encrypted, zeros, SIZE, 0, NULL, NULL) == GPUCRYPT_OK)
        errx(1, "a chained key ran on a device, from host memory");
    gpucrypt_key_destroy(key);

    EXPECT(GPUCRYPT_OK, gpucrypt_key_create(&key, engine, "aes-128-cbc", GPUCRYPT_DECRYPT, secret,
                                            BLOCK, iv, BLOCK));
    EXPECT(GPUCRYPT_OK, gpucrypt_transform(key, back, encrypted + BLOCK, BLOCK, BLOCK, encrypted));
    if (memcmp(back, zeros, BLOCK) != 0)
        errx(1, "the second block does not decrypt");
    gpucrypt_key_destroy(key);

    EXPECT(GPUCRYPT_ERR_UNSUPPORTED,
           gpucrypt_key_create(&key, engine, "aes-128-cbc", GPUCRYPT_BITSLICED, secret, BLOCK, iv,
                               BLOCK));

    for (size_t i = 0; i < SIZE; i++)
        printf("%02x", encrypted[i]);
    gpucrypt_pinned_free(memory);
    gpucrypt_engine_close(engine);
    return 0;
}
