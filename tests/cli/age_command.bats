#!/usr/bin/env bats
# Tables of command lines, run through age 1.3.1 and through `gpucrypt age`. They must agree on the
# exit code, on standard output, and on every file; a sealed one counts by its stanzas and content.
load helpers
load age

make_files() {
    use_recent_age_and_libcrypto
    mkdir files ours theirs
    ln -s "$BUILD/gpucrypt" ours/age
    ln -s "$BUILD/gpucrypt" ours/age-keygen
    ln -s "$ROOT"/build-recent/bin/age{,-keygen} theirs/
    cd files || return
    use_mock_plugin
    unset MOCK_LOG
    echo AGE-SECRET-KEY-1GFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPQ4EGAEX >key
    age-keygen -y key >key.pub
    age-keygen -pq 2>/dev/null >pq
    age-keygen -y pq >pq.pub
    new_key x25519 other
    new_key ed25519
    new_key ecdsa
    cp ed25519 locked && ssh-keygen -q -p -N secret -a 1 -f locked >/dev/null
    cat key pq >../all
    R=$(<key.pub) SSH=$(<ed25519.pub)
    export R SSH

    echo 'two words' >plain
    echo precious >old
    age -R key.pub -o sealed plain
    age -R key.pub -a -o armored plain
    age -R key.pub -o nothing /dev/null
    age -R pq.pub -o for-pq plain
    age -R ed25519.pub -o for-ssh plain
    age -r "$MOCK" -o for-mock plain
    # `key`, under the passphrase "secret" and an scrypt cost of 2.
    cat >key.age <<'END'
-----BEGIN AGE ENCRYPTED FILE-----
YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IHNjcnlwdCA0ZTJlY1QvdklIRTNhZDZl
WkE3ZFNnIDIKU2NUNDkvc215aWNmcGhBbEF3UzcwaGN1NWtORkl4YXhySTY0TmlU
UFhCcwotLS0gcmRzSkI0VGFIT05GTmIzYVZWSjFraC9EQ01HRzVJNWwvWG0va2R0
MEd0bwrHL/PPO6NsyTnYTQzslq0wYSs/CToZpC6RHU7mmXuY22/22/pUxdrVM1QK
Ve5IQzLQA6pSRGjn6J3h15GcNvUHspPGb/KjBO48aYQa+2eL9c1e/T6zSCji/oln
EddIT7nd0E3MsZk+zq8ysA==
-----END AGE ENCRYPTED FILE-----
END
    cd ..
}

# describe FILE: what two right answers have in common.
describe() {
    local line
    IFS= read -r line <"$1" || true
    case $line in
    age-encryption.org/v1 | '-----BEGIN AGE ENCRYPTED FILE-----')
        echo "$line"
        sed -n '/^--- /q; s/^-> \([^ ]*\).*/\1/p' "$1" | sort
        age -d -i all -i files/ed25519 -i files/mock "$1"
        ;;
    '# created: '*) sed -E '1s/[0-9-]{10}T[0-9:]{8}(Z|[+-][0-9:]{5})$/TIME/; s/1[^1]+$/1.../' "$1" ;;
    *) cat "$1" ;;
    esac
}

