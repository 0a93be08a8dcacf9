/* Nothing in a file says how its key was derived, but the padding of its last block is a test. */
#ifndef GC_ENC_PROBE_H
#define GC_ENC_PROBE_H

#include "cmd/enc/keys.h"
#include "io/convert/convert.h"

/*
 * Tries common derivations and the cipher's other key sizes on a conversion that has failed after
 * its header, and hints at each that fits. Returns how many did, or -1 if the input cannot be read
 * again.
 */
int gc_enc_probe(const struct gc_enc *enc, const struct gc_conversion *conversion);

#endif
