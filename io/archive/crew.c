#include "io/archive/crew.h"

#include <stdlib.h>

#include "io/tree/cursor.h"
#include "io/tree/entry.h"

enum {
    ORDERS_PER_BUNDLE = 32,
    BUNDLES_PER_WORKER = 4,
    MAX_BUNDLES = 256,
    DESCRIPTORS_PER_BUNDLE = 4
};

struct bundle {
    struct gc_task task;
    const struct gc_crew_options *options;
    size_t count;
    size_t blocks; /* of the decompressor, that no earlier bundle uses */
    struct gc_order orders[ORDERS_PER_BUNDLE];
};

struct gc_crew {
    struct gc_crew_options options;
    struct gc_workers *workers;
    const struct gc_block *last_block;
    size_t blocks; /* that the bundles keep in memory */
    uint64_t submitted, retired;
    size_t capacity;
    struct bundle bundles[];
};

gc_status gc_crew_create(struct gc_crew **crew, const struct gc_crew_options *options)
{
    struct gc_workers *workers = gc_decompressor_options(options->from)->workers;
    size_t capacity = gc_min(gc_min(BUNDLES_PER_WORKER * gc_workers_count(workers), MAX_BUNDLES),
                             gc_descriptor_budget(DESCRIPTORS_PER_BUNDLE));
    struct gc_crew *made = *crew = calloc(1, sizeof *made + capacity * sizeof *made->bundles);

    if (!made)
        return gc_fail_memory();
    made->options = *options;
    made->workers = workers;
    made->capacity = capacity;
    return GC_OK;
}

void gc_crew_destroy(struct gc_crew *crew)
{
    free(crew);
}

gc_status gc_order_write(const struct gc_order *order, struct gc_output *output)
{
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < order->view_count; i++)
        status = output->sink->write(output->sink, order->views[i].bytes, order->views[i].size);
    return status;
}

static gc_status write_file(const struct gc_place *place, const struct gc_order *order)
{
    struct gc_output output = {0};
    struct gc_outcome outcome;

    gc_status status = gc_place_open_file(place, &output);
    if (status == GC_OK)
        status = gc_order_write(order, &output);
    gc_outcome_save(&outcome, status == GC_OK ? gc_place_commit_file(place, &output) : status);
    gc_output_release(&output);
    return gc_outcome_restore(&outcome);
}

static gc_status carry_out(const struct gc_order *order, struct gc_cursor *cursor,
                           struct gc_place_rules *rules)
{
    const struct gc_member *member = order->member;
    struct gc_name path;

    gc_status status = gc_member_path(&path, member->name);
    if (status != GC_OK)
        return status;
    if (!gc_cursor_enter(cursor, &path))
        return gc_fail_to_restore(member);

    struct gc_place place = {rules, member, cursor->fd, path.text + path.leaf, order->replaces};
    return member->type == GC_MEMBER_FILE ? write_file(&place, order) : gc_place_node(&place);
}

static void run_bundle(void *context)
{
    struct bundle *bundle = context;
    const struct gc_crew_options *options = bundle->options;
    struct gc_cursor cursor;

    gc_cursor_init(&cursor, options->root);
    for (struct gc_order *order = bundle->orders; order < bundle->orders + bundle->count; order++) {
        gc_take_errno();
        gc_status status = carry_out(order, &cursor, options->rules);
        order->is_done = status == GC_OK;
        if (!order->is_done)
            options->failed(options->context, order->member, status);
    }
    gc_cursor_release(&cursor);
}

uint64_t gc_crew_open_bundle(const struct gc_crew *crew)
{
    return crew->submitted + 1;
}

static struct bundle *open_bundle(struct gc_crew *crew)
{
    return &crew->bundles[crew->submitted % crew->capacity];
}

static void submit(struct gc_crew *crew)
{
    struct bundle *bundle = open_bundle(crew);

    bundle->options = &crew->options;
    bundle->task = (struct gc_task){.run = run_bundle, .context = bundle};
    gc_workers_submit(crew->workers, &bundle->task);
    crew->submitted++;
}

/* Passes on an earlier failure. */
static gc_status retire(struct gc_crew *crew, gc_status status)
{
    const struct gc_crew_options *options = &crew->options;
    struct bundle *bundle = &crew->bundles[crew->retired++ % crew->capacity];

    gc_workers_wait(crew->workers, &bundle->task);
    for (struct gc_order *order = bundle->orders; order < bundle->orders + bundle->count; order++) {
        if (status == GC_OK)
            status = options->retired(options->context, order);
        gc_decompressor_drop(options->from, order->views, order->view_count);
        free(order->member);
    }
    crew->blocks -= bundle->blocks;
    bundle->count = bundle->blocks = 0;
    return status;
}

gc_status gc_crew_add(struct gc_crew *crew, const struct gc_order *order)
{
    struct bundle *bundle = open_bundle(crew);
    gc_status status = GC_OK;

    bundle->orders[bundle->count++] = *order;
    for (size_t i = 0; i < order->view_count; i++) {
        bundle->blocks += order->views[i].block != crew->last_block;
        crew->last_block = order->views[i].block;
    }
    if (bundle->count < ORDERS_PER_BUNDLE && bundle->blocks == 0)
        return GC_OK;

    crew->blocks += bundle->blocks;
    submit(crew);
    while (crew->submitted - crew->retired == crew->capacity ||
           crew->blocks > gc_min(gc_workers_count(crew->workers), crew->capacity) + 2)
        status = retire(crew, status);
    return status;
}

gc_status gc_crew_wait(struct gc_crew *crew, uint64_t number)
{
    gc_status status = GC_OK;

    if (number > crew->submitted && open_bundle(crew)->count > 0)
        submit(crew);
    while (crew->retired < gc_min(number, crew->submitted))
        status = retire(crew, status);
    return status;
}
