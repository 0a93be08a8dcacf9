/* Every cipher's name: ours and libcrypto's, except those that gc_cipher_find() refuses. */
#include <ctype.h>
#include <openssl/crypto.h>
#include <openssl/objects.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/catalogue/rows.h"

struct names {
    char (*each)[GC_CIPHER_NAME_SIZE];
    size_t count;
    bool out_of_memory;
};

static void add_name(void *context, const char *name)
{
    struct names *names = context;
    void *grown = reallocarray(names->each, names->count + 1, sizeof *names->each);
    if (!grown) {
        names->out_of_memory = true;
        return;
    }
    names->each = grown;
    snprintf(names->each[names->count++], sizeof *names->each, "%s", name);
}

static void add_libcrypto(const OBJ_NAME *entry, void *names)
{
    if (islower((unsigned char)entry->name[0])) /* most are listed in upper case too */
        add_name(names, entry->name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

gc_status gc_cipher_list(void (*visit)(void *context, const char *name), void *context)
{
    struct names names = {0};

    if (!OPENSSL_init_crypto(OPENSSL_INIT_ADD_ALL_CIPHERS, NULL))
        return gc_fail_libcrypto("cannot list the ciphers");
    gc_rows_list(add_name, &names);
    OBJ_NAME_do_all(OBJ_NAME_TYPE_CIPHER_METH, add_libcrypto, &names);
    if (names.out_of_memory || !names.each) {
        free(names.each);
        return gc_fail_memory();
    }

    qsort(names.each, names.count, sizeof *names.each, compare_names);
    for (size_t i = 0; i < names.count; i++) {
        const struct gc_cipher *cipher;
        bool repeated = i > 0 && strcmp(names.each[i], names.each[i - 1]) == 0;
        if (!repeated && gc_cipher_find(&cipher, names.each[i]) == GC_OK)
            visit(context, names.each[i]);
    }
    free(names.each);
    return GC_OK;
}
