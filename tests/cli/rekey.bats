#!/usr/bin/env bats
# rekey. age seals the inputs and opens the results.
load helpers
load age
load promise
load mounts

REKEY=(gpucrypt rekey -i x25519 -R new.pub)

# fixture SIZE [COPY...]: plain, sealed, its copies, and the keys x25519 and new.
fixture() {
    local copy
    sealed "$1"
    [[ -f new ]] || new_key x25519 new
    for copy in "${@:2}"; do
        mkdir -p -- "$(dirname -- "$copy")"
        cp -- sealed "$copy"
    done
}

is_rekeyed() {
    local file
    for file; do
        age -d -i new <"$file" | cmp - plain
        run ! age -d -i x25519 -o /dev/null <"$file"
    done
}

@test "only the new key opens the result, at every chunk boundary and in every pipeline" {
    for size in 0 1 $CHUNK $((CHUNK + 1)) $((3 * CHUNK)); do
        for pipeline in $PIPELINES; do
            fixture "$size" f
            "${REKEY[@]}" -pipeline "$pipeline" -bufsize 64K f
            is_rekeyed f
        done
    done
}

@test "every back end rekeys a file of many jobs" {
    for backend in $(backends); do
        fixture 3000000 f
        "${REKEY[@]}" -backend "$backend" f
        is_rekeyed f
    done
}

@test "the file key is fresh: the old header does not open the new payload" {
    fixture 100 f
    "${REKEY[@]}" f
    { head -c $((X25519_START - 16)) sealed && tail -c +$((X25519_START - 15)) f; } >spliced
    [[ $(wc -c <spliced) == "$(wc -c <sealed)" ]]
    run ! age -d -i x25519 spliced
}

@test "it keeps the mode, owner and armor, and changes the time by whole seconds" {
    fixture 200000
    age -a -R x25519.pub -o f plain
    chmod 440 f
    ((EUID != 0)) || chown 54321:54322 f
    before=$(stat -c '%a %u %g %s' f) time=$(stat -c %Y f)
    "${REKEY[@]}" f
    prints "$before" stat -c '%a %u %g %s' f
    (($(stat -c %Y f) > time))
    prints '-----BEGIN AGE ENCRYPTED FILE-----' head -n 1 f
    is_rekeyed f
}

@test "-pass is the old passphrase, and -newpass the new" {
    only_in_full
    fixture 100 f
    fails_with 'new passphrase is empty' gpucrypt rekey -i x25519 -newpass pass: f
    fails_with 'does not go with' "${REKEY[@]}" -newpass pass:one f
    fails_with 'with -r or -R' setsid -w gpucrypt rekey -i x25519 f
    cmp f sealed
    gpucrypt rekey -i x25519 -newpass pass:one f
    printf 'one\ntwo\n' >both
    fails_with 'would not change' gpucrypt rekey -pass file:both -newpass file:./both f
    gpucrypt rekey -pass stdin -newpass stdin f <both
    gpucrypt rekey -pass pass:two -R new.pub f
    is_rekeyed f
}

@test "a tree is done in place, once for each file, whatever its names" {
    names=(t/a.age t/d/e/b.age $'t/new\nline.age' 't/ -*.age' $'t/\xff.age' -)
    fixture 100 "${names[@]}" t/other t/skip.age
    ln -s a.age t/link.age
    run -0 "${REKEY[@]}" -v -exclude 'skip*' -- t t/a.age t/link.age ./t/d -
    [[ $output == *'6 written, 2 skipped, 0 failed'* && -L t/link.age ]]
    is_rekeyed "${names[@]}"
    cmp t/other sealed
    cmp t/skip.age sealed
}

@test "what no key opens, or is damaged or hard-linked, is named and left alone" {
    fixture 200000 t/{good,middle,short,linked}.age
    flip t/middle.age 70000
    truncate -s $((X25519_START + SEALED_CHUNK)) t/short.age
    ln t/linked.age t/twin.age
    age -R new.pub -o t/done.age plain
    : >t/empty.age
    cp -a t before
    fails_with '1 written, 0 skipped, 6 failed' "${REKEY[@]}" t
    for name in middle short linked twin 'done' empty; do [[ $output == *"t/$name.age"* ]]; done
    diff -r -x good.age before t
    is_rekeyed t/good.age

    "${REKEY[@]}" -i new t/{good,done}.age
    is_rekeyed t/{good,done}.age
}

