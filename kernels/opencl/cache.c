/*
 * An entry is named by the hash of its identity, and holds the binary and then the binary's hash.
 * That catches damage, and also an entry that is half written, or was written by two runs at once.
 */
#include "kernels/opencl/cache.h"

#include <fcntl.h>
#include <limits.h>
#include <openssl/evp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { HASH_SIZE = 32, MOST_ENTRY_SIZE = 64 << 20 };

/* Code is loaded from this directory, so it must belong to the user and be closed to others. */
static int open_directory(bool create)
{
    const char *base = secure_getenv("XDG_CACHE_HOME"), *below = "";
    char path[PATH_MAX];
    struct stat stat;

    if (!base || base[0] != '/') {
        base = secure_getenv("HOME");
        below = "/.cache";
    }
    if (!base || base[0] != '/' || strlen(base) > sizeof path - 32)
        return -1;
    int length = snprintf(path, sizeof path, "%s%s", base, below);
    if (create)
        (void)mkdir(path, 0700); /* open() tells whether these worked */
    snprintf(path + length, sizeof path - (size_t)length, "/gpucrypt");
    if (create)
        (void)mkdir(path, 0700);

    int directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory >= 0 &&
        (fstat(directory, &stat) != 0 || stat.st_uid != geteuid() || (stat.st_mode & 077) != 0)) {
        close(directory);
        return -1;
    }
    return directory;
}

static bool name_entry(char name[2 * HASH_SIZE + 1], const char *const *identity)
{
    uint8_t hash[HASH_SIZE];
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool good = context && EVP_DigestInit_ex(context, EVP_sha256(), NULL);

    for (; good && *identity; identity++)
        good = EVP_DigestUpdate(context, *identity, strlen(*identity) + 1);
    good = good && EVP_DigestFinal_ex(context, hash, NULL) &&
           OPENSSL_buf2hexstr_ex(name, 2 * HASH_SIZE + 1, NULL, hash, sizeof hash, '\0');
    EVP_MD_CTX_free(context);
    return good;
}

static int open_entry(const char *const *identity, int flags)
{
    char name[2 * HASH_SIZE + 1];
    int directory = name_entry(name, identity) ? open_directory(flags & O_CREAT) : -1;
    if (directory < 0)
        return -1;
    int entry = openat(directory, name, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    close(directory);
    return entry;
}

static bool hash_binary(uint8_t hash[HASH_SIZE], const uint8_t *binary, size_t size)
{
    return EVP_Digest(binary, size, hash, NULL, EVP_sha256(), NULL);
}

uint8_t *gc_cache_load(const char *const *identity, size_t *size)
{
    int entry = open_entry(identity, O_RDONLY);
    if (entry < 0)
        return NULL;

    uint8_t *binary = NULL, hash[HASH_SIZE];
    struct stat stat;
    if (fstat(entry, &stat) == 0 && stat.st_size > HASH_SIZE && stat.st_size <= MOST_ENTRY_SIZE) {
        *size = (size_t)stat.st_size - HASH_SIZE;
        binary = malloc((size_t)stat.st_size);
    }
    if (binary &&
        (read(entry, binary, (size_t)stat.st_size) != stat.st_size ||
         !hash_binary(hash, binary, *size) || memcmp(hash, binary + *size, HASH_SIZE) != 0)) {
        free(binary);
        binary = NULL;
    }
    close(entry);
    return binary;
}

void gc_cache_store(const char *const *identity, const uint8_t *binary, size_t size)
{
    uint8_t hash[HASH_SIZE];
    struct iovec parts[] = {{(void *)binary, size}, {hash, sizeof hash}};

    int entry =
        hash_binary(hash, binary, size) ? open_entry(identity, O_WRONLY | O_CREAT | O_TRUNC) : -1;
    if (entry < 0)
        return;
    ssize_t written = writev(entry, parts, 2);
    (void)written; /* a short entry fails its hash */
    close(entry);
}
