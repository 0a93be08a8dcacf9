#include "io/archive/acl.h"

#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"

/* An ACL's text form has no quoting, so an owner with any other name is written as a number. */
#define PORTABLE_NAME "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

typedef struct posix_acl_xattr_header acl_header;
typedef struct posix_acl_xattr_entry acl_rule;

static const struct {
    uint16_t system;
    int library;
} tags[] = {
    {ACL_USER_OBJ, ARCHIVE_ENTRY_ACL_USER_OBJ},   {ACL_USER, ARCHIVE_ENTRY_ACL_USER},
    {ACL_GROUP_OBJ, ARCHIVE_ENTRY_ACL_GROUP_OBJ}, {ACL_GROUP, ARCHIVE_ENTRY_ACL_GROUP},
    {ACL_MASK, ARCHIVE_ENTRY_ACL_MASK},           {ACL_OTHER, ARCHIVE_ENTRY_ACL_OTHER},
};

static bool names_an_owner(const acl_rule *rule)
{
    return rule->e_tag == ACL_USER || rule->e_tag == ACL_GROUP;
}

static enum gc_owner_kind owner_kind(const acl_rule *rule)
{
    return rule->e_tag == ACL_USER ? GC_OWNER_USER : GC_OWNER_GROUP;
}

bool gc_is_acl(const struct gc_attribute *attribute)
{
    return strcmp(attribute->name, GC_ACCESS_ACL) == 0 ||
           strcmp(attribute->name, GC_DEFAULT_ACL) == 0;
}

gc_status gc_acl_to_entry(struct archive_entry *entry, const struct gc_attribute *acl,
                          struct gc_owners *owners)
{
    int type = strcmp(acl->name, GC_ACCESS_ACL) == 0 ? ARCHIVE_ENTRY_ACL_TYPE_ACCESS
                                                     : ARCHIVE_ENTRY_ACL_TYPE_DEFAULT;
    acl_rule rule;

    for (size_t at = sizeof(acl_header); at + sizeof rule <= acl->size; at += sizeof rule) {
        char name[GC_OWNER_NAME_SIZE] = "";
        int tag = 0;

        memcpy(&rule, (const uint8_t *)acl->value + at, sizeof rule);
        for (size_t i = 0; i < GC_COUNT(tags); i++)
            if (tags[i].system == rule.e_tag)
                tag = tags[i].library;
        if (names_an_owner(&rule))
            gc_owner_name(owners, owner_kind(&rule), rule.e_id, name);
        bool is_named = *name && !name[strspn(name, PORTABLE_NAME)];
        if ((names_an_owner(&rule) && rule.e_id > INT32_MAX) ||
            gc_la.entry_acl_add_entry(entry, type, rule.e_perm, tag, (int)rule.e_id,
                                      is_named ? name : NULL) != ARCHIVE_OK)
            return gc_fail(GC_ERR_UNSUPPORTED, "libarchive cannot store its ACL");
    }
    return GC_OK;
}

static int compare_rules(const void *first, const void *second)
{
    const acl_rule *a = first, *b = second;

    return a->e_tag != b->e_tag ? a->e_tag - b->e_tag : (a->e_id > b->e_id) - (a->e_id < b->e_id);
}

/* A name that is unknown here and has no number gives GC_NO_OWNER, which Linux refuses. */
static bool next_rule(acl_rule *rule, struct archive_entry *entry, int type,
                      struct gc_owners *owners)
{
    int permissions, tag, id;
    const char *name;

    if (gc_la.entry_acl_next(entry, type, &(int){0}, &permissions, &tag, &id, &name) != ARCHIVE_OK)
        return false;
    *rule = (acl_rule){.e_perm = (uint16_t)permissions, .e_id = GC_NO_OWNER};
    for (size_t i = 0; i < GC_COUNT(tags); i++)
        if (tags[i].library == tag)
            rule->e_tag = tags[i].system;
    if (names_an_owner(rule))
        rule->e_id = gc_owner_id(owners, owner_kind(rule), name ? name : "", (uint32_t)id);
    return true;
}

static gc_status append_acl(struct gc_buffer *attributes, uint32_t *mode,
                            struct archive_entry *entry, int type, struct gc_owners *owners)
{
    bool is_access = type == ARCHIVE_ENTRY_ACL_TYPE_ACCESS;
    struct gc_buffer acl = {0};
    size_t count = 0;

    if (gc_la.entry_acl_reset(entry, type) <= 0)
        return GC_OK;
    gc_status status =
        gc_buffer_append(&acl, &(acl_header){POSIX_ACL_XATTR_VERSION}, sizeof(acl_header));
    for (acl_rule rule; status == GC_OK && next_rule(&rule, entry, type, owners); count++) {
        if (is_access && rule.e_tag == ACL_MASK)
            *mode = (*mode & ~(uint32_t)S_IRWXG) | (rule.e_perm & 7U) << 3;
        status = gc_buffer_append(&acl, &rule, sizeof rule);
    }
    if (status == GC_OK) {
        qsort(acl.data + sizeof(acl_header), count, sizeof(acl_rule), compare_rules);
        status = gc_attribute_append(
            attributes,
            (struct gc_attribute){is_access ? GC_ACCESS_ACL : GC_DEFAULT_ACL, acl.data, acl.size});
    }
    gc_buffer_free(&acl);
    return status;
}

gc_status gc_acls_from_entry(struct gc_buffer *attributes, uint32_t *mode,
                             struct archive_entry *entry, struct gc_owners *owners)
{
    gc_status status = append_acl(attributes, mode, entry, ARCHIVE_ENTRY_ACL_TYPE_ACCESS, owners);

    return status == GC_OK
               ? append_acl(attributes, mode, entry, ARCHIVE_ENTRY_ACL_TYPE_DEFAULT, owners)
               : status;
}