@test "an identity file is never rekeyed by the run that reads it" {
    fixture 100 t/f.age
    lock secret <x25519 >t/key.age
    cp t/key.age key.age
    fails_with 'same file as an identity' gpucrypt rekey -i t/key.age -pass pass:secret -R new.pub t
    cmp t/key.age key.age
    is_rekeyed t/f.age
}

@test "a bind-mounted file is not overwritten" {
    needs_mounts
    fixture 100 f mounted
    # shellcheck disable=SC2016 # the script's own arguments
    fails_with 'mount point' with_mounts 'mount --bind mounted f; "$@"' "${REKEY[@]}" f
    cmp mounted sealed
    [[ -z $(find . -name '.gpucrypt*') ]]
}

@test "a read-only file is replaced, but not one in a closed directory or of another owner" {
    needs_root
    fixture 100 read-only closed/f others
    chmod 400 read-only
    chmod 500 closed
    prepare_user
    chown 0 others
    chmod 666 others
    fails_with '1 written, 0 skipped, 2 failed' "${AS_USER[@]}" "${REKEY[@]}" read-only closed/f others
    is_rekeyed read-only
    cmp closed/f sealed
    cmp others sealed
}

@test "a file that changes during the run is left as it then is" {
    needs_tracing
    for change in 'cp plain g; mv g f' 'cat plain >f' 'ln f twin'; do
        fixture 100 f
        fails_with 'f was changed' inject log "fdatasync:1:!$change; cp f wanted" -- "${REKEY[@]}" f
        cmp f wanted
    done
}

@test "the new file is flushed before the rename, unless -nosync is given" {
    needs_tracing
    fixture 100 f g
    inject log -- "${REKEY[@]}" f
    prints $'fdatasync\nrename' grep -Ex 'fdatasync|rename' log
    inject log -- "${REKEY[@]}" -nosync g
    prints rename grep -Ex 'fdatasync|rename' log
}

@test "it works on FUSE, where a file must be closed before it is replaced" {
    mount_fuse bindfs m
    fixture 200000 m/f.age
    "${REKEY[@]}" m
    prints f.age ls -A m.store
    is_rekeyed m/f.age
}

@test "each signature that must be made again is named, once" {
    fixture 100 t/d/{a,b}.age t/u/c.age
    touch t/d/a.age.sig t/{,d/,u/}SHA256SUMS.sig t/u/c.age.sig
    cd t/d
    gpucrypt rekey -i ../../x25519 -R ../../new.pub -- *.age 2>"$SCRATCH/said"
    awk '/must be made again/ { print $3 }' "$SCRATCH/said" | xargs realpath --relative-to .. | LC_ALL=C sort |
        diff - <(printf '%s\n' SHA256SUMS.sig d/SHA256SUMS.sig d/a.age.sig)
}

@test "whichever call fails or is interrupted, the file is wholly old or wholly new" {
    needs_no_sanitizer "the sanitizers end the run when one of their own calls fails"
    needs_tracing
    fixture 150000 before/f
    mkdir after
    age -R new.pub -o after/f plain
    chmod 640 {before,after}/f
    cat >digest <<END
#!/bin/sh
cmp -s f "$PWD/sealed" && echo old || age -d -i "$PWD/new" f | cksum
END
    chmod +x digest
    export DIGEST=$PWD/digest
    command=("${REKEY[@]}" -backend "$BACKEND" -threads 2 -bufsize 64K work/f)
    sweep fail -- "${command[@]}" -pipeline mmap
    CALLS='p?read|write|fdatasync|link|rename' sweep fail -- "${command[@]}"
    CALLS='write|fdatasync|link|rename' sweep SIGKILL -- "${command[@]}"
    report_faults
}
