/* The input is tried as a signature file, as its blob, as allowed signers and as a checksum list.
 */
#include <string.h>

#include "io/format/sshsig/signers.h"
#include "io/format/sshsig/sums.h"
#include "tests/fuzz/fuzz.h"

static char *copy_text(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);

    REQUIRE(text);
    return memcpy(text, data, size);
}

static bool is_same(struct gc_wire a, struct gc_wire b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

/* What is read, and is within the limits of what we write, is read the same once written. */
static void try_signature(char *text)
{
    struct gc_sshsig read, again;
    struct gc_signature item;
    struct gc_ssh_blob key;
    char namespace[GC_SSHSIG_MAX_NAMESPACE + 1] = "", written[GC_SSHSIG_MAX_TEXT_SIZE];

    if (gc_sshsig_parse(&read, text) != GC_OK || read.key.size > sizeof key.bytes ||
        read.bytes.size > sizeof item.bytes || read.namespace.size >= sizeof namespace)
        return;
    memcpy(namespace, read.namespace.bytes, read.namespace.size);
    memcpy(key.bytes, read.key.bytes, key.size = read.key.size);
    memcpy(item.bytes, read.bytes.bytes, item.size = read.bytes.size);
    item.algorithm = read.algorithm;
    gc_sshsig_format(written, &key, namespace, read.hash, &item);
    REQUIRE(gc_sshsig_parse(&again, written) == GC_OK);
    REQUIRE(is_same(again.key, read.key) && is_same(again.bytes, read.bytes));
    REQUIRE(again.hash == read.hash && gc_wire_equals(again.namespace, namespace));
}

static void try_blob(const uint8_t *data, size_t size)
{
    char *text = malloc(GC_BASE64_TEXT_SIZE(size) + 64);

    REQUIRE(text);
    char *end = stpcpy(text, "-----BEGIN SSH SIGNATURE-----\n");
    stpcpy(end + gc_base64_encode(end, data, size, GC_BASE64_PADDED),
           "\n-----END SSH SIGNATURE-----");
    try_signature(text);
    free(text);
}

static void ignore(void *context, const char *text)
{
    (void)context, (void)text;
}

/* A line without options always allows its key. */
static void try_signers(char *text)
{
    struct gc_signers signers = {.warn = ignore};

    gc_status status = gc_signers_add(&signers, text, "signers");
    REQUIRE((status == GC_OK) == (signers.first != NULL));
    for (const struct gc_allowed_signer *line = signers.first, *found; line; line = line->next) {
        struct gc_sshsig signature = {.key = {line->blob.bytes, line->blob.size, false}};
        status = gc_signers_find(&found, &signers, &signature, "file", 1700000000);
        REQUIRE(status == GC_OK || line->namespaces || line->valid_after || line->valid_before);
    }
    gc_signers_release(&signers);
}

static void require_same_when_printed(const struct gc_sum *sum)
{
    struct gc_sum *again;
    char *text;
    size_t size, count;
    FILE *list = open_memstream(&text, &size);

    REQUIRE(list);
    gc_sums_print(list, sum->name, sum->digest);
    REQUIRE(fclose(list) == 0 && gc_sums_parse(&again, &count, text, size) == GC_OK && count == 1);
    REQUIRE(strcmp(again->name, sum->name) == 0);
    REQUIRE(memcmp(again->digest, sum->digest, GC_SUM_SIZE) == 0);
    free(again);
    free(text);
}

static void try_sums(char *text, size_t size)
{
    struct gc_sum *sums;
    size_t count;

    if (gc_sums_parse(&sums, &count, text, size) == GC_OK)
        for (size_t i = 0; i < count; i++)
            require_same_when_printed(&sums[i]);
    free(sums);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_text(data, size);

    try_blob(data, size);
    try_signature(text);
    try_signers(memcpy(text, data, size));
    try_sums(memcpy(text, data, size), size);
    free(text);
    return 0;
}
