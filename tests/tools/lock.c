/*
 * Usage: lock PASSPHRASE <plain >sealed
 *
 * Seals less than a chunk at a low scrypt cost, for tests that only need a file to unlock. The real
 * cost takes a second to seal, and another each time the file is opened.
 */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/age_forge.h"

enum { COST = 4 };

int main(int argc, char **argv)
{
    static uint8_t plain[65536];
    struct forgery file = {0};

    if (argc != 2)
        return 2;
    size_t size = fread(plain, 1, sizeof plain, stdin);
    if (!feof(stdin))
        return 1;

    struct forged_stanza stanza = forge_scrypt(argv[1], COST);
    forge_text(&file, "age-encryption.org/v1\n-> scrypt %s %d\n%s\n", stanza.argument, COST,
               stanza.body);
    forge_header_end(&file);
    forge_chunk(&file, 0, true, plain, size);

    bool written = fwrite(file.bytes, 1, file.size, stdout) == file.size && fflush(stdout) == 0;
    free(file.bytes);
    return !written;
}
