#include "io/archive/member.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"

static const struct {
    enum gc_member_type type;
    mode_t format;
} types[] = {
    {GC_MEMBER_FILE, S_IFREG},
    {GC_MEMBER_DIRECTORY, S_IFDIR},
    {GC_MEMBER_SYMLINK, S_IFLNK},
    {GC_MEMBER_FIFO, S_IFIFO},
    {GC_MEMBER_CHARACTER_DEVICE, S_IFCHR},
    {GC_MEMBER_BLOCK_DEVICE, S_IFBLK},
};

enum gc_member_type gc_member_type_of(mode_t mode)
{
    for (size_t i = 0; i < GC_COUNT(types); i++)
        if (types[i].format == (mode & S_IFMT))
            return types[i].type;
    return 0;
}

mode_t gc_member_format(const struct gc_member *member)
{
    for (size_t i = 0; i < GC_COUNT(types); i++)
        if (types[i].type == member->type)
            return types[i].format;
    return S_IFREG;
}

gc_status gc_member_path(struct gc_name *path, const char *name)
{
    struct gc_name directory;

    if (strnlen(name, PATH_MAX) == PATH_MAX)
        return gc_fail(GC_ERR_FORMAT, "%.200s...: the name is too long", name);
    for (const char *dots = name; (dots = strstr(dots, "..")); dots++)
        if ((dots == name || dots[-1] == '/') && (dots[2] == '/' || dots[2] == '\0'))
            return gc_fail(GC_ERR_FORMAT, "%s: a name with \"..\" in it is not restored", name);

    gc_status status = gc_name_directory(&directory, name);
    path->length = path->leaf = 0;
    path->text[0] = '\0';
    if (status == GC_OK && directory.length > 0)
        gc_name_as_entry(path, &directory);
    return status;
}

uint64_t gc_member_data_size(const struct gc_member *member)
{
    uint64_t size = 0;

    for (size_t i = 0; i < member->region_count; i++)
        size += member->regions[i].size;
    return size;
}

struct gc_member *gc_member_copy(const struct gc_member *member)
{
    struct gc_member *copy = malloc(sizeof *copy + strlen(member->name) + strlen(member->target) +
                                    2 + member->attributes_size);

    if (!copy)
        return NULL;
    char *name = (char *)(copy + 1), *target = stpcpy(name, member->name) + 1;
    char *attributes = stpcpy(target, member->target) + 1;
    if (member->attributes_size > 0)
        memcpy(attributes, member->attributes, member->attributes_size);

    *copy = *member;
    copy->name = name;
    copy->target = target;
    copy->user = copy->group = "";
    copy->attributes = (uint8_t *)attributes;
    copy->regions = NULL;
    copy->region_count = 0;
    return copy;
}

/* Each is stored as its size, its value, and its name with the NUL. */
gc_status gc_attribute_append(struct gc_buffer *list, struct gc_attribute attribute)
{
    gc_status status = gc_buffer_append(list, &attribute.size, sizeof attribute.size);

    if (status == GC_OK)
        status = gc_buffer_append(list, attribute.value, attribute.size);
    return status == GC_OK ? gc_buffer_append(list, attribute.name, strlen(attribute.name) + 1)
                           : status;
}

bool gc_attribute_next(const struct gc_member *member, size_t *at, struct gc_attribute *attribute)
{
    if (*at == member->attributes_size)
        return false;

    const uint8_t *stored = member->attributes + *at;
    memcpy(&attribute->size, stored, sizeof attribute->size);
    attribute->value = stored + sizeof attribute->size;
    attribute->name = (const char *)attribute->value + attribute->size;
    *at += sizeof attribute->size + attribute->size + strlen(attribute->name) + 1;
    return true;
}
