#!/usr/bin/env bats
# keygen, and key files as people save them.
load helpers
load age

# opens KEY [FLAG...]: the key opens what age sealed to KEY.pub, without a word.
opens() {
    echo hello | age -R "$1.pub" >message
    [ "$(setsid -w gpucrypt open -i "$@" -in message 2>&1)" = hello ]
}

@test "keygen writes a private identity that age can use, and prints its recipient" {
    umask 0
    gpucrypt keygen -out key >key.pub 2>messages
    [ ! -s messages ]
    [ "$(stat -c %a key)" = 600 ]
    age-keygen -y key | cmp - key.pub
    [ "$(echo hello | age -R key.pub | age -d -i key)" = hello ]
    [ "$(gpucrypt keygen -out second)" != "$(<key.pub)" ]
}

@test "keygen never writes over a file, also behind a link" {
    echo precious >key
    ln -s key link
    fails_with key gpucrypt keygen -out key
    [[ $output != *age1* && $(<key) == precious ]]
    fails_with link gpucrypt keygen -out link
    [ "$(<key)" = precious ]
    fails_with 'give -out' gpucrypt keygen key
}

@test "keygen keeps the recipient out of an identity on standard output" {
    umask 077
    for name in - /dev/stdout; do
        gpucrypt keygen -out $name >key 2>messages
        [ "$(<messages)" = "public key: $(age-keygen -y key)" ]
    done
    chmod 644 key
    gpucrypt keygen >key 2>messages
    grep -q 'anyone can read' messages
}

@test "keygen -y prints the recipient of every kind of identity" {
    for key in x25519 ed25519 rsa2048; do
        new_key $key
        cut -d ' ' -f 1,2 $key.pub >>wanted
        cat $key >>all
    done
    gpucrypt keygen -y all | cmp - wanted
    gpucrypt keygen -y <all | cmp - wanted
    gpucrypt keygen -y -in all -out got
    cmp got wanted
    fails_with 'the identity file' gpucrypt keygen -y -out all all
}

@test "PEM keys work: PKCS#1, PKCS#8, and Ed25519 from OpenSSL" {
    new_key rsa2048 key
    for format in PEM PKCS8; do
        ssh-keygen -q -p -N '' -m $format -f key
        [[ $(<key) != *OPENSSH* ]]
        opens key
    done
    openssl genpkey -algorithm ed25519 -out key
    gpucrypt keygen -y key >key.pub
    opens key
    [ "$(age -d -i key message)" = hello ]
}

@test "a PEM key under a passphrase takes ours, and libcrypto never prompts" {
    new_key rsa2048 plain
    for format in PEM PKCS8; do
        cp plain key
        cp plain.pub key.pub
        ssh-keygen -q -p -N secret -m $format -f key
        opens key -pass pass:secret
        fails_with 'key: wrong passphrase' gpucrypt open -i key -pass pass:other -in message
        fails_with 'no terminal' setsid -w gpucrypt open -i key -in message </dev/null
        [[ $output != *'Enter PEM'* ]]
        [ "$(setsid -w gpucrypt open -i key -i plain -in message 2>&1)" = hello ]
    done
}

@test "an identity under a passphrase works, binary or armored, and asks only when needed" {
    slow_under_sanitizers
    sealed 100
    on-terminal 'expect=one): ' line=secret 'expect=Confirm passphrase: ' line=secret -- \
        age -p -o locked x25519
    on-terminal expect=passphrase: line=secret -- gpucrypt open -i locked -in sealed -out opened
    cmp opened plain
    setsid -w gpucrypt open -i locked -i x25519 -in sealed | cmp - plain

    lock secret <x25519 | armor | sed '1s/^/\xef\xbb\xbf/; s/$/\r/' >armored
    gpucrypt keygen -y -pass pass:secret armored | cmp - x25519.pub
    fails_with 'armored: wrong passphrase' gpucrypt open -i armored -pass pass:other -in sealed
    fails_with 'not an identity file' gpucrypt open -i sealed -in sealed
}