# outcome ours|theirs LINE [STEP...]: runs a shell's line in a copy of the files, and describes all
# that came of it. With steps, it runs on a terminal, of whose text only the prompts must agree.
outcome() {
    local code=0 name
    rm -rf work && cp -pR files work
    if (($# > 2)); then
        (cd work && PATH=$SCRATCH/$1:$PATH on-terminal "${@:3}" -- bash -c "$2") >screen
        tail -n 1 screen
        grep -aoE 'two words|: secret' screen || true # the plaintext, and an echoed passphrase
    else
        (cd work && PATH=$SCRATCH/$1:$PATH setsid -w bash -o pipefail -c "$2") </dev/null >stdout 2>stderr || code=$?
        echo "exit $code, $([[ -s stderr ]] && echo with || echo without) a message"
        describe stdout
    fi
    for name in $(diff -qrN files work | awk '{ print $4 }'); do
        stat -c '%n %a' "$name"
        describe "$name"
    done
}

# Each line of standard input is EXIT~LINE~STEP~STEP...
agree() {
    local fields wrong=0
    make_files
    while IFS='~' read -ra fields; do
        outcome theirs "${fields[@]:1}" >expected </dev/null
        outcome ours "${fields[@]:1}" >got </dev/null
        if ! diff -a expected got || ! grep -aq "exit ${fields[0]}," got; then
            echo "wanted exit ${fields[0]} and no difference from: ${fields[1]}"
            wrong=1
        fi
    done
    return $wrong
}

@test "encrypting agrees with age" {
    agree <<'END'
0~age -r $R plain
0~age -r $R <plain
0~age --encrypt --recipient $R --armor --output out -- plain
0~age -recipient=$R -a=false -o=old - <plain
0~age -a=true -r "$SSH" -R key.pub -o - plain
0~age -r $R -o '' '' <plain
0~age --recipients-file - -o out plain <key.pub
0~age -r $R -o first -o second /dev/null
0~cat ecdsa.pub key.pub | age -R - plain
0~age -R pq.pub plain
0~age -e -i key -i ed25519 -r $MOCK plain
0~age -e --identity pq plain
0~age -e -i locked plain
0~age -e -j mock plain
1~age
1~age plain
1~age -i key plain
1~age -p plain
1~age -p -r $R plain
1~age -e -p -i key plain
1~age -r $R plain -a
1~age -r $R missing
1~age -r ${R%?}q -o old plain
1~age -r key.pub plain
1~age -R ecdsa.pub plain
1~age -R key plain
1~age -R - <key.pub
1~age -R pq.pub -r $R -o old plain
1~age -r $R -o plain plain
1~age -R key.pub -o key.pub plain
1~age -r $R -o missing/out plain
1~age -e -j ../mock plain
1~age -e -j absent plain
END
}

@test "decrypting agrees with age" {
    agree <<'END'
0~age -d -i key sealed
0~age --decrypt --identity other -i key -o old <armored
0~age -d -i - -o out nothing <key
0~age -d -i pq for-pq
0~age -d -i ed25519 for-ssh
0~age -d -i locked -i key sealed
0~age -d -i mock for-mock
0~age -d -j mock for-mock
1~age -d -j mock sealed
1~age -d sealed
1~age -d -i other -o old sealed
1~age -d -i key -o old plain
1~head -c -1 sealed | age -d -i key
1~age -d -i key key.age
1~echo secret | age -d key.age
1~age -d -i locked for-ssh
1~age -d -i missing sealed
1~age -d -i key.pub sealed
1~age -d -i key -o key sealed
1~age -d -e -i key sealed
1~age -d -a -i key armored
1~age -d -p key.age
1~age -d -r $R -i key sealed
1~age -d -i key sealed armored
END
}

@test "bad flags and age-keygen agree with age" {
    agree <<'END'
0~age -h
0~age --help -x
0~age --help=true
0~age-keygen -y '' <key
1~age –d -i key sealed
0~age --version | wc -l
2~age -x
2~age -da -i key sealed
2~age --dec -i key sealed
2~age -a=maybe -r $R plain
2~age -d -i
0~age-keygen
0~age-keygen -pq
0~age-keygen --output new 2>log && [[ $(<log) == "Public key: $(age-keygen -y new)" ]] && rm log
0~umask 022; age-keygen 2>&1 >new | grep -c warning
0~age-keygen -y key
0~cat pq key | age-keygen -y -o out
0~age-keygen -h
0~age-keygen -version | wc -l
1~age-keygen -o old
1~age-keygen -y -o old key
1~age-keygen new
1~age-keygen -y key pq
1~age-keygen -y -pq pq
1~age-keygen -y key.pub
1~age-keygen -y mock
2~age-keygen -x
END
}

@test "prompts and output on a terminal agree with age" {
    agree <<'END'
0~age -d -o out key.age~expect=Enter passphrase: ~hidden~line=secret
1~age -d -o old key.age~expect=Enter passphrase: ~hidden~line=wrong
1~age -d -o old key.age~expect=Enter passphrase: ~hidden~line=
0~age -d -i key.age sealed~expect=Enter passphrase for ~hidden~line=secret
0~age -e -i key.age -o out plain~expect=Enter passphrase for ~hidden~line=secret
0~age -d -i locked for-ssh~expect=Enter passphrase for "locked": ~hidden~line=secret
1~age -d -i locked for-ssh~expect=Enter passphrase for "locked": ~hidden~line=wrong
1~age -d -i locked sealed~keys=
1~age -p -o old plain~expect=Enter passphrase (leave empty to autogenerate a secure one): ~hidden~line=secret~expect=Confirm passphrase: ~hidden~line=other
1~age -r $R plain~keys=
0~age -r $R -o - plain~expect=age-encryption.org/v1
0~age -r $R -a plain~expect=-----END AGE
0~age -d -i key sealed~keys=
1~printf 'two words\033[m' | age -r $R | age -d -i key~keys=
1~printf 'two words\302\233' | age -r $R | age -d -i key~keys=
0~printf 'two words\t\303\251\377\r\n' | age -r $R | age -d -i key~keys=
0~printf 'two words\033[m' | age -r $R | age -d -i key -o -~keys=
0~age-keygen | cat >/dev/null~expect=Public key: age1
END
}

@test "typed text is read to its end before any output, and pasted armor before any prompt" {
    make_files
    for side in theirs ours; do
        run -0 on-terminal line=first expect=first line=last keys=$'\4' -- $side/age -a -r "$R"
        [[ $output == first*last*'-----BEGIN AGE'*'[exit 0, echo on]' ]]
        run -0 on-terminal line="$(<files/key.age)" 'expect=Enter passphrase: ' hidden line=secret -- $side/age -d
        [[ $output == *"$(<files/key)"*'[exit 0, echo on]' ]]
    done
}

@test "-p seals for age with a typed passphrase, or with ten words that it shows on the terminal" {
    only_in_full
    use_recent_age
    echo text >plain
    on-terminal expect=one\): hidden line=secret expect=Confirm hidden line=secret -- gpucrypt age -p -o typed plain
    on-terminal expect=passphrase: hidden line=secret -- age -d -o back typed
    cmp back plain

    run -0 on-terminal expect=one\): hidden line= -- bash -c 'gpucrypt age -p plain >made 2>log'
    [[ $output =~ 'using autogenerated passphrase "'(([a-z]{3,8}-){9}[a-z]{3,8})\" && ! -s log ]]
    gpucrypt open -pass "pass:${BASH_REMATCH[1]}" made | cmp - plain
}

@test "a typographic dash is named, though it ends the flags" {
    fails_with 'typographic dash' gpucrypt age –d -i key sealed
    fails_with 'typographic dash' gpucrypt age-keygen —version
}

@test "the words are those of BIP 39" {
    sed '1d; s/"//g' "$ROOT/cmd/age/words.inc" | xargs -n 2048 printf '%s\n' | sha256sum >sum
    [[ $(<sum) == 2f5eed53a4727b4bf8880d8f3f199efc90e58503646d9ff8eff3a2ed3b24dbda* ]]
}

@test "unlike age, a damaged file leaves the output alone, and a link does not hide the input" {
    sealed 200000
    flip sealed 150000
    echo precious >out
    fails_with 'failed authentication' gpucrypt age -d -i x25519 -o out sealed
    [ "$(<out)" = precious ]
    ln -s plain link
    fails_with 'the input' gpucrypt age -R x25519.pub -o link plain
}
