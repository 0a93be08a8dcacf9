/*
 * The operations of a batch, one row to a kernel. The build reads this list too, a line to a row.
 *
 * GC_OPERATION(name, kernel's file, threads in a group, whether it has a cipher's tables, variant)
 *
 * gives gc_module_NAME, the file compiled with GC_VARIANT defined, and declares gc_operation_NAME.
 * GC_STEP is the same for a further kernel of some operation. GC_SHARING(name) declares an
 * operation that uses the kernels of other rows.
 */
/* clang-format off */
GC_OPERATION(aes_messages, "messages/aes_kernel.h", 512, true, 0)
GC_STEP(camellia_messages, "messages/camellia_kernel.h", 512, true, 0)
GC_STEP(des_messages, "messages/des_kernel.h", 512, true, 0)
GC_STEP(serpent_messages, "messages/serpent_kernel.h", 128, false, 0)
GC_STEP(chacha20_messages, "messages/chacha20_kernel.h", 128, false, 0)
GC_STEP(poly1305, "messages/poly1305_kernel.h", 128, false, 0)
GC_STEP(ghash, "messages/ghash_kernel.h", 128, false, 0)
GC_SHARING(chacha20_poly1305_seal)
GC_SHARING(chacha20_poly1305_open)
GC_SHARING(aes_128_gcm_seal)
GC_SHARING(aes_128_gcm_open)
GC_SHARING(aes_256_gcm_seal)
GC_SHARING(aes_256_gcm_open)
GC_OPERATION(sha256, "hash/digest_kernel.h", 128, false, 256)
GC_OPERATION(sha512, "hash/digest_kernel.h", 128, false, 512)
GC_OPERATION(zstd, "compress/matches_kernel.h", 256, false, 0)
GC_STEP(zstd_literals, "compress/literals_kernel.h", 256, false, 0)
GC_STEP(zstd_sequences, "compress/sequences_kernel.h", 256, false, 0)
GC_STEP(zstd_frame, "compress/frame_kernel.h", 256, false, 0)
GC_OPERATION(x25519, "pubkey/x25519_kernel.h", 128, false, 0)
GC_OPERATION(ed25519_keygen, "pubkey/ed25519_kernel.h", 128, false, KEYGEN)
GC_OPERATION(ed25519_sign, "pubkey/ed25519_kernel.h", 128, false, SIGN)
GC_OPERATION(ed25519_verify, "pubkey/ed25519_kernel.h", 128, false, VERIFY)
GC_OPERATION(ed25519_add_pair, "pubkey/ed25519_kernel.h", 128, false, ADD_PAIR)
GC_OPERATION(ed25519_add_public, "pubkey/ed25519_kernel.h", 128, false, ADD_PUBLIC)
GC_OPERATION(pbkdf2_sha256, "hash/pbkdf2_kernel.h", 128, false, 256)
GC_OPERATION(pbkdf2_sha512, "hash/pbkdf2_kernel.h", 128, false, 512)
GC_OPERATION(rsa2048, "pubkey/rsa_kernel.h", 128, false, 2048)
GC_OPERATION(rsa3072, "pubkey/rsa_kernel.h", 128, false, 3072)
GC_OPERATION(rsa4096, "pubkey/rsa_kernel.h", 128, false, 4096)
GC_OPERATION(rsa_public, "pubkey/rsa_kernel.h", 128, false, 0)