# untidy FILE: with a byte-order mark, a comment, blanks, CRLF and no last line end.
untidy() {
    printf '\xef\xbb\xbf# my keys\r\n\r\n%s' "$(sed 's/.*/  &\t\r/' "$1")"
}

@test "untidy key files work as clean ones" {
    for key in x25519 ed25519 rsa2048; do
        new_key $key
        untidy $key >private
        untidy $key.pub >public
        [ "$(echo hello | gpucrypt seal -R public | age -d -i $key)" = hello ]
        cp $key.pub private.pub
        opens private
    done
}

@test "an authorized_keys file works, with options, and with a warning for each key of no use" {
    for key in ed25519 ecdsa rsa1024 rsa2048; do new_key $key; done
    {
        echo "no-pty,command=\"echo \\\"a b\\\"\",from=\"*.example.org\" $(<ed25519.pub)"
        cat ecdsa.pub rsa1024.pub
        echo "restrict $(<rsa2048.pub)"
    } >authorized_keys
    echo hello | gpucrypt seal -R authorized_keys >sealed 2>messages
    [ "$(age -d -i ed25519 sealed)$(age -d -i rsa2048 sealed)" = hellohello ]
    grep -q 'skipping authorized_keys, line 2: .*ECDSA' messages
    grep -q 'skipping authorized_keys, line 3: .*1024 bits' messages
}

@test "a bad line is reported by its number and never by its content" {
    sealed 1
    identity=$(tail -n 1 x25519)
    for line in "${identity}Q" "${identity:0:40}B${identity:41}" "${identity:16}" "x $identity"; do
        printf '# one\r\n\r\n%s\r\n' "$line" >keys
        fails_with 'keys, line 3: ' gpucrypt open -i keys -in sealed
        [[ $output != *"${identity:20:10}"* ]]
        fails_with 'keys, line 3: ' gpucrypt seal -R keys -in plain -out out
        [[ $output != *"${identity:20:10}"* ]]
    done
}

@test "a second key in an SSH key's comment is not lost in silence" {
    sealed 1
    new_key ed25519
    for second in x25519.pub ed25519.pub; do
        for gap in '' ' '; do
            echo "$(<ed25519.pub) me@host$gap$(<$second)" >keys
            fails_with 'keys, line 1: it holds two keys' gpucrypt seal -R keys -in plain -out out
        done
        echo "$(<ed25519.pub) AAAA page1 # $(<$second)" >keys
        gpucrypt seal -R keys -in plain | gpucrypt open -i ed25519 | cmp - plain
    done
}

@test "a key in the wrong place is explained and not repeated" {
    sealed 1
    new_key ed25519
    identity=$(tail -n 1 x25519)
    fails_with 'keygen -y' gpucrypt seal -r "$identity" -in plain -out out
    [[ $output != *"${identity:20:10}"* ]]
    fails_with 'in place of its name' gpucrypt open -i "$identity" -in sealed
    [[ $output != *"${identity:20:10}"* ]]
    fails_with 'use -R' gpucrypt seal -r x25519.pub -in plain -out out
    fails_with 'it is a secret key' gpucrypt seal -R ed25519 -in plain -out out
    fails_with 'it is a public key' gpucrypt open -i ed25519.pub -in sealed
    fails_with 'it is a public key' gpucrypt open -i x25519.pub -in sealed
}

