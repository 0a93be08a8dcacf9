#include "tests/inject/calls.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#ifdef __x86_64__
#define RESULT rax
#define THIRD_ARGUMENT rdx
#define POLL SYS_poll

static bool skip_call(pid_t thread)
{
    return ptrace(PTRACE_POKEUSER, thread, offsetof(struct user, regs.orig_rax), -1L) == 0;
}
#else
#define RESULT regs[0]
#define THIRD_ARGUMENT regs[2]
#define POLL SYS_ppoll

static bool skip_call(pid_t thread)
{
    int none = -1;
    struct iovec span = {&none, sizeof none};
    return ptrace(PTRACE_SETREGSET, thread, NT_ARM_SYSTEM_CALL, &span) == 0;
}
#endif

static const struct call calls[] = {
    {"open", SYS_openat, EMFILE},
    {"tmpfile", SYS_openat, ENOSPC}, /* with O_TMPFILE */
    {"close", SYS_close, EIO},
    {"read", SYS_read, EIO},
    {"pread", SYS_pread64, EIO},
    {"write", SYS_write, ENOSPC},
    {"pwrite", SYS_pwrite64, ENOSPC},
    {"poll", POLL, ENOMEM},
    {"lseek", SYS_lseek, EIO},
    {"fstat", SYS_fstat, EIO},
    {"stat", SYS_newfstatat, EIO},
    {"fstatfs", SYS_fstatfs, EIO},
    {"readlink", SYS_readlinkat, EIO},
    {"fcntl", SYS_fcntl, EMFILE},
    {"eventfd", SYS_eventfd2, EMFILE},
    {"fallocate", SYS_fallocate, ENOSPC},
    {"ftruncate", SYS_ftruncate, EIO},
    {"sync_file_range", SYS_sync_file_range, EIO},
    {"fdatasync", SYS_fdatasync, EIO},
    {"fsync", SYS_fsync, EIO},
    {"link", SYS_linkat, ENOSPC},
#ifdef SYS_rename
    {"rename", SYS_rename, EIO},
#endif
    {"rename", SYS_renameat, EIO},
    {"rename", SYS_renameat2, EIO},
    {"fchmod", SYS_fchmod, EIO},
    {"fchown", SYS_fchown, EDQUOT},
    {"utimens", SYS_utimensat, EIO},
    {"listxattr", SYS_flistxattr, EIO},
    {"getxattr", SYS_fgetxattr, EIO},
    {"setxattr", SYS_fsetxattr, ENOSPC},
    {"removexattr", SYS_fremovexattr, EIO},
    {"getrandom", SYS_getrandom, ENOSYS},
    {"mmap", SYS_mmap, ENOMEM},
    {"munmap", SYS_munmap, ENOMEM},
    {"mprotect", SYS_mprotect, ENOMEM},
    {"madvise", SYS_madvise, ENOMEM},
    {"mlock", SYS_mlock, ENOMEM},
    {"clone", SYS_clone, EAGAIN},
    {"clone", SYS_clone3, EAGAIN},
    {"sigaction", SYS_rt_sigaction, EINVAL},
};
enum { CALL_COUNT = sizeof calls / sizeof *calls };

const struct call *call_named(const char *name)
{
    for (size_t i = 0; i < CALL_COUNT; i++)
        if (strcmp(calls[i].name, name) == 0)
            return &calls[i];
    return NULL;
}

const struct call *call_made(uint64_t number, const uint64_t arguments[6])
{
    if (number == SYS_openat && (arguments[2] & O_TMPFILE) == O_TMPFILE)
        return call_named("tmpfile");
    for (size_t i = 0; i < CALL_COUNT; i++)
        if ((uint64_t)calls[i].number == number)
            return call_named(calls[i].name);
    return NULL;
}

bool calls_trap(void)
{
    struct sock_filter code[CALL_COUNT + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [CALL_COUNT + 1] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
    };
    struct sock_fprog program = {CALL_COUNT + 3, code};

    for (int i = 0; i < CALL_COUNT; i++)
        code[1 + i] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number,
                                                   CALL_COUNT - i, 0);
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program) == 0;
}

static bool set_register(pid_t thread, size_t offset, uint64_t value)
{
    struct user_regs_struct registers;
    struct iovec span = {&registers, sizeof registers};

    if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &span) != 0)
        return false;
    memcpy((char *)&registers + offset, &value, sizeof value);
    return ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &span) == 0;
}

bool call_fail(pid_t thread, int error)
{
    return skip_call(thread) &&
           set_register(thread, offsetof(struct user_regs_struct, RESULT), -(uint64_t)error);
}

bool call_resize(pid_t thread, uint64_t size)
{
    return set_register(thread, offsetof(struct user_regs_struct, THIRD_ARGUMENT), size);
}
