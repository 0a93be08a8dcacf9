/*
 * The ciphers that have kernels, one row to a file in this folder. The build reads this list too.
 *
 * GC_CIPHER(file, who runs it on the CPU, {name without the mode, key size}...)
 */
/* clang-format off */
GC_CIPHER(aes, GC_CPU_LIBCRYPTO, {"aes-128", 16}, {"aes-192", 24}, {"aes-256", 32})
GC_CIPHER(aes_gcm, GC_CPU_LIBCRYPTO, {0}) /* reached only through a struct gc_aead */
GC_CIPHER(aes_bitsliced, GC_CPU_OURS, {"bitsliced-aes-128", 16}, {"bitsliced-aes-192", 24}, {"bitsliced-aes-256", 32})
GC_CIPHER(camellia, GC_CPU_OURS, {"camellia-128", 16}, {"camellia-192", 24}, {"camellia-256", 32})
GC_CIPHER(des, GC_CPU_OURS, {"des", 8}, {"des-ede", 16}, {"des-ede3", 24})
GC_CIPHER(serpent, GC_CPU_OURS, {"serpent-128", 16}, {"serpent-192", 24}, {"serpent-256", 32})
GC_CIPHER(twofish, GC_CPU_OURS, {"twofish-128", 16}, {"twofish-192", 24}, {"twofish-256", 32})
GC_CIPHER(chacha20, GC_CPU_LIBCRYPTO, {"chacha20", 32})
