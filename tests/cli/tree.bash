# What the tests of -outdir share.

FLAGS=(-aes-256-cbc -pbkdf2 -iter 10 -k secret)
E=(gpucrypt enc "${FLAGS[@]}" -threads 4)
# shellcheck disable=SC2034 # the tests use it
D=("${E[@]}" -d)

# files PATH...: makes each, with its own path as its text.
files() {
    for path; do
        mkdir -p -- "$(dirname -- "$path")"
        printf %s "$path" >"$path"
    done
}

# opens_to FILE TEXT: by openssl.
opens_to() {
    [ "$(openssl enc -d "${FLAGS[@]}" -in "$1")" = "$2" ]
}

# has DIRECTORY PATH...: these, in order, are all that it holds but directories.
has() {
    diff <(find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort) <(printf '%s\n' "${@:2}" | grep .)
}

attributes() {
    find "$1" -printf '%P %y %m %T@\n' | sort
}
