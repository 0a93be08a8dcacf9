#!/usr/bin/env bats
# sign and verify. ssh-keygen and sha256sum are the references.
load helpers
load age
load promise

SIGN=(gpucrypt sign -i ed25519)
VERIFY=(gpucrypt verify -R signers)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    new_key ed25519
    new_key rsa2048
    new_key ed25519 other
    { echo "alice $(<ed25519.pub)" && echo "bob $(<rsa2048.pub)"; } >signers
}

keys() {
    unset SSH_AUTH_SOCK
    cp -p "$BATS_FILE_TMPDIR"/* .
}

# reference KEY FILE [FLAG...]: ssh-keygen's signature, on standard output.
reference() {
    ssh-keygen -q -Y sign -f "$1" -n file "${@:3}" <"$2"
}

# A directory t whose names are hard to list.
make_tree() {
    local name seed=0
    mkdir -p t/d/e t/empty
    for name in a d/b d/e/SHA256SUMS - ' *x ' 'back\slash' $'new\nline' $'cr\r' $'\xff'; do
        seed=$((seed + 1))
        sample $((seed * seed * 2000)) "$seed" >"t/$name"
    done
    : >t/nothing
}

@test "signatures equal ssh-keygen's byte for byte, on every back end" {
    keys
    sizes=(0 1 32768 32769 131072 300000)
    for size in "${sizes[@]}"; do sample "$size" >f && mv f "$size"; done
    for key in ed25519 rsa2048; do
        for size in "${sizes[@]}"; do reference "$key" "$size" >"$size.wanted"; done
        for backend in $(backends); do
            [[ $backend != opencl ]] || is_full || continue # PoCL takes long to compile these
            rm -f ./*.sig
            gpucrypt sign -i "$key" -backend "$backend" -keys-on-gpu "${sizes[@]}"
            for size in "${sizes[@]}"; do cmp "$size.sig" "$size.wanted"; done
            "${VERIFY[@]}" -backend "$backend" "${sizes[@]}"
        done
    done
}

@test "verify prints ssh-keygen's line for its signatures, with either hash, and no line for a changed file" {
    keys
    for key in alice:ed25519 bob:rsa2048; do
        for hash in sha256 sha512; do
            name=${key%:*}-$hash
            echo "$name" | tee "$name" >"bad-$name"
            reference "${key#*:}" "$name" -O "hashalg=$hash" | tee "$name.sig" >"bad-$name.sig"
            flip "bad-$name" 1
            echo "$name: $(ssh-keygen -Y verify -f signers -I "${key%:*}" -n file -s "$name.sig" <"$name")"
        done
    done >wanted
    run -1 --separate-stderr "${VERIFY[@]}" {bad-,}{alice,bob}-sha{256,512}
    diff wanted - <<<"$output"
    # shellcheck disable=SC2154 # bats sets stderr
    prints 4 grep -c 'bad-.* does not match its signature' <<<"$stderr"
}

@test "the namespace must match, and the key must be allowed" {
    keys
    echo text >f
    "${SIGN[@]}" -n git f
    ssh-keygen -q -Y verify -f signers -I alice -n git -s f.sig <f
    "${VERIFY[@]}" -n git f
    fails_with 'namespace is "git", not "file"' "${VERIFY[@]}" f
    fails_with 'not among the allowed signers' gpucrypt verify -n git -R other.pub f
    gpucrypt verify -n git -R other.pub -R ed25519.pub f | grep -F "for $(cut -d' ' -f3 ed25519.pub) with"
    fails_with '-n takes' "${SIGN[@]}" -n '' f
    fails_with 'holds a private key' gpucrypt verify -R ed25519 f
    fails_with 'cannot read other.pub.sig' "${VERIFY[@]}" other.pub
}

@test "each line of allowed_signers is judged as ssh-keygen judges it" {
    keys
    echo text >f
    "${SIGN[@]}" f
    accepted=0
    while read -r prefix; do
        echo "$prefix $(<ed25519.pub)" >signers
        wanted=0
        ssh-keygen -q -Y verify -f signers -I alice -n file -s f.sig <f || wanted=1
        run "-$wanted" "${VERIFY[@]}" f
        accepted=$((accepted + 1 - wanted))
    done <<'END'
bob,al*
"alice,carol"
!alice
#alice
alice namespaces="git"
alice NAMESPACES="git,f?l*"
alice namespaces="*,!file"
alice namespaces=file
alice namespaces="file",namespaces="file"
alice valid-after="20200101"
alice valid-after="29990101Z"
alice valid-before="202001011200"
alice valid-after="20200101",valid-before="29990101120000Z"
alice valid-before="29991301"
alice cert-authority
alice unknown="x"
END
    ((accepted == 5))
}

@test "a marker from known_hosts or authorized_keys is not taken for a principal" {
    keys
    echo text >f
    "${SIGN[@]}" f
    for marker in @revoked @cert-authority cert-authority; do
        echo "$marker $(<ed25519.pub)" >signers
        fails_with 'does not start with a principal' "${VERIFY[@]}" f
    done
}

@test "keys, signers and signatures work as editors save them" {
    keys
    echo text >f
    reference ed25519 f >wanted
    resave() { printf '\xef\xbb\xbf%s' "$(sed 's/$/ \r/' "$1")" >"$2"; }
    resave ed25519 key
    gpucrypt sign -i key f
    cmp f.sig wanted
    resave wanted f.sig
    resave signers saved
    gpucrypt verify -R saved f | grep 'for alice with'
    iconv -t UTF-16 signers >saved
    fails_with UTF-16 gpucrypt verify -R saved f
    head -n 3 wanted >f.sig
    fails_with 'cut short' "${VERIFY[@]}" f
}

@test "a key that cannot sign is refused, and the key is never the output" {
    keys
    echo text >f
    new_key x25519
    new_key ecdsa
    fails_with 'age identity cannot sign' gpucrypt sign -i x25519 f
    fails_with 'cannot use ECDSA' gpucrypt sign -i ecdsa f
    fails_with 'not an Ed25519 or RSA key' gpucrypt sign -i f f
    fails_with 'no ssh-agent' gpucrypt sign -i ed25519.pub f
    [[ ! -e f.sig ]]
    cp ed25519 f.sig
    fails_with 'same file as the signing key' gpucrypt sign -i f.sig f
    cmp ed25519 f.sig
}

@test "a sealed key, and a signature or a list given in place of what it covers, get advice" {
    keys
    mkdir t
    echo text | tee f >t/a
    gpucrypt seal -R other.pub -in ed25519 -out key.age
    fails_with 'key.age is sealed; pipe it' gpucrypt sign -i key.age f
    gpucrypt open -i other key.age | gpucrypt sign -i - f t
    fails_with 'name the signed file' "${VERIFY[@]}" f.sig
    "${VERIFY[@]}" t/SHA256SUMS 2>said
    grep 'were not checked' said
    "${VERIFY[@]}" t f 2>said
    [[ ! -s said ]]
}

@test "a key under a passphrase signs with -pass" {
    keys
    echo text >f
    reference ed25519 f >wanted
    ssh-keygen -q -p -a 1 -P '' -N secret -f ed25519
    fails_with passphrase "${SIGN[@]}" -pass pass:wrong f
    [[ ! -e f.sig ]]
    "${SIGN[@]}" -pass pass:secret f
    cmp f.sig wanted
}

@test "ssh-agent signs for a public key, and for a locked one that it holds" {
    keys
    echo text >f
    for key in ed25519 rsa2048; do reference "$key" f >"$key.wanted"; done
    cp ed25519 locked
    ssh-keygen -q -p -a 1 -P '' -N secret -f locked
    ssh-agent -a "$PWD/agent" bash -ec '
        ssh-add -q ed25519 rsa2048
        gpucrypt sign -i rsa2048.pub f; cmp f.sig rsa2048.wanted
        gpucrypt sign -i ed25519.pub f; cmp f.sig ed25519.wanted; rm f.sig
        setsid -w gpucrypt sign -i locked f; cmp f.sig ed25519.wanted
        gpucrypt sign -i other.pub f 2>said || ssh-agent -k >/dev/null' 3>&-
    grep 'does not hold' said
    SSH_AUTH_SOCK=$PWD/gone fails_with 'cannot reach ssh-agent' gpucrypt sign -i other.pub f
}

@test "a shell's * may bring the signatures along, and a link in their place is not written through" {
    keys
    mkdir t
    echo text | tee t/a t/b >precious
    ln -s ../precious t/a.sig
    "${SIGN[@]}" t/*
    "${SIGN[@]}" t/*
    prints text cat precious
    prints 't/a t/a.sig t/b t/b.sig' echo t/*
    "${VERIFY[@]}" t/* | cut -d: -f1 | diff - <(printf 't/%s\n' a b)
}

@test "a .sig that is not an SSH signature is replaced only with -overwrite" {
    keys
    mkdir t
    echo text | tee f t/a f.sig t/SHA256SUMS.sig >precious
    for path in f t; do fails_with 'is not an SSH signature; -overwrite' "${SIGN[@]}" "$path"; done
    cmp f.sig precious
    cmp t/SHA256SUMS.sig precious
    [[ ! -e t/SHA256SUMS ]]
    "${SIGN[@]}" -overwrite f t
    "${VERIFY[@]}" f t
}

@test "a directory's list and signature are those of sha256sum and ssh-keygen" {
    keys
    make_tree
    (cd t && find . -type f -printf '%P\0' | LC_ALL=C sort -z | sed -z 's|^-$|./-|' | xargs -0 sha256sum --) >wanted
    "${SIGN[@]}" t
    cmp t/SHA256SUMS wanted
    reference ed25519 wanted | cmp - t/SHA256SUMS.sig
    (cd t && sha256sum --strict --quiet -c SHA256SUMS)
    "${VERIFY[@]}" t/ | grep 'for alice with ED25519 .* over 10 files'

    echo more >t/a
    fails_with '-overwrite replaces it' "${SIGN[@]}" t
    cmp t/SHA256SUMS wanted
    "${SIGN[@]}" -overwrite t t/d t/a t
    "${VERIFY[@]}" t t/d t/a
}

@test "verify reads lists in the other forms of sha256sum" {
    keys
    make_tree
    for flag in --tag --binary; do
        (cd t && find . -type f ! -path './SHA256SUMS*' -exec sha256sum "$flag" {} + >SHA256SUMS)
        reference rsa2048 t/SHA256SUMS -O hashalg=sha256 >t/SHA256SUMS.sig
        "${VERIFY[@]}" t | grep 'for bob with RSA .* over 10 files'
    done
    echo junk >>t/SHA256SUMS
    reference ed25519 t/SHA256SUMS >t/SHA256SUMS.sig
    fails_with 'line 11 is not' "${VERIFY[@]}" t
}

@test "every changed, missing and extra entry is named, but only under a good signature" {
    keys
    make_tree
    "${SIGN[@]}" t
    flip t/a 100
    flip t/$'\xff' 150000
    mv t/d/b outside
    ln -s ../../outside t/d/b
    rm t/nothing
    ln -s nowhere t/link
    mkfifo t/empty/fifo
    touch t/d/.gpucrypt-0123456789abcdef
    fails_with 'that alice signed: 3 changed, 1 missing, 3 extra' "${VERIFY[@]}" t
    for line in a:\ changed '\xff: changed' d/b:\ changed nothing:\ missing {link,empty/fifo,d/.gpucrypt-0123456789abcdef}:\ extra; do
        [[ $output == *"t/$line"* ]]
    done
    [[ $output != *Good* ]]

    flip t/SHA256SUMS 0
    fails_with 'SHA256SUMS does not match its signature' "${VERIFY[@]}" t
    [[ $output != *extra* ]]
}

@test "nothing outside the directory is read without -follow" {
    keys
    mkdir t outside
    echo text | tee t/a >outside/f
    ln -s ../outside t/link
    (cd t && sha256sum a ../outside/f "$SCRATCH/outside/f" link/f >SHA256SUMS)
    reference ed25519 t/SHA256SUMS >t/SHA256SUMS.sig
    fails_with '0 changed, 3 missing, 1 extra' "${VERIFY[@]}" t

    "${SIGN[@]}" -overwrite -follow t
    fails_with '0 changed, 1 missing, 1 extra' "${VERIFY[@]}" t
    mv t/SHA256SUMS list
    ln -s ../list t/SHA256SUMS
    fails_with 'SHA256SUMS is a symbolic link' "${VERIFY[@]}" t
    "${VERIFY[@]}" -follow t | grep 'over 2 files'
    rm t/SHA256SUMS
    mkfifo t/SHA256SUMS
    fails_with 'not a regular file' timeout 20 "${VERIFY[@]}" t
}

@test "links and special files are errors unless followed or excluded, and so is an empty list" {
    keys
    mkdir -p t/d
    fails_with 'no file to list' "${SIGN[@]}" t
    echo text | tee t/a >t/b
    ln -s a t/link
    mkfifo t/d/fifo
    fails_with 't/link is a symbolic link' "${SIGN[@]}" t
    fails_with 't/d/fifo is a special file' "${SIGN[@]}" -follow t
    fails_with 'neither a file nor a directory' "${SIGN[@]}" t/d/fifo
    fails_with 'no file to list' "${SIGN[@]}" -exclude 't/*' t
    [[ ! -e t/SHA256SUMS && ! -e t/SHA256SUMS.sig ]]
    "${SIGN[@]}" -follow -exclude d t
    fails_with 't/d/fifo: extra' "${VERIFY[@]}" -follow t
    "${VERIFY[@]}" -exclude d -exclude link t | grep -F 'over 2 files (1 more excluded)'
    fails_with 'every file in its list is excluded' "${VERIFY[@]}" -exclude 't/*' t
    fails_with 'nothing was verified' "${VERIFY[@]}" -exclude t t
}

@test "more files than one batch holds are all signed and verified" {
    only_in_full
    keys
    mkdir t
    (cd t && seq 16500 | split -l 1 -a 4)
    "${SIGN[@]}" t
    (cd t && sha256sum --strict --quiet -c SHA256SUMS)
    "${VERIFY[@]}" t | grep 'over 16500 files'
    find t -name 'x*' >list
    "${SIGN[@]}" -files-from list
    "${VERIFY[@]}" -files-from list | wc -l | grep -x 16500
    reference ed25519 "$(tail -n 1 list)" | cmp - "$(tail -n 1 list).sig"
}

@test "whichever call fails, a signature is wholly old or wholly new, and no list is partial" {
    needs_no_sanitizer "the sanitizers end the run when one of their own calls fails"
    needs_tracing
    keys
    mkdir before after
    sample 40000 | tee before/f >after/f
    reference other before/f >before/f.sig
    reference ed25519 after/f >after/f.sig
    CALLS='openat|p?read|write|fdatasync|link|rename' sweep fail -- "${SIGN[@]}" -backend cpu work/f

    rm after/f.sig before/f.sig
    "${SIGN[@]}" after
    MOST=3 CALLS='getdents|p?read|write' sweep fail -- "${SIGN[@]}" -backend cpu work
    report_faults
}
