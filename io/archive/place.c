#include "io/archive/place.h"

#include <fcntl.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "io/archive/acl.h"
#include "io/file/descriptor.h"
#include "io/file/destination.h"
#include "io/file/temporary.h"

/* Attributes */

/* What receives them: an open file or, if `fd` is -1, the entry `leaf` of the place's directory. */
struct object {
    const struct gc_place *place;
    int fd;
    const char *leaf;
};

enum { PROC_PATH_SIZE = 32 + NAME_MAX };

enum kind { OWNER, EXTENDED_ATTRIBUTE, MODE, ACL, TIME };

/* A file system that lacks a kind of attribute refuses it for every file, so it is told once. */
static gc_status excuse(const struct object *object, enum kind kind)
{
    static const char *const names[] = {"owner", "extended attributes", "mode", "ACL", "time"};
    struct gc_place_rules *rules = object->place->rules;
    const char *name = object->place->member->name;

    if (!gc_is_refusal(errno) && errno != ERANGE && errno != E2BIG)
        return gc_fail_errno("cannot restore the %s of %s", names[kind], name);
    if (!(atomic_fetch_or(&rules->warned, 1U << kind) & 1U << kind)) {
        gc_explain_errno("cannot restore the %s of %s, and perhaps of others", names[kind], name);
        rules->reports.warn();
    }
    return GC_OK;
}

static void warn_of_privilege(const struct gc_place *place, const char *what)
{
    gc_explain("%s is restored without its %s, which only root restores, with -privileged",
               place->member->name, what);
    place->rules->reports.warn();
}

static bool set_owner(const struct object *object)
{
    const struct gc_member *member = object->place->member;

    return (object->fd >= 0 ? fchown(object->fd, member->uid, member->gid)
                            : fchownat(object->place->directory, object->leaf, member->uid,
                                       member->gid, AT_SYMLINK_NOFOLLOW)) == 0;
}

static bool set_mode(const struct object *object, mode_t mode)
{
    return (object->fd >= 0
                ? fchmod(object->fd, mode)
                : fchmodat(object->place->directory, object->leaf, mode, AT_SYMLINK_NOFOLLOW)) == 0;
}

static bool set_time(const struct object *object)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, object->place->member->modified};

    return (object->fd >= 0 ? futimens(object->fd, times)
                            : utimensat(object->place->directory, object->leaf, times,
                                        AT_SYMLINK_NOFOLLOW)) == 0;
}

/* The calls for extended attributes take no directory. */
static const char *path_of(char path[PROC_PATH_SIZE], const struct object *object)
{
    snprintf(path, PROC_PATH_SIZE, "/proc/self/fd/%d/%s", object->place->directory, object->leaf);
    return path;
}

static bool set_attribute(const struct object *object, const struct gc_attribute *attribute)
{
    const char *name = attribute->name;
    char path[PROC_PATH_SIZE];

    return (object->fd >= 0 ? fsetxattr(object->fd, name, attribute->value, attribute->size, 0)
                            : lsetxattr(path_of(path, object), name, attribute->value,
                                        attribute->size, 0)) == 0;
}

/* Asking first spares a write to the journal. For a file, rclone says with EIO that it has none. */
static bool remove_attribute(const struct object *object, const char *name)
{
    char path[PROC_PATH_SIZE];
    int fd = object->fd;

    if ((fd >= 0 ? fgetxattr(fd, name, NULL, 0)
                 : lgetxattr(path_of(path, object), name, NULL, 0)) >= 0)
        return (fd >= 0 ? fremovexattr(fd, name) : lremovexattr(path, name)) == 0;
    return errno == ENODATA || errno == EOPNOTSUPP || errno == ENOSYS ||
           (errno == ENOENT && fd < 0) /* no /proc */ || (errno == EIO && gc_is_on_fuse(fd));
}

/* The default ACL of the directory above may have let in users whom the member kept out. */
static gc_status drop_inherited_acls(const struct object *object)
{
    bool is_directory = object->place->member->type == GC_MEMBER_DIRECTORY;

    return remove_attribute(object, GC_ACCESS_ACL) &&
                   (!is_directory || remove_attribute(object, GC_DEFAULT_ACL))
               ? GC_OK
               : excuse(object, ACL);
}

static gc_status set_extended_attributes(const struct object *object)
{
    const struct gc_place *place = object->place;
    struct gc_attribute attribute;
    gc_status status = GC_OK;

    for (size_t at = 0; status == GC_OK && gc_attribute_next(place->member, &at, &attribute);)
        if (!place->rules->is_privileged && strcmp(attribute.name, "security.capability") == 0)
            warn_of_privilege(place, "capabilities");
        else if (!gc_is_acl(&attribute) && !set_attribute(object, &attribute))
            status = excuse(object, EXTENDED_ATTRIBUTE);
    return status;
}

/* The group bits of a file with an ACL are its mask, and would give the group too much without. */
static gc_status set_permissions(const struct object *object, bool has_its_owner)
{
    const struct gc_place *place = object->place;
    mode_t mode = place->member->mode;
    struct gc_attribute attribute;
    gc_status status = drop_inherited_acls(object);

    if (place->member->type != GC_MEMBER_DIRECTORY && mode & (S_ISUID | S_ISGID)) {
        if (!place->rules->is_privileged)
            warn_of_privilege(place, "set-ID bits");
        if (!place->rules->is_privileged || !has_its_owner)
            mode &= ~(mode_t)(S_ISUID | S_ISGID);
    }
    for (size_t at = 0; status == GC_OK && gc_attribute_next(place->member, &at, &attribute);) {
        if (!gc_is_acl(&attribute) || set_attribute(object, &attribute))
            continue;
        status = excuse(object, ACL);
        if (strcmp(attribute.name, GC_ACCESS_ACL) == 0)
            mode &= ~(mode_t)S_IRWXG;
    }
    return status != GC_OK || set_mode(object, mode) ? status : excuse(object, MODE);
}

