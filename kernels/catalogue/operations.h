/*
 * The operations of a batch, one row to a kernel. The build reads this list too, a line to a row.
 *
 * GC_OPERATION(name, kernel's file, threads in a group, whether it has a cipher's tables, variant)
 *
 * gives gc_module_NAME, the file compiled with GC_VARIANT defined, and declares gc_operation_NAME.
 * GC_STEP is the same for a further kernel of some operation.
 */
/* clang-format off */
GC_OPERATION(sha256, "hash/digest_kernel.h", 128, false, 256)
GC_OPERATION(sha512, "hash/digest_kernel.h", 128, false, 512)
GC_OPERATION(x25519, "pubkey/x25519_kernel.h", 128, false, 0)
GC_OPERATION(ed25519_keygen, "pubkey/ed25519_kernel.h", 128, false, KEYGEN)
GC_OPERATION(ed25519_sign, "pubkey/ed25519_kernel.h", 128, false, SIGN)
GC_OPERATION(ed25519_verify, "pubkey/ed25519_kernel.h", 128, false, VERIFY)
GC_OPERATION(ed25519_add_pair, "pubkey/ed25519_kernel.h", 128, false, ADD_PAIR)
GC_OPERATION(ed25519_add_public, "pubkey/ed25519_kernel.h", 128, false, ADD_PUBLIC)
