#include "io/format/openssl/salted.h"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_magic(const uint8_t *bytes, size_t size)
{
    return size >= GC_SALTED_MAGIC_SIZE &&
           memcmp(bytes, GC_SALTED_MAGIC, GC_SALTED_MAGIC_SIZE) == 0;
}

gc_status gc_salted_detect(struct gc_source *source, bool *salted)
{
    const uint8_t *bytes;
    size_t got;
    gc_status status = gc_source_peek(source, GC_SALTED_MAGIC_SIZE, &bytes, &got);

    *salted = status == GC_OK && has_magic(bytes, got);
    return status;
}

gc_status gc_salted_read(struct gc_source *source, struct gc_salt *salt)
{
    const uint8_t *bytes;
    size_t size = GC_SALTED_MAGIC_SIZE + salt->size, got;
    gc_status status = gc_source_peek(source, size, &bytes, &got);

    if (status != GC_OK)
        return status;
    if (got >= GC_SALTED_MAGIC_SIZE && !has_magic(bytes, got))
        return gc_fail(GC_ERR_FORMAT, "bad magic number: %s does not start with " GC_SALTED_MAGIC,
                       source->name);
    if (got < size)
        return gc_fail(GC_ERR_FORMAT, "error reading input file: %s is %s", source->name,
                       got == 0 ? "empty" : "too short to hold a header and a salt");
    memcpy(salt->bytes, bytes + GC_SALTED_MAGIC_SIZE, salt->size);
    gc_source_skip(source, size);
    return GC_OK;
}

gc_status gc_salt_generate(struct gc_salt *salt)
{
    if (EVP_default_properties_is_fips_enabled(NULL))
        return RAND_bytes(salt->bytes, (int)salt->size) == 1
                   ? GC_OK
                   : gc_fail_libcrypto("cannot make a salt");
    return getentropy(salt->bytes, salt->size) == 0 ? GC_OK : gc_fail_errno("cannot make a salt");
}

gc_status gc_salted_make(uint8_t **header, size_t *size, const struct gc_salt *salt)
{
    *header = malloc(GC_SALTED_MAGIC_SIZE + salt->size);
    if (!*header)
        return gc_fail_memory();
    *size = GC_SALTED_MAGIC_SIZE + salt->size;
    memcpy(mempcpy(*header, GC_SALTED_MAGIC, GC_SALTED_MAGIC_SIZE), salt->bytes, salt->size);
    return GC_OK;
}
