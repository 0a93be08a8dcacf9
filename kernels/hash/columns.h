/* The columns and parameters of the operations in this folder. */
#ifndef GC_HASH_COLUMNS_H
#define GC_HASH_COLUMNS_H

/* gc_operation_sha256 and gc_operation_sha512 */
enum { GC_HASH_MESSAGE, GC_HASH_DIGEST };

#endif
