/* The tags of ChaCha20-Poly1305 records (RFC 8439, 2.8). */
#include "kernels/modes/poly1305.h"
#include "kernels/modes/quad.h"

typedef poly_number hash_number;

#define hash_multiply poly_multiply
#define hash_add poly_add

GC_DEVICE poly_number hash_key(quad bytes)
{
    return poly_clamp(bytes.word);
}

GC_DEVICE poly_number hash_term(quad bytes)
{
    return poly_from_words(bytes.word, 1);
}

GC_DEVICE poly_number hash_carry(poly_number sum)
{
    gc_u64 wide[5] = {sum.limb[0], sum.limb[1], sum.limb[2], sum.limb[3], sum.limb[4]};
    return poly_carry(wide);
}

GC_DEVICE quad hash_lengths(gc_u32 associated, gc_u32 text)
{
    quad bytes = {{associated, 0, text, 0}};
    return bytes;
}

GC_DEVICE quad hash_tag(poly_number product, quad mask)
{
    quad tag;
    poly_tag(tag.word, product, mask.word);
    return tag;
}

#include "kernels/messages/tag_kernel.h"
