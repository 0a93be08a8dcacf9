# For the tests that exit 0 means a complete output, and that any other exit changes no file.
# $BACKEND chooses the back end.

export BACKEND=${BACKEND:-cpu}
export PIPELINES='sequential queue mmap'
# shellcheck disable=SC2034 # the tests use it
ENC=(gpucrypt enc -aes-128-ecb -K "$KEY128" -backend "$BACKEND" -threads 2 -bufsize 65536)

# LeakSanitizer cannot work under a tracer, nor without /proc.
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0

# fixtures [SIZE]: plain, its ciphertext by openssl, an old file, and an empty folder for outputs.
fixtures() {
    sample "${1:-200000}" >plain
    openssl enc -aes-128-ecb -K "$KEY128" -in plain -out cipher
    sample 70000 2 >old
    mkdir -p work
}

# holds FILE: work/ has one entry, out, with the bytes of FILE.
holds() {
    [[ $(ls -A work) == out ]] && cmp work/out "$1"
}

holds_nothing() {
    [[ -z $(ls -A work) ]]
}

needs() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

needs_root() {
    ((EUID == 0)) || skip "needs root"
}

needs_tracing() {
    inject /dev/null -- true || skip "ptrace or seccomp is not permitted"
}

needs_mounts() {
    unshare -rm mount -t tmpfs none "$PWD" || skip "a mount namespace is not permitted"
}

needs_no_sanitizer() {
    if grep -q '^GPUCRYPT_SANITIZE:STRING=.' "$BUILD/CMakeCache.txt"; then
        skip "$1"
    fi
}

# with_mounts SCRIPT COMMAND...: runs the script in a mount namespace, with the command as "$@".
with_mounts() {
    unshare -rm bash -ec "$1" - "${@:2}"
}

# Sets AS_USER to a prefix that drops root's privileges, and gives that user this folder.
prepare_user() {
    AS_USER=(env)
    ((EUID == 0)) || return 0
    mkdir bin
    cp "$BUILD/gpucrypt" bin
    chown -R 54321:54321 .
    AS_USER=(setpriv --reuid=54321 --regid=54321 --clear-groups
        env "PATH=$PWD/bin:/usr/bin:/bin" "HOME=$PWD" "XDG_CACHE_HOME=$PWD/cache")
    "${AS_USER[@]}" true || skip "cannot change user"
}

# scene new|replaced|linked RESULT: the before/ and after/ of a sweep that writes work/out.
scene() {
    rm -rf before after
    mkdir before after
    cp old before/other
    cp old after/other
    cp "$2" after/out
    [[ $1 != new ]] || return 0

    cp old before/out
    chmod 640 {before,after}/out
    ((EUID != 0)) || chown 54321:54322 {before,after}/out
    setfattr -n user.note -v kept before/out 2>/dev/null || true # more calls, where there can be
    [[ $1 == linked ]] || return 0

    ln before/out before/link
    ln after/out after/link
}

# sweep ACTION [RULE]... -- COMMAND...: see inject/sweep. Adds to $FAULTS.
sweep() {
    local count
    count=$("$ROOT/tests/inject/sweep" "$@") || return
    FAULTS=$((${FAULTS:-0} + count))
}

report_faults() {
    echo "# $FAULTS faults injected" >&3
}
