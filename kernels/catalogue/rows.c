#include "kernels/catalogue/rows.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "kernels/base/numbers.h"
#include "kernels/catalogue/primitive.h"

static const struct gc_row rows[] = {
#define GC_CIPHER(file, cpu, ...) {&gc_primitive_##file, cpu, {__VA_ARGS__}},
#include "kernels/ciphers/list.h"
#undef GC_CIPHER
};

static const struct suffix {
    const char *text;
    enum gc_mode mode;
    unsigned least_block_size, most_block_size;
} suffixes[] = {
    {"-ecb", GC_MODE_ECB, 8, 16}, {"-cbc", GC_MODE_CBC, 8, 16},  {"-cfb", GC_MODE_CFB, 8, 16},
    {"-ofb", GC_MODE_OFB, 8, 16}, {"-ctr", GC_MODE_CTR, 16, 16}, {"", GC_MODE_CHACHA, 64, 64},
};

static bool suits(const struct suffix *end, const struct gc_row *row)
{
    unsigned size = row->primitive->block_size;
    return size >= end->least_block_size && size <= end->most_block_size;
}

static const struct suffix *find_suffix(const struct gc_row *row, const char *text)
{
    for (const struct suffix *end = suffixes; end < suffixes + GC_COUNT(suffixes); end++)
        if (suits(end, row) && strcasecmp(text, end->text) == 0)
            return end;
    return NULL;
}

const struct gc_row *gc_rows_find(struct gc_cipher *draft, const char *name)
{
    for (const struct gc_row *row = rows; row < rows + GC_COUNT(rows); row++) {
        for (const struct gc_variant *variant = row->variants; variant->stem; variant++) {
            size_t length = strlen(variant->stem), block_size = row->primitive->block_size;
            const struct suffix *end = strncasecmp(name, variant->stem, length) == 0
                                           ? find_suffix(row, name + length)
                                           : NULL;
            if (!end)
                continue;

            *draft = (struct gc_cipher){
                .mode = end->mode,
                .key_size = variant->key_size,
                .iv_size = end->mode == GC_MODE_ECB ? 0 : gc_min(block_size, GC_MAX_IV_SIZE),
                .block_size = block_size,
                .primitive = row->primitive,
            };
            for (size_t i = 0; name[i] && i + 1 < sizeof draft->name; i++)
                draft->name[i] = (char)toupper((unsigned char)name[i]);
            return row;
        }
    }
    return NULL;
}

void gc_rows_list(void (*visit)(void *context, const char *name), void *context)
{
    char name[GC_CIPHER_NAME_SIZE];

    for (const struct gc_row *row = rows; row < rows + GC_COUNT(rows); row++) {
        for (const struct gc_variant *variant = row->variants; variant->stem; variant++) {
            for (const struct suffix *end = suffixes; end < suffixes + GC_COUNT(suffixes); end++) {
                snprintf(name, sizeof name, "%s%s", variant->stem, end->text);
                if (suits(end, row))
                    visit(context, name);
            }
        }
    }
}