@test "a key that cannot be used is named, with what to do" {
    sealed 1
    new_key ecdsa
    fails_with 'ECDSA keys: use an Ed25519' gpucrypt seal -R ecdsa.pub -in plain -out out
    fails_with 'ECDSA keys: use an Ed25519' gpucrypt open -i ecdsa -in sealed
    ssh-keygen -q -p -N '' -m PEM -f ecdsa
    fails_with 'EC keys: use an Ed25519' gpucrypt open -i ecdsa -in sealed
    fails_with 'not a private key' gpucrypt open -i <(openssl ecparam -name prime256v1) -in sealed

    ssh-keygen -q -t ed25519 -N secret -a 1 -f locked
    ssh-keygen -q -s ecdsa -I name locked.pub
    fails_with certificate gpucrypt seal -R locked-cert.pub -in plain -out out
    token="sk-ssh-ed25519@openssh.com $(printf '\0\0\0\x1ask-ssh-ed25519@openssh.com' | base64)"
    fails_with security-token gpucrypt seal -r "$token" -in plain -out out

    fails_with 'characters, not 1959' gpucrypt seal -r age1pq1qqqq -in plain -out out
    fails_with 'too short' gpucrypt seal -r age1yubikey1qqqq -in plain -out out
    fails_with 'characters, not 77' gpucrypt open -i <(echo AGE-SECRET-KEY-PQ-1QQ) -in sealed
    fails_with 'too short' gpucrypt open -i <(echo AGE-PLUGIN-YUBIKEY-1QQ) -in sealed
    [ ! -e out ]
}

@test "a key file that is empty, UTF-16, endless or missing is refused" {
    sealed 1
    echo '# none' >empty
    fails_with 'empty holds no usable key' gpucrypt seal -R x25519.pub -R empty -in plain -out out
    iconv -t UTF-16 x25519 >wide
    fails_with 'UTF-16' gpucrypt open -i wide -in sealed
    fails_with 'limit of 1 MiB' gpucrypt open -i /dev/zero -in sealed
    fails_with 'No such file' gpucrypt open -i missing -in sealed
}

@test "keygen does not follow a dangling link" {
    ln -s elsewhere identity
    fails_with "File exists" gpucrypt keygen -out identity
    [ ! -e elsewhere ]
}

@test "an identity that cannot be used does not stand in the way of another -i" {
    sealed 100
    new_key ecdsa
    gpucrypt open -i ecdsa -i x25519 -in sealed 2>log | cmp - plain
    grep 'warning: skipping ecdsa.*ECDSA' log
    new_key x25519 other
    fails_with 'no key given fits' gpucrypt open -i ecdsa -i other -in sealed
}

@test "an OpenSSH key with a passphrase opens, in every cipher that ssh-keygen writes" {
    slow_under_sanitizers
    new_key ed25519 plain
    cp plain.pub key.pub
    ssh -Q cipher | tac | sampled 2 >ciphers
    grep -q chacha20 ciphers
    while read -r cipher; do
        cp plain key
        ssh-keygen -q -p -N 'sé cret' -a 2 -Z "$cipher" -f key
        opens key -pass 'pass:sé cret'
        fails_with 'key: wrong passphrase' gpucrypt open -i key -pass pass:other -in message
    done <ciphers
    ssh-keygen -q -t rsa -b 2048 -N secret -f rsa
    opens rsa -pass pass:secret
}

@test "an OpenSSH key's passphrase is asked for only if the file is sealed to that key" {
    for key in mine other; do ssh-keygen -q -t ed25519 -N $key -a 1 -f $key; done
    echo hello | age -R mine.pub -o message
    run on-terminal expect=passphrase: line=mine -- gpucrypt open -i other -i mine -in message
    [[ $output == *'mine is protected'*hello*'[exit 0, echo on]' && $output != *other* ]]
    fails_with 'no key given fits' setsid -w gpucrypt open -i other -in message
}

@test "an OpenSSH key with too many rounds is refused before any prompt" {
    sealed 1
    ssh-keygen -q -t ed25519 -N secret -a 1 -f key
    sed '1d; $d' key | base64 -d >bytes
    printf '\xff' | dd of=bytes bs=1 seek=63 conv=notrunc status=none
    { head -n 1 key && base64 bytes && tail -n 1 key; } >costly
    fails_with '4278190081 rounds of bcrypt are above the limit' gpucrypt open -i costly -in sealed
}

