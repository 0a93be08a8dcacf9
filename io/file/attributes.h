/* Copies a file's metadata. A failure sets errno. */
#ifndef GC_OUTPUT_ATTRIBUTES_H
#define GC_OUTPUT_ATTRIBUTES_H

#include <stdbool.h>
#include <sys/stat.h>

/* Gives `to` the owner, group, mode, ACL and other extended attributes of `from`. */
bool gc_attributes_copy(int to, int from, const struct stat *from_stat);

#endif