/* A change of owner clears capabilities and set-ID bits, and a mode may forbid the other steps. */
static gc_status set_attributes(const struct gc_place *place, int fd, const char *leaf)
{
    const struct object object = {place, fd, leaf};
    bool has_its_owner = place->rules->sets_owners && set_owner(&object);

    gc_status status = has_its_owner || !place->rules->sets_owners ? GC_OK : excuse(&object, OWNER);
    if (status == GC_OK)
        status = set_extended_attributes(&object);
    if (status == GC_OK && place->member->type != GC_MEMBER_SYMLINK)
        status = set_permissions(&object, has_its_owner);
    return status != GC_OK || set_time(&object) ? status : excuse(&object, TIME);
}

gc_status gc_place_finish_directory(const struct gc_place *place)
{
    int fd = TEMP_FAILURE_RETRY(openat(place->directory, ".", O_RDONLY | O_CLOEXEC));

    if (fd < 0)
        return gc_fail_to_restore(place->member);
    gc_status status = set_attributes(place, fd, "");
    close(fd);
    return status;
}

/* Files */

static struct gc_output_options options_for(const struct gc_place *place)
{
    struct gc_output_options options = place->rules->output;

    options.private = true; /* so that the commit leaves the attributes as we set them */
    options.exclusive = !place->replaces;
    return options;
}

gc_status gc_place_open_file(const struct gc_place *place, struct gc_output *output)
{
    struct gc_output_options options = options_for(place);

    return gc_output_open_entry(output, place->directory, place->leaf, place->member->name,
                                &options);
}

gc_status gc_place_commit_file(const struct gc_place *place, struct gc_output *output)
{
    gc_status status = set_attributes(place, output->fd, "");

    if (status == GC_OK && (status = gc_output_commit(output)) == GC_OK)
        place->rules->bytes_written += output->position;
    return status;
}

/* Other entries */

gc_status gc_place_examine(const struct gc_place *place, bool *exists)
{
    struct gc_output_options options = options_for(place);
    struct gc_destination to;

    gc_status status = gc_destination_open_entry(&to, place->directory, place->leaf,
                                                 place->member->name, &options);
    *exists = to.kind != GC_TO_NEW;
    gc_destination_close(&to);
    return status;
}

gc_status gc_place_clear(const struct gc_place *place)
{
    bool exists;
    gc_status status = gc_place_examine(place, &exists);

    if (status == GC_OK && exists && unlinkat(place->directory, place->leaf, 0) != 0)
        return gc_fail_to_restore(place->member);
    return status;
}

static gc_status make_entry(const struct gc_place *place, const char *leaf, int from_directory,
                            const char *from_leaf)
{
    const struct gc_member *member = place->member;
    int directory = place->directory;

    if (from_leaf)
        return TEMP_FAILURE_RETRY(linkat(from_directory, from_leaf, directory, leaf, 0)) == 0
                   ? GC_OK
                   : gc_fail_to_restore(member);
    if (TEMP_FAILURE_RETRY(
            member->type == GC_MEMBER_SYMLINK
                ? symlinkat(member->target, directory, leaf)
                : mknodat(directory, leaf, gc_member_format(member) | 0600, member->size)) != 0)
        return gc_fail_to_restore(member);

    gc_status status = set_attributes(place, -1, leaf);
    if (status != GC_OK)
        unlinkat(directory, leaf, 0);
    return status;
}

static gc_status replace_entry(const struct gc_place *place, int from_directory,
                               const char *from_leaf)
{
    char hidden[GC_HIDDEN_NAME_SIZE];

    if (!gc_make_hidden_name(hidden))
        return gc_fail_to_restore(place->member);
    gc_status status = make_entry(place, hidden, from_directory, from_leaf);
    if (status != GC_OK)
        return status;
    if (TEMP_FAILURE_RETRY(renameat(place->directory, hidden, place->directory, place->leaf)) != 0)
        status = gc_fail_to_restore(place->member);
    unlinkat(place->directory, hidden, 0); /* a rename between links to one file leaves both */
    return status;
}

static gc_status place_entry(const struct gc_place *place, int from_directory,
                             const char *from_leaf)
{
    const struct gc_hooks *hooks = gc_hooks_or_none(place->rules->output.hooks);
    bool exists;

    gc_status status = gc_place_examine(place, &exists);
    if (status != GC_OK)
        return status;
    hooks->hold();
    status = exists ? replace_entry(place, from_directory, from_leaf)
                    : make_entry(place, place->leaf, from_directory, from_leaf);
    hooks->release();
    return status;
}

gc_status gc_place_node(const struct gc_place *place)
{
    if (gc_member_is_device(place->member) && !place->rules->is_privileged)
        return gc_fail(GC_ERR_UNSUPPORTED,
                       "%s is a device, which only root restores, with -privileged",
                       place->member->name);
    return place_entry(place, -1, NULL);
}

gc_status gc_place_hard_link(const struct gc_place *place, int directory, const char *leaf)
{
    return place_entry(place, directory, leaf);
}
