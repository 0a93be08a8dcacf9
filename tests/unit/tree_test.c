/* The parts of io/tree, as other code sees them. tree*.bats have all that the command shows. */
#include <string.h>
#include <sys/stat.h>

#include "io/tree/mirror.h"
#include "io/tree/shares.h"
#include "tests/support/check.h"
#include "tests/support/scratch.h"

static void fail(void *context)
{
    (void)context;
    CHECK(false);
}

static void walk_paths(const char *const *paths,
                       gc_status (*visit)(void *, const struct gc_walk_entry *), void *context)
{
    struct gc_walk_visitor visitor = {.visit = visit, .failed = fail, .context = context};
    struct gc_workers *workers;
    struct gc_walk *walk;

    CHECK_OK(gc_workers_create(&workers, 3));
    CHECK_OK(gc_walk_create(&walk, &(struct gc_walk_rules){0}, &visitor, workers));
    for (; *paths; paths++)
        CHECK_OK(gc_walk_path(walk, *paths, false));
    CHECK_OK(gc_walk_finish(walk));
    gc_walk_destroy(walk);
    gc_workers_destroy(workers);
}

struct order {
    char directory[PATH_MAX]; /* the last one visited, with a slash */
    unsigned directories, files, others;
};

static gc_status check_order(void *context, const struct gc_walk_entry *entry)
{
    struct order *order = context;
    size_t parent = (size_t)(gc_leaf_of(entry->path) - entry->path);

    CHECK(strncmp(order->directory, entry->path, parent) == 0);
    if (S_ISDIR(entry->stat.st_mode)) {
        snprintf(order->directory, sizeof order->directory, "%s/", entry->path);
        order->directories++;
    } else {
        CHECK(strlen(order->directory) == parent);
        *(S_ISREG(entry->stat.st_mode) ? &order->files : &order->others) += 1;
    }
    return GC_OK;
}

/* There are more directories than the walker keeps open, so its window is emptied on the way. */
static void a_walk_finishes_each_directory_before_it_leaves(void)
{
    struct order order = {0};
    char path[64];

    CHECK(mkdir("t", 0700) == 0 && mkfifo("t/fifo", 0600) == 0);
    for (int i = 0; i < 100; i++) {
        snprintf(path, sizeof path, i % 10 == 0 ? "t/%d" : "t/%d/%d", i / 10, i);
        CHECK(mkdir(path, 0700) == 0);
        snprintf(path + strlen(path), 8, "/file");
        scratch_write(path, (const uint8_t *)"x", 1);
    }
    walk_paths((const char *[]){"t", NULL}, check_order, &order);
    CHECK(order.directories == 101 && order.files == 100 && order.others == 1);
}

struct pending {
    struct gc_mirror mirror;
    uint64_t size;
};

static gc_status add_up(void *context, const struct gc_walk_entry *entry)
{
    struct pending *pending = context;
    bool is_pending;
    gc_status status = gc_mirror_add_file(&pending->mirror, entry, &is_pending);

    pending->size += is_pending ? (uint64_t)entry->stat.st_size : 0;
    return status;
}

static uint64_t pending_size(enum gc_existing existing)
{
    struct gc_mirror_options options = {
        .directory = "out", .suffix = {.text = ".enc"}, .existing = existing, .failed = fail};
    struct gc_spool files = {.directory = -1};
    struct pending pending = {.size = 0};

    CHECK_OK(gc_mirror_open(&pending.mirror, &options, &files));
    walk_paths((const char *[]){"old", "new", "new", NULL}, add_up, &pending);
    gc_mirror_close(&pending.mirror);
    gc_spool_close(&files);
    return pending.size;
}

static void only_work_that_will_be_done_is_pending(void)
{
    static const uint8_t data[100];

    CHECK(mkdir("out", 0700) == 0);
    scratch_write("old", data, 100);
    scratch_write("new", data, 20);
    scratch_write("out/old.enc", data, 3);
    CHECK(pending_size(GC_EXISTING_REPLACE) == 120);
    CHECK(pending_size(GC_EXISTING_KEEP) == 20);
}

/* The list is long enough to overflow into a file. The threads take turns, unevenly. */
static void threads_get_each_spooled_entry_once(void)
{
    enum { COUNT = 20000, THREADS = 5 };
    static uint8_t seen[COUNT];
    struct gc_spool spool = {.directory = -1};
    struct gc_entry entry = {0}, again;
    struct gc_shares shares;
    struct gc_group group;
    uint64_t position;

    for (; entry.id.low < COUNT; entry.id.low++) {
        entry.length = (uint16_t)(entry.id.low % 997 == 0 ? PATH_MAX - 1 : entry.id.low % 50);
        memset(entry.path, 'a', entry.length);
        CHECK_OK(gc_spool_add(&spool, &entry));
    }
    CHECK_OK(gc_shares_init(&shares, spool.group_count, THREADS));
    for (size_t turn = 0, index; gc_shares_take(&shares, turn % 7 % THREADS, &index); turn++) {
        CHECK_OK(gc_spool_read_group(&spool, index, &group));
        while (gc_group_next(&group, &entry, &position)) {
            CHECK_OK(gc_spool_read_at(&spool, position, &again));
            CHECK(again.id.low == entry.id.low && strspn(again.path, "a") == entry.length);
            seen[entry.id.low % COUNT]++;
        }
    }
    for (size_t i = 0; i < COUNT; i++)
        CHECK(seen[i] == 1);
    gc_shares_release(&shares);
    gc_spool_close(&spool);
}

int main(void)
{
    scratch_enter();
    RUN(a_walk_finishes_each_directory_before_it_leaves);
    RUN(only_work_that_will_be_done_is_pending);
    RUN(threads_get_each_spooled_entry_once);
    return check_end();
}
