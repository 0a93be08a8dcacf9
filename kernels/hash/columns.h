/* The columns and parameters of the operations in this folder. */
#ifndef GC_HASH_COLUMNS_H
#define GC_HASH_COLUMNS_H

/* gc_operation_sha256 and gc_operation_sha512 */
enum { GC_HASH_MESSAGE, GC_HASH_DIGEST };

/*
 * gc_operation_pbkdf2_sha256 and gc_operation_pbkdf2_sha512. An item is one block of a key, of the
 * digest's size. Its salt ends with the block's number, from 1, in four big-endian bytes.
 */
enum { GC_PBKDF2_PASSWORD, GC_PBKDF2_SALT, GC_PBKDF2_BLOCK };
enum { GC_PBKDF2_ROUNDS };

#endif
