/* What the survey of a tree tells its caller. tree*.bats have all that the command shows. */
#include <sys/stat.h>

#include "io/tree/tree.h"
#include "tests/support/check.h"
#include "tests/support/scratch.h"

static void add_up(void *total, uint64_t size)
{
    *(uint64_t *)total += size;
}

static uint64_t pending_size(bool skip_existing)
{
    uint64_t total = 0;
    struct gc_tree tree;
    struct gc_tree_options options = {.directory = "out",
                                      .suffix = {.text = ".enc"},
                                      .skip_existing = skip_existing,
                                      .pending = add_up,
                                      .context = &total};

    CHECK_OK(gc_tree_open(&tree, &options));
    CHECK_OK(gc_tree_add(&tree, "old"));
    CHECK_OK(gc_tree_add(&tree, "new"));
    CHECK_OK(gc_tree_add(&tree, "new"));
    gc_tree_close(&tree);
    return total;
}

static void only_work_that_will_be_done_is_pending(void)
{
    static const uint8_t data[100];

    CHECK(mkdir("out", 0700) == 0);
    scratch_write("old", data, 100);
    scratch_write("new", data, 20);
    scratch_write("out/old.enc", data, 3);
    CHECK(pending_size(false) == 120);
    CHECK(pending_size(true) == 20);
}

int main(void)
{
    scratch_enter();
    RUN(only_work_that_will_be_done_is_pending);
    return check_end();
}
