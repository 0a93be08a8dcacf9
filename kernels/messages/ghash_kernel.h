/* The tags of GCM records (SP 800-38D, 7.1). With a key for each, a table would not pay. */
#include "kernels/modes/ghash.h"

typedef quad hash_number;

#define hash_key ghash_swap
#define hash_term ghash_swap
#define hash_multiply ghash_multiply
#define hash_add quad_xor
#define hash_carry(sum) (sum)

GC_DEVICE quad hash_lengths(gc_u32 associated, gc_u32 text)
{
    quad bits = {{associated >> 29, associated << 3, text >> 29, text << 3}};
    return ghash_swap(bits);
}

GC_DEVICE quad hash_tag(quad product, quad mask)
{
    return quad_xor(ghash_swap(product), mask);
}

#include "kernels/messages/tag_kernel.h"
