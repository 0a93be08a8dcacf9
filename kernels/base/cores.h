#ifndef GC_CORES_H
#define GC_CORES_H

/* How many cores the process may keep busy, by its affinity and its cgroups' quotas. At least 1. */
unsigned gc_core_count(void);

/* The tightest quota, in cores, of the cgroups that a file like /proc/self/cgroup lists. */
unsigned gc_cgroup_cores(const char *membership_file, const char *cgroup_root);

#endif
