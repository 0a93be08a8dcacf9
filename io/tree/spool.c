#include "io/tree/spool.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "io/file/temporary.h"

#define HEAD_SIZE offsetof(struct gc_entry, path)
#define fail_to_keep() gc_fail_errno("cannot keep the list of files in a temporary")

gc_status gc_spool_open(struct gc_spool *spool, int directory, const struct gc_hooks *hooks)
{
    struct gc_temporary scratch;
    bool created = gc_temporary_create_scratch(&scratch, directory, hooks);

    *spool = (struct gc_spool){.file = created ? fdopen(scratch.fd, "w+") : tmpfile()};
    if (spool->file)
        return GC_OK;
    gc_status status = fail_to_keep();
    if (created)
        close(scratch.fd);
    return status;
}

void gc_spool_close(struct gc_spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    spool->file = NULL;
}

gc_status gc_spool_add(struct gc_spool *spool, const char *path, const struct stat *file)
{
    struct gc_entry entry;

    entry.id = gc_id_of_file(file);
    entry.size = (uint64_t)file->st_size;
    entry.modified = file->st_mtim;
    entry.mode = file->st_mode;
    entry.length = strlen(path);
    memcpy(entry.path, path, entry.length);

    if (!spool->writing &&
        ((spool->resume = ftello(spool->file)) < 0 || fseeko(spool->file, 0, SEEK_END) != 0))
        return fail_to_keep();
    spool->writing = true;
    spool->count++;
    return fwrite(&entry, HEAD_SIZE + entry.length, 1, spool->file) == 1 ? GC_OK : fail_to_keep();
}

bool gc_spool_has_next(const struct gc_spool *spool)
{
    return spool->next < spool->count;
}

gc_status gc_spool_next(struct gc_spool *spool, struct gc_entry *entry)
{
    if (spool->writing && fseeko(spool->file, spool->resume, SEEK_SET) != 0)
        return fail_to_keep();
    spool->writing = false;
    spool->next++;

    errno = EIO; /* for a temporary that is shorter than what was written */
    if (fread(entry, HEAD_SIZE, 1, spool->file) != 1 || entry->length >= PATH_MAX ||
        fread(entry->path, entry->length, 1, spool->file) != 1)
        return fail_to_keep();
    entry->path[entry->length] = '\0';
    return GC_OK;
}

gc_status gc_spool_rewind(struct gc_spool *spool)
{
    spool->writing = false;
    spool->next = 0;
    return fseeko(spool->file, 0, SEEK_SET) == 0 ? GC_OK : fail_to_keep();
}
