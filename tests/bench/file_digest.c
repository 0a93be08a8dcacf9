/* file-digest FILE: the SHA-256 of the SHA-256s of its pieces, so that every core can help. */
#include <fcntl.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "kernels/base/cores.h"
#include "kernels/base/numbers.h"
#include "kernels/base/workers.h"
#include "tests/support/check.h"

enum { PIECE_SIZE = 1 << 18, HASH_SIZE = 32 };

static int fd;
static uint64_t size;

static gc_status hash_piece(void *hashes, uint64_t index)
{
    uint8_t piece[PIECE_SIZE];
    size_t wanted = gc_min(PIECE_SIZE, size - index * PIECE_SIZE);
    CHECK(pread(fd, piece, wanted, (off_t)(index * PIECE_SIZE)) == (ssize_t)wanted);
    CHECK(
        EVP_Digest(piece, wanted, (uint8_t *)hashes + index * HASH_SIZE, NULL, EVP_sha256(), NULL));
    return GC_OK;
}

int main(int argc, char **argv)
{
    struct gc_workers *workers;
    uint8_t digest[HASH_SIZE];

    CHECK(argc == 2);
    fd = open(argv[1], O_RDONLY);
    off_t end = lseek(fd, 0, SEEK_END);
    CHECK(end >= 0);
    size = (uint64_t)end;

    uint64_t pieces = gc_units(size, PIECE_SIZE);
    uint8_t *hashes = calloc(pieces + 1, HASH_SIZE);
    CHECK(hashes);
    CHECK_OK(gc_workers_create(&workers, gc_core_count()));
    CHECK_OK(gc_workers_spread(workers, pieces, hash_piece, hashes));
    CHECK(EVP_Digest(hashes, pieces * HASH_SIZE, digest, NULL, EVP_sha256(), NULL));
    for (size_t i = 0; i < sizeof digest; i++)
        printf("%02x%s", digest[i], i + 1 < sizeof digest ? "" : "\n");
    gc_workers_destroy(workers);
    free(hashes);
    return 0;
}
