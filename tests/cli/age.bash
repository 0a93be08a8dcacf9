# What the tests of seal, open, keygen and inspect share. age and ssh-keygen are the references.

export CHUNK=65536 SEALED_CHUNK=65552
export X25519_START=184 # the header for one X25519 recipient, and the nonce

# new_key KIND [NAME]: the private key NAME and its recipient NAME.pub. NAME is KIND by default.
new_key() {
    local name=${2:-$1}
    case $1 in
    x25519) age-keygen -o "$name" 2>/dev/null && age-keygen -y "$name" >"$name.pub" ;;
    rsa*) ssh-keygen -q -t rsa -b "${1#rsa}" -N '' -f "$name" ;;
    *) ssh-keygen -q -t "$1" -N '' -f "$name" ;;
    esac
}

# sealed SIZE: the files plain and sealed, and the key x25519 that age sealed it to.
sealed() {
    [[ -f x25519 ]] || new_key x25519
    sample "$1" >plain
    age -R x25519.pub -o sealed plain
}

# armor: of the age file on standard input.
armor() {
    echo '-----BEGIN AGE ENCRYPTED FILE-----'
    base64 -w 64
    echo '-----END AGE ENCRYPTED FILE-----'
}

# flip FILE OFFSET: changes one bit in place.
flip() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N 1 "$1")
    printf %b "\\x$(printf %02x $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# Puts age 1.3.1 first on PATH. scripts/test installs it.
use_recent_age() {
    [[ -x $ROOT/build-recent/bin/age ]] || skip "conda-forge's age and OpenSSL are not installed"
    PATH=$ROOT/build-recent/bin:$PATH
}

# The same, with a libcrypto that has ML-KEM.
use_recent_age_and_libcrypto() {
    use_recent_age
    export LD_LIBRARY_PATH=$ROOT/build-recent/lib
}

# Some builds of OpenSSH refuse any libcrypto but the system's.
ssh-keygen() {
    env -u LD_LIBRARY_PATH ssh-keygen "$@"
}

# Writes the identity `mock`, whose recipient is $MOCK, for the plugin in tests/plugins/.
use_mock_plugin() {
    export MOCK=age1mock1ddjhjnv26hn MOCK_LOG=$PWD/heard
    PATH=$ROOT/tests/plugins:$PATH
    echo AGE-PLUGIN-MOCK-1DDJHJW4AV0A >mock
}
