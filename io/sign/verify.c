#include "io/sign/verify.h"

#include <stdlib.h>
#include <string.h>

#include "io/format/sshsig/sums.h"
#include "io/sign/files.h"
#include "io/tree/entry.h"
#include "kernels/base/numbers.h"

/* Signatures */

/* Reads a whole file, and puts a NUL after it. The caller frees *text either way. */
static gc_status read_text(char **text, size_t *size, const char *path, size_t limit, bool follow)
{
    struct gc_input input = {0};

    *text = NULL;
    gc_status status = gc_open_regular(&input, path, follow);
    *size = (size_t)input.stat.st_size;
    if (status == GC_OK && *size > limit)
        status =
            gc_fail(GC_ERR_FORMAT, "%s is larger than the limit of %zu MiB", path, limit >> 20);
    if (status == GC_OK && !(*text = calloc(*size + 1, 1)))
        status = gc_fail_memory();
    if (status == GC_OK)
        status = gc_input_read_at(&input, (uint8_t *)*text, *size, 0);
    gc_input_close(&input);
    return status;
}

/* A signature that names an allowed key. Whether it holds is still to be seen. */
struct claim {
    struct gc_verdict verdict;
    enum gc_hash hash;
};

static gc_status parse_claim(struct claim *claim, struct gc_signature *item,
                             const struct gc_verify *verify, char *text)
{
    const char *namespace = verify->run.namespace;
    const struct gc_allowed_signer *signer;
    struct gc_sshsig parsed;

    gc_status status = gc_sshsig_parse(&parsed, text);
    if (status != GC_OK)
        return status;
    if (!gc_wire_equals(parsed.namespace, namespace))
        return gc_fail(GC_ERR_AUTH, "its namespace is \"%.*s\", not \"%s\"; -n sets that",
                       (int)gc_min(parsed.namespace.size, GC_SSHSIG_MAX_NAMESPACE),
                       (const char *)parsed.namespace.bytes, namespace);
    status = gc_signers_find(&signer, &verify->signers, &parsed, namespace, verify->now);
    if (status != GC_OK)
        return status;

    claim->verdict.who = signer->who;
    claim->hash = parsed.hash;
    item->key = signer->key;
    item->algorithm = parsed.algorithm;
    if (!gc_signature_set(item, parsed.bytes.bytes, parsed.bytes.size))
        return gc_fail(GC_ERR_FORMAT, "the signature's length does not suit its key");
    return gc_sshsig_name_key(claim->verdict.key, &parsed);
}

/* Fills in the item too, but for its message. */
static gc_status read_claim(struct claim *claim, struct gc_signature *item,
                            const struct gc_verify *verify, const char *signed_path, bool follow)
{
    char path[PATH_MAX], *text = NULL;
    size_t size;

    gc_status status = gc_path_join(path, "", signed_path, GC_SSHSIG_SUFFIX);
    if (status == GC_OK)
        status = read_text(&text, &size, path, GC_SSHSIG_MAX_FILE_SIZE, follow);
    if (status == GC_OK && (status = parse_claim(claim, item, verify, text)) != GC_OK)
        gc_explain("%s: %s", path, gc_failure());
    free(text);
    return status;
}

#define fail_invalid(path) \
    gc_fail(GC_ERR_AUTH, "%s does not match its signature: one of them has been changed", path)

/* Files */

struct window {
    struct gc_verify *verify;
    struct gc_file *files;
    struct claim *claims;
    struct gc_signature *items;
    size_t count;
    atomic_size_t next;
};

static gc_status read_file_claim(const struct window *window, size_t i)
{
    const char *path = window->files[i].path;

    gc_status status =
        read_claim(&window->claims[i], &window->items[i], window->verify, path, true);
    if (status != GC_OK && gc_has_signature_suffix(path))
        gc_explain("%s; name the signed file, not its signature", gc_failure());
    return status;
}

static gc_status read_claims(void *context, uint64_t thread)
{
    struct window *window = context;
    struct gc_signing *run = &window->verify->run;

    (void)thread;
    for (size_t i; (i = window->next++) < window->count;) {
        struct gc_file *file = &window->files[i];
        if (file->skipped)
            continue;
        file->skipped = !gc_signing_check(run, read_file_claim(window, i));
        file->hash = window->claims[i].hash;
    }
    return GC_OK;
}

static gc_status verify_window(struct window *window)
{
    struct gc_signing *run = &window->verify->run;
    struct gc_workers *workers = gc_engine_workers(run->engine);
    size_t threads = gc_min(gc_workers_count(workers), gc_descriptor_budget(1));
    struct gc_file *files = window->files;

    gc_status status =
        gc_workers_spread(workers, gc_min(threads, window->count), read_claims, window);
    if (status == GC_OK)
        status = gc_files_digest(run, files, window->count);
    if (status != GC_OK)
        return status;
    for (size_t i = 0; i < window->count; i++)
        if (files[i].skipped)
            window->items[i].key = NULL;
        else
            gc_sshsig_set_message(&window->items[i], run->namespace, files[i].hash,
                                  files[i].digest);

    status = gc_signatures_check(run->engine, window->items, window->count);
    for (size_t i = 0; status == GC_OK && i < window->count; i++) {
        if (files[i].skipped ||
            !gc_signing_check(run, window->items[i].valid ? GC_OK : fail_invalid(files[i].path)))
            continue;
        window->claims[i].verdict.path = files[i].path;
        window->verify->good(window->verify, &window->claims[i].verdict);
        run->done++;
    }
    return status;
}

gc_status gc_verify_files(struct gc_signing *run, struct gc_file *files, size_t count)
{
    struct window window = {(struct gc_verify *)run, files, calloc(count, sizeof *window.claims),
                            calloc(count, sizeof *window.items), .count = count};

    gc_status status = window.claims && window.items ? verify_window(&window) : gc_fail_memory();
    free(window.claims);
    free(window.items);
    return status;
}

