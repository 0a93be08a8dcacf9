#include "tests/support/scratch.h"

#include <ftw.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/check.h"

static char folder[] = "/tmp/gpucrypt-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *stat, int kind, struct FTW *place)
{
    (void)stat;
    (void)kind;
    (void)place;
    return remove(path);
}

static void leave(void)
{
    CHECK(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

void scratch_enter(void)
{
    CHECK(mkdtemp(folder) && chdir(folder) == 0 && atexit(leave) == 0);
}

void scratch_write(const char *name, const void *bytes, size_t size)
{
    (void)unlink(name); /* truncating would make ext4 flush it */
    FILE *file = fopen(name, "w");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

bool scratch_holds(const char *name, const void *bytes, size_t size)
{
    FILE *file = fopen(name, "r");
    char *held = malloc(size + 1);
    CHECK(file && held);
    bool same = fread(held, 1, size + 1, file) == size && memcmp(held, bytes, size) == 0;
    free(held);
    fclose(file);
    return same;
}

gc_status scratch_transfer(struct gc_transfer transfer, const char *from, const char *to,
                           size_t header_size)
{
    struct gc_input input = {0};
    struct gc_output output = {0};
    uint8_t header[256];
    size_t got;

    (void)unlink(to);
    CHECK_OK(gc_input_open(&input, from));
    CHECK_OK(gc_output_open(&output, to, &(struct gc_output_options){0}));
    CHECK_OK(gc_source_read(input.source, header, header_size, &got));
    CHECK_OK(output.sink->write(output.sink, header, got));
    transfer.may_map = true;
    transfer.input = &input;
    transfer.output = &output;

    gc_status status = gc_transfer_run(&transfer);
    if (status == GC_OK)
        CHECK_OK(gc_output_commit(&output));
    gc_output_release(&output);
    gc_input_close(&input);
    return status;
}