@test "a secret key for a file's name is not repeated, and a file may be named like one" {
    sealed 100
    secret=$(tail -n 1 x25519)
    for key in "$secret" "${secret,,}"; do
        for command in inspect 'keygen -y' 'open -in sealed -i'; do
            fails_with 'in place of its name' bash -c "gpucrypt $command $key"
            [[ $output != *"${key: -20}"* ]]
        done
    done
    cp x25519 AGE-SECRET-KEY-1.txt
    gpucrypt open -i AGE-SECRET-KEY-1.txt -in sealed | cmp - plain
}

@test "text around a private key is passed over, as by age" {
    new_key ed25519 key
    echo hello | age -R key.pub -o message
    { cat key key.pub && echo 'my old laptop'; } >both
    [ "$(age -d -i both message)" = hello ]
    [ "$(gpucrypt open -i both -in message 2>&1)" = hello ]
    { printf 'Bag Attributes\n    localKeyID: 01\n' && cat key; } >exported
    [ "$(gpucrypt open -i exported -in message 2>&1)" = hello ]
}

@test "an identity that the passphrase does not unlock does not stop the others" {
    for key in a b; do
        openssl genpkey -algorithm ed25519 -aes128 -pass pass:$key -out $key
        gpucrypt keygen -y -pass pass:$key $key >$key.pub
    done
    opens b -i a -pass pass:b
    [ "$(gpucrypt open -i a -i b -pass pass:b -in message)" = hello ]
    cat a b >both
    [ "$(gpucrypt open -i both -pass pass:b -in message)" = hello ]
    run on-terminal expect=passphrase: line= expect=passphrase: line=b -- \
        gpucrypt open -i both -in message
    [[ $output == *hello*'[exit 0'* ]]
    fails_with 'a: wrong passphrase' gpucrypt open -i a -i b -pass pass:c -in message
    fails_with 'both: wrong passphrase' gpucrypt keygen -y -pass pass:b both
}

@test "an armored identity may share a file with plain ones, in either order" {
    sealed 100
    new_key x25519 other
    lock pw <x25519 | armor >locked
    gpucrypt open -i <(cat other locked) -pass pass:pw -in sealed | cmp - plain
    gpucrypt open -i <(cat locked x25519) -in sealed | cmp - plain
}

@test "a private key that lost its line breaks works" {
    new_key ed25519 ssh
    openssl genpkey -algorithm ed25519 -out pem
    gpucrypt keygen -y pem >pem.pub
    for key in ssh pem; do
        cp $key.pub flat.pub
        for break in ' ' '' '\\n' '\\r\\n'; do
            sed -z "s/\n/$break/g" $key >flat
            opens flat
        done
    done
}

@test "recipients in a list are not taken for a plugin's" {
    sealed 1
    new_key ed25519
    age=$(<x25519.pub) ssh=$(cut -d ' ' -f 1,2 ed25519.pub)
    for list in "$age,$age" "$age, $age" "$age;$age" "$age$age" "$age,$ssh" "$ssh,$age" \
        "$ssh,$ssh"; do
        fails_with 'its own -r' gpucrypt seal -r "$list" -in plain -out out
    done
    gpucrypt seal -r "$ssh me, at home" -r "$age # me, at work" -in plain -out out
}

@test "seal -i seals to each identity, and needs no passphrase for an OpenSSH key" {
    sealed 1
    new_key ed25519
    cp ed25519 locked
    ssh-keygen -q -p -N secret -a 1 -f locked
    setsid -w gpucrypt seal -i x25519 -i locked -out out plain </dev/null
    age -d -i x25519 out | cmp - plain
    age -d -i ed25519 out | cmp - plain

    lock secret <x25519 >key.age
    on-terminal 'expect=its passphrase:' line=secret -- gpucrypt seal -i key.age -out again plain
    age -d -i x25519 again | cmp - plain
    gpucrypt seal -i key.age -pass pass:secret plain | age -d -i x25519 | cmp - plain

    new_key rsa1024
    fails_with 2048 gpucrypt seal -i rsa1024 plain
    fails_with 'a public key' gpucrypt seal -i x25519.pub plain
    fails_with 'an identity file' gpucrypt seal -i x25519 -out x25519 plain
}
