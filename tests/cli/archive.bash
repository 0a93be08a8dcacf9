# What the tests of pack and unpack share. age, zstd, GNU tar and bsdtar are the references.
load age
load promise

# shellcheck disable=SC2034 # the tests use them
PACK=(gpucrypt pack -R x25519.pub) UNPACK=(gpucrypt unpack -i x25519)

# A fixed pair of keys, and a locale in which tar takes names as UTF-8.
archive_setup() {
    SCRATCH=$(mktemp -d)
    cd "$SCRATCH" || return
    cp "$ROOT/tests/releases/1.0.0/keys/x25519" .
    age-keygen -y x25519 >x25519.pub
    export LC_ALL=C.UTF-8
}

# seal_as FILE: seals standard input with age.
seal_as() {
    age -R x25519.pub -o "$1"
}

# put PATH...: makes each, with its own path as its text.
put() {
    local path
    for path; do
        [[ $path != */* ]] || mkdir -p -- "${path%/*}"
        printf %s "$path" >"$path"
    done
}

# holds_only DIRECTORY PATH...: these, in order, are all that it holds but directories.
holds_only() {
    find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort | diff - <(printf '%s\n' "${@:2}" | grep .)
}

# every_kind: the tree t.
every_kind() {
    local long
    long=$(printf %0200d 0)
    put t/file t/d/e/deep "t/$long/$long/$long" $'t/latin-\xe9' t/été $'t/e\xcc\x81' $'t/line\nfeed' \
        't/-dash *' t/acl t/attribute t/linked t/closed/inside
    mkdir t/empty t/sticky t/inherits
    : >t/nothing
    sample 100000 >t/random
    ln t/linked t/d/link
    ln "t/$long/$long/$long" t/d/long-link
    ln -s file t/symlink
    ln -s "/nowhere/$long"$'\xff' t/dangling
    ln -s $'latin-\xe9' t/to-latin
    mkdir $'t/folder-\xe9'
    mkfifo t/fifo
    truncate -s 30M t/hole t/holes
    printf middle | dd of=t/holes bs=1M seek=3 conv=notrunc status=none
    printf end | dd of=t/ends-in-data bs=1M seek=20 status=none
    setfattr -n user.binary -v 0x00ff0a t/attribute || skip "no extended attributes here"
    setfattr -n user.note -v kept t/d
    setfacl -m u:12345:rw,g:root:r t/acl
    setfacl -d -m u:12345:rwx t/inherits
    ((EUID != 0)) || chown -h 54321:3000000 t/file t/symlink t/d t/fifo
    chmod 1777 t/sticky
    chmod 400 t/attribute
    chmod 555 t/closed
    touch -d '2300-01-01 00:00:00.000000001' t/random
    touch -d '1969-07-20 20:17:40' t/nothing
    touch -h -d '2001-02-03 04:05:06.123456789' t/symlink t/d
}

# describe DIRECTORY: all that an archive keeps of the tree t in it.
describe() (
    cd "$1" || exit
    export LC_ALL=C
    find t -printf '%p %y %m %U:%G %n %T@ %l' \( -type f -printf ' %s' -o -true \) -printf '\n' | sort
    find t -type f -size +1M -printf '%p %b\n' | awk '{ print $1, $2 < 200 ? "sparse" : "full" }' | sort
    find t -type f -exec cksum {} + | sort
    find t -print0 | sort -z | xargs -0 getfattr -hd -m '^(user|system)\.' -e hex
)

same_tree() {
    describe "$1" >got
    describe . | diff -a - got
}
