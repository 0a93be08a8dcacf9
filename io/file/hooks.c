#include "io/file/hooks.h"

static void do_nothing(void)
{
}

static void ignore_cleanup(struct gc_cleanup *cleanup)
{
    (void)cleanup;
}

const struct gc_hooks *gc_hooks_or_none(const struct gc_hooks *hooks)
{
    static const struct gc_hooks none = {do_nothing, do_nothing, ignore_cleanup, ignore_cleanup,
                                         do_nothing};
    return hooks ? hooks : &none;
}
