/* gpucrypt unpack: restores, lists or verifies a sealed tar. */
#include "io/archive/unpack.h"

#include <inttypes.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/run/identities.h"
#include "cmd/run/run.h"
#include "cmd/ui/listing.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"

struct unpack {
    struct gc_run_options run;
    struct gc_identities identities;
    const char *directory;
    bool list, check, overwrite, skip_existing, privileged, numeric_owner;

    struct gc_words members;
    struct gc_listing listing;
};

static const struct gc_option unpack_flags[] = {
    {"list", NULL, "Print the members' names; with -v, as tar -tv does",
     GC_FLAG(struct unpack, list)},
    {"check", NULL, "Verify the whole archive and its index, and write nothing",
     GC_FLAG(struct unpack, check)},
    {0},
};

static const struct gc_option restore_flags[] = {
    {"outdir", "DIR", "Restore below DIR (default: the current directory)",
     GC_DIRECTORY(struct unpack, directory)},
    {"overwrite", NULL, "Replace the files that exist", GC_FLAG(struct unpack, overwrite)},
    {"skip-existing", NULL, "Keep the files that exist, and count that as no failure",
     GC_FLAG(struct unpack, skip_existing)},
    {"privileged", NULL, "As root, also restore devices, set-ID bits and capabilities",
     GC_FLAG(struct unpack, privileged)},
    {"numeric-owner", NULL, "Go by the numbers of users and groups, not by their names",
     GC_FLAG(struct unpack, numeric_owner)},
    {0},
};

static const struct gc_option_group groups[] = {
    {"Opening", gc_identity_flags, offsetof(struct unpack, identities)},
    {"Opening", gc_input_flags, offsetof(struct unpack, run)},
    {"Opening", unpack_flags, 0},
    {"Restoring", restore_flags, 0},
    {"Restoring", gc_sync_flags, offsetof(struct unpack, run)},
    GC_PASSWORD_GROUP(struct unpack),
    {"Speed", gc_engine_flags, offsetof(struct unpack, run.engine)},
    {"Messages", gc_report_flags, offsetof(struct unpack, run)},
    {0},
};

static gc_status check_flags(const struct unpack *unpack)
{
    bool restores = unpack->directory || unpack->overwrite || unpack->skip_existing ||
                    unpack->privileged || unpack->run.sync != GC_SYNC_REPLACED;

    if (unpack->list && unpack->check)
        return gc_fail(GC_ERR_ARGUMENT, "-list does not go with -check");
    if ((unpack->list || unpack->check) && restores)
        return gc_fail(GC_ERR_ARGUMENT, "%s writes nothing, so it takes no flag for restoring",
                       unpack->list ? "-list" : "-check");
    if (unpack->check && unpack->members.count > 0)
        return gc_fail(GC_ERR_ARGUMENT, "-check takes no MEMBER; name the archive with -in");
    if (unpack->overwrite && unpack->skip_existing)
        return gc_fail(GC_ERR_ARGUMENT, "-overwrite does not go with -skip-existing");
    if (unpack->privileged && geteuid() != 0)
        return gc_fail(GC_ERR_ARGUMENT, "-privileged needs root");
    if (!unpack->run.in && isatty(STDIN_FILENO))
        return gc_fail(GC_ERR_ARGUMENT, "name the archive with -in, or pipe it in");
    return GC_OK;
}

static gc_status sum_up(const struct unpack *unpack, const struct gc_restore_counts *counts)
{
    uint64_t skipped = unpack->skip_existing ? counts->kept : 0;
    char members[128];

    snprintf(members, sizeof members,
             "%" PRIu64 " restored, %" PRIu64 " skipped, %" PRIu64 " failed", counts->restored,
             skipped, counts->failed);
    if (unpack->run.verbose && !unpack->check)
        gc_note("members      : %s", members);
    if (counts->failed == 0)
        return GC_OK;
    if (unpack->list)
        return gc_fail(GC_ERR_SYSTEM, "not every member was found");
    if (counts->kept > skipped)
        gc_hint("-overwrite replaces the files that exist, and -skip-existing accepts them");
    return gc_fail(GC_ERR_SYSTEM, "not every member was restored: %s", members);
}

static gc_status unpack_members(void *context, struct gc_decompressor_options decompression)
{
    struct gc_run *run = context;
    struct unpack *unpack = run->context;
    struct gc_restore_counts counts = {0};
    struct gc_unpack_options options = {
        .names = unpack->members.words,
        .name_count = unpack->members.count,
        .numeric_owners = unpack->numeric_owner,
        .list = unpack->list ? gc_listing_print : NULL,
        .context = &unpack->listing,
        .restore = {.directory = unpack->directory ? unpack->directory : ".",
                    .is_privileged = unpack->privileged,
                    .output = gc_run_output_options(run),
                    .reports = {gc_report_failure, gc_warn_of_failure}},
    };

    if (unpack->overwrite || unpack->skip_existing)
        options.restore.conflict = unpack->overwrite ? GC_CONFLICT_OVERWRITE : GC_CONFLICT_SKIP;
    gc_status status = gc_unpack(decompression, &options, &counts);
    run->single.output.position = counts.bytes_written; /* for -v */
    return status == GC_OK ? sum_up(unpack, &counts) : status;
}

static void advise(void *context, struct gc_conversion *conversion, const char *path,
                   gc_status status)
{
    struct unpack *unpack = context;

    if (!path && !conversion->key && status == GC_ERR_FORMAT && unpack->members.count > 0)
        gc_hint("operands name members; name the archive with -in");
    if (status == GC_ERR_AUTH && conversion->key && conversion->seekable && !unpack->check)
        gc_hint("to get all that comes before a cut or a damaged index, unpack from a pipe");
    if (!conversion->key || status == GC_ERR_AUTH)
        gc_identities_advise(&unpack->identities, conversion, path, status);
}

/* With -list, -v only lengthens the lines, and no progress line is drawn among them. */
static void prepare_listing(struct unpack *unpack)
{
    gc_listing_init(&unpack->listing, unpack->run.verbose, unpack->numeric_owner);
    unpack->run.verbose = false;
    if (unpack->run.progress == GC_PROGRESS_AUTO)
        unpack->run.progress = GC_PROGRESS_ON_REQUEST;
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    struct unpack *unpack = settings;
    const struct gc_cipher *cipher;
    struct gc_run run = {.options = &unpack->run,
                         .discard = true,
                         .advise = advise,
                         .context = unpack,
                         .in = gc_is_standard_stream(unpack->run.in) ? NULL : unpack->run.in};
    struct gc_compression compression = {
        .audits = unpack->check, .consume = unpack_members, .context = &run};
    struct gc_request request = {.format = &gc_age_format,
                                 .params = &unpack->identities.params,
                                 .direction = GC_DECRYPT,
                                 .compression = &compression};

    unpack->members = arguments->operands;
    if (unpack->list)
        prepare_listing(unpack);
    gc_status status = check_flags(unpack);
    if (status == GC_OK)
        status = gc_cipher_of_aead(&cipher, &gc_aead_age);
    if (status == GC_OK)
        status = gc_run_begin(&run, cipher, GC_DECRYPT);
    if (status == GC_OK)
        status = gc_identities_load(&unpack->identities, &run);
    if (status == GC_OK)
        status = gc_run_convert(&run, request);
    gc_age_keyring_destroy(unpack->identities.params.keyring);
    return gc_run_end(&run, status);
}

const struct gc_command gc_unpack_command = {
    .name = "unpack",
    .summary = "Restore, list or verify an archive",
    .operands = "[MEMBER...]",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct unpack),
    .run = execute,
};
