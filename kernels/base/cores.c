#include "kernels/base/cores.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"

/* Reads up to two numbers. What is missing, or is no positive number ("max", "-1"), reads as 0. */
static void read_numbers(uint64_t numbers[2], const char *directory, const char *name)
{
    char path[PATH_MAX + 32], line[64] = "", *rest;

    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    long long first = strtoll(line, &rest, 10), second = strtoll(rest, NULL, 10);
    numbers[0] = first > 0 ? (uint64_t)first : 0;
    numbers[1] = second > 0 ? (uint64_t)second : 0;
}

static unsigned quota_in(const char *directory, int version)
{
    uint64_t quota[2], period[2];

    read_numbers(quota, directory, version == 2 ? "cpu.max" : "cpu.cfs_quota_us");
    if (version == 1) {
        read_numbers(period, directory, "cpu.cfs_period_us");
        quota[1] = period[0];
    }
    return quota[0] && quota[1] ? gc_min(gc_units(quota[0], quota[1]), UINT_MAX) : UINT_MAX;
}

/* Every ancestor's quota binds too. In a container, only the root of the path may exist. */
static unsigned quota_along(const char *root, char *group, int version)
{
    char directory[PATH_MAX];
    unsigned cores = UINT_MAX;

    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(directory, sizeof directory, "%s%s%s", root, version == 2 ? "" : "/cpu", group);
        cores = gc_min(cores, quota_in(directory, version));
    }
    return cores;
}

unsigned gc_cgroup_cores(const char *membership_file, const char *cgroup_root)
{
    char line[PATH_MAX];
    unsigned cores = UINT_MAX;
    FILE *file = fopen(membership_file, "re");

    while (file && fgets(line, sizeof line, file)) { /* ID:CONTROLLER,...:GROUP */
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        for (char *name; group && (name = strsep(&controllers, ",")) != NULL;)
            if (!*name || strcmp(name, "cpu") == 0)
                cores = gc_min(cores, quota_along(cgroup_root, group, *name ? 1 : 2));
    }
    if (file)
        fclose(file);
    return cores;
}

unsigned gc_core_count(void)
{
    cpu_set_t allowed[8]; /* one holds 1024 CPUs, and the kernel refuses a set that is too small */
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    return gc_min((unsigned)CPU_COUNT_S(sizeof allowed, allowed),
                  gc_cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
}