/* Directories */

/* A directory's list, once its signature has been found good. */
struct list {
    struct claim claim;
    char *text;
    struct gc_sum *sums;
    size_t count;
};

/* The bytes that are parsed are those that were verified. The caller frees them either way. */
static gc_status read_list(struct list *list, const struct gc_verify *verify, const char *directory)
{
    const struct gc_signing *run = &verify->run;
    struct gc_signature item = {0};
    uint8_t digest[GC_MAX_DIGEST_SIZE];
    char path[PATH_MAX];
    size_t size;

    gc_status status = gc_path_join(path, directory, GC_SUMS_NAME, "");
    if (status == GC_OK)
        status = read_claim(&list->claim, &item, verify, path, run->rules.follow);
    if (status == GC_OK)
        status = read_text(&list->text, &size, path, GC_MAX_SUMS_SIZE, run->rules.follow);
    if (status == GC_OK)
        status = gc_hash_bytes(digest, list->claim.hash, list->text, size);
    if (status != GC_OK)
        return status;

    gc_sshsig_set_message(&item, run->namespace, list->claim.hash, digest);
    status = gc_signatures_check(run->engine, &item, 1);
    if (status != GC_OK || !item.valid)
        return status != GC_OK ? status : fail_invalid(path);
    status = gc_sums_parse(&list->sums, &list->count, list->text, size);
    return status == GC_OK ? GC_OK : gc_fail(status, "%s: %s", path, gc_failure());
}

struct differences {
    size_t changed, missing, extra;
};

static void report_difference(struct gc_signing *run, size_t *count, const char *path,
                              const char *text)
{
    ++*count;
    gc_signing_check(run, gc_fail(GC_ERR_AUTH, "%s: %s", path, text));
}

/*
 * Skips all but the regular files that are listed. A name in the list only selects among those that
 * the walk found, so one with ".." or a link in it leads nowhere.
 */
static void compare_names(struct differences *differences, struct list *list,
                          const struct gc_contents *contents)
{
    struct gc_signing *run = contents->run;
    struct gc_verdict *verdict = &list->claim.verdict;

    for (size_t i = 0; i < contents->files.count; i++)
        contents->files.items[i].skipped = true;
    for (const struct gc_sum *sum = list->sums; sum < list->sums + list->count; sum++) {
        struct gc_file *file = gc_contents_find(contents, sum->name);
        char path[PATH_MAX];

        if (file)
            file->skipped = false;
        else if (!gc_signing_check(run, gc_path_join(path, verdict->path, sum->name, "")))
            differences->missing++;
        else if (gc_walk_excludes(contents->walk, path))
            verdict->excluded++;
        else
            report_difference(run, &differences->missing, path, "missing");
    }
    for (size_t i = 0; i < contents->files.count; i++) {
        struct gc_file *file = &contents->files.items[i];

        if (file->skipped && !gc_sums_is_own_name(file->path + contents->prefix_size))
            report_difference(run, &differences->extra, file->path, "extra");
        if (!file->skipped && !S_ISREG(file->mode))
            report_difference(run, &differences->changed, file->path,
                              S_ISLNK(file->mode) ? "changed: it is a symbolic link"
                                                  : "changed: it is a special file");
        file->skipped |= !S_ISREG(file->mode);
        file->hash = GC_SHA256;
        run->meter->total += file->skipped ? 0 : file->size;
    }
}

static void compare_digests(struct differences *differences, struct list *list,
                            const struct gc_contents *contents)
{
    for (const struct gc_sum *sum = list->sums; sum < list->sums + list->count; sum++) {
        const struct gc_file *file = gc_contents_find(contents, sum->name);

        if (!file || file->skipped)
            continue;
        list->claim.verdict.listed++;
        if (memcmp(file->digest, sum->digest, GC_SUM_SIZE) != 0)
            report_difference(contents->run, &differences->changed, file->path, "changed");
    }
}

static gc_status compare(struct gc_signing *run, struct list *list)
{
    const struct gc_verdict *verdict = &list->claim.verdict;
    struct differences found = {0};
    struct gc_contents contents;
    uint64_t failures = run->failures;

    gc_status status = gc_contents_read(&contents, run, verdict->path);
    if (status == GC_OK) {
        compare_names(&found, list, &contents);
        status = gc_files_digest(run, contents.files.items, contents.files.count);
    }
    if (status == GC_OK)
        compare_digests(&found, list, &contents);
    gc_contents_release(&contents);

    if (status != GC_OK)
        return status;
    if (found.changed + found.missing + found.extra > 0)
        return gc_fail(
            GC_ERR_AUTH,
            "%s differs from the list that %s signed: %zu changed, %zu missing, %zu extra",
            verdict->path, *verdict->who ? verdict->who : verdict->key, found.changed,
            found.missing, found.extra);
    if (run->failures > failures)
        return gc_fail(GC_ERR_SYSTEM, "%s could not be read in full", verdict->path);
    if (verdict->listed == 0)
        return gc_fail(GC_ERR_ARGUMENT, "%s: every file in its list is excluded", verdict->path);
    return GC_OK;
}

gc_status gc_verify_directory(struct gc_signing *run, const char *path)
{
    const struct gc_verify *verify = (struct gc_verify *)run;
    struct list list = {.claim.verdict.path = path};

    gc_status status = read_list(&list, verify, path);
    if (status == GC_OK)
        status = compare(run, &list);
    if (gc_signing_check(run, status)) {
        verify->good(verify, &list.claim.verdict);
        run->done++;
    }
    free(list.sums);
    free(list.text);
    return GC_OK;
}
