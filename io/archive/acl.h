/* POSIX ACLs, between the extended attributes in which Linux gives them and libarchive's entries.
 */
#ifndef GC_ACL_H
#define GC_ACL_H

#include "io/archive/api.h"
#include "io/archive/member.h"
#include "io/archive/owners.h"

#define GC_ACCESS_ACL "system.posix_acl_access"
#define GC_DEFAULT_ACL "system.posix_acl_default"

bool gc_is_acl(const struct gc_attribute *attribute);

GC_CHECKED gc_status gc_acl_to_entry(struct archive_entry *entry, const struct gc_attribute *acl,
                                     struct gc_owners *owners);

/* Appends the entry's ACLs. As in stat(), the group bits of *mode become those of the mask. */
GC_CHECKED gc_status gc_acls_from_entry(struct gc_buffer *attributes, uint32_t *mode,
                                        struct archive_entry *entry, struct gc_owners *owners);

#endif
