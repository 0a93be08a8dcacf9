/* Usage: range IDENTITY_FILE SEALED_FILE. Prints the last 16 bytes of the plaintext. */
#include <gpucrypt_file.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    gpucrypt_engine *engine = NULL;
    gpucrypt_keyring *keyring = NULL;
    gpucrypt_reader *reader = NULL;
    char tail[16];

    if (argc != 3)
        return 2;
    gpucrypt_status status = gpucrypt_engine_open(&engine, "cpu", 0, 0);
    if (status == GPUCRYPT_OK)
        status = gpucrypt_keyring_create(&keyring);
    if (status == GPUCRYPT_OK)
        status = gpucrypt_keyring_add_identities_file(keyring, argv[1]);
    if (status == GPUCRYPT_OK)
        status = gpucrypt_reader_open(&reader, engine, keyring, argv[2]);

    uint64_t size = gpucrypt_reader_size(reader);
    size_t wanted = size < sizeof tail ? (size_t)size : sizeof tail;
    if (status == GPUCRYPT_OK)
        status = gpucrypt_reader_read(reader, &(gpucrypt_range){size - wanted, wanted, tail}, 1);
    if (status != GPUCRYPT_OK)
        fprintf(stderr, "range: %s\n", gpucrypt_last_error());

    gpucrypt_reader_close(reader);
    gpucrypt_keyring_destroy(keyring);
    gpucrypt_engine_close(engine);
    return status != GPUCRYPT_OK || fwrite(tail, 1, wanted, stdout) != wanted || fflush(stdout);
}
