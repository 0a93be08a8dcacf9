/*
 * Encrypts a message in place, and then decrypts one word from the middle of it.
 *
 *     cc ctr.c $(pkg-config --cflags --libs gpucrypt)
 */
#include <gpucrypt.h>
#include <stdio.h>

int main(void)
{
    /* Real ones come from getrandom(), and no two messages may share both. */
    static const unsigned char secret[32] = {1, 2, 3}, iv[16] = {4, 5, 6};
    unsigned char message[] = "The quick brown fox jumps over the lazy dog";
    size_t size = sizeof message - 1;
    char word[6] = "";
    gpucrypt_engine *engine = NULL;
    gpucrypt_key *key = NULL;

    gpucrypt_status status = gpucrypt_engine_open(&engine, "auto", 0, 0);
    if (status == GPUCRYPT_OK)
        status = gpucrypt_key_create(&key, engine, "aes-256-ctr", GPUCRYPT_ENCRYPT, secret,
                                     sizeof secret, iv, sizeof iv);
    if (status == GPUCRYPT_OK)
        status = gpucrypt_transform(key, message, message, size, 0, NULL);
    if (status == GPUCRYPT_OK) /* in CTR, decryption is the same operation */
        status = gpucrypt_transform(key, word, message + 20, 5, 20, NULL);

    if (status == GPUCRYPT_OK) {
        for (size_t i = 0; i < size; i++)
            printf("%02x", message[i]);
        printf("\n%s\n", word);
    } else {
        fprintf(stderr, "%s: %s\n", gpucrypt_status_text(status), gpucrypt_last_error());
    }
    gpucrypt_key_destroy(key);
    gpucrypt_engine_close(engine);
    return status != GPUCRYPT_OK;
}
