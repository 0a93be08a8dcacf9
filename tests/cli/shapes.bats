#!/usr/bin/env bats
# Input that was damaged on its way is read, or else its cause is named.
# shellcheck disable=SC2016 # a $ in single quotes is for sed
load helpers
load age

# names TEXT FILTER...: `good`, once through the filter, makes the command in READER fail with TEXT.
names() {
    "${@:2}" <good >bad
    fails_with "$1" "${READER[@]}" bad
}

before() {
    printf %b "$1"
    cat
}

after() {
    cat
    printf %b "$1"
}

@test "armor that is indented as a whole opens" {
    sealed 1000
    for indent in '        ' '\t'; do
        age -a -R x25519.pub plain | sed "s/^/$indent/" | gpucrypt open -i x25519 | cmp - plain
    done
}

@test "damage to armor is named by open and inspect" {
    sealed 1000
    age -a -R x25519.pub -o good plain
    for command in 'open -i x25519 -out out' inspect; do
        read -ra READER <<<"gpucrypt $command -in"
        names indented sed '2,$s/^/  /'
        names 'no empty line' sed 5G
        names 'no empty line' sed '$s/^/\n/'
        names 'ends in blanks' sed 's/$/ /'
        names 'stray CR' tr '\n' '\r'
        names 'line breaks' tr '\n' ' '
        names 'line breaks' tr -d '\n'
        names JSON sed -z 's/\n/\\n/g'
        names 'wrapped again' sed '2,4s/.\{40\}/&\n/'
        names 'byte-order mark' before '\xef\xbb\xbf'
        names 'iconv -f UTF-16' iconv -t UTF-16
        names 'no-break' sed '3s/^/\xc2\xa0/'
        names HTML sed 's/$/<br>/'
        names quoted-printable sed '3s/$/=20/'
        names filler after '\0\0\0\0'
    done
    READER=(gpucrypt open -i x25519 -in)
    names "quoted with '>'" sed 's/^/> /'
    names 'typographic dashes' sed 's/-----/\xe2\x80\x94\xe2\x80\x93/g'
    names 'code fence' before '\x60\x60\x60\n'
    names 'before its BEGIN line' before 'secret: |\n'
}

@test "the remedy for armor with a changed layout works" {
    sealed 1000
    age -a -R x25519.pub -o good plain
    for change in '2,$s/^/  /' G 's/$/ /' '2,4s/.\{40\}/&\n/'; do
        sed "$change" good | gpucrypt base64 -d | gpucrypt open -i x25519 | cmp - plain
    done
}

@test "damage to base64 is named" {
    sample 1000 | base64 >good
    READER=(gpucrypt base64 -d -out out -in)
    names URL-safe tr /+ _-
    names "quoted with '>'" sed 's/^/> > /'
    names percent-encoded sed 's/+/%2B/g'
    names quoted-printable sed 's/=/=3D/g'
    names JSON sed -z 's/\n/\\n/g'
    names 'quotation marks' before '"'
    names 'data: URL' before 'data:image/png;base64,'
    names invisible sed '2s/^/\xe2\x80\x8b/'
    names UTF-16 iconv -t UTF-16BE
    names filler after '\0\0\0'
    fails_with URL-safe gpucrypt base64 -d <<<'-_-_PDw_Pz4-'
}

@test "damage to a binary file is named by open and enc" {
    sealed 1000
    for command in 'open -i x25519' 'enc -d -aes-256-cbc -pbkdf2 -k pw'; do
        read -ra READER <<<"gpucrypt $command -out out -in"
        cp sealed good
        [[ $command == open* ]] ||
            gpucrypt aes-256-cbc -pbkdf2 -k pw -S 01 -header -in plain -out good
        names PowerShell iconv -f CP437 -t UTF-16
        names 'saved as UTF-8' before '\xef\xbb\xbf'
        names 'before its header' before 'Welcome\n'
        names filler dd bs=10240 conv=sync status=none
        names 'line feed' after '\n'
        names 'unpack it first' gzip
        names empty true
        names 'never encrypted' echo 'Dear diary, nothing happened.'
        names 'Git LFS' echo 'version https://git-lfs.github.com/spec/v1'
        names 'it is a key' cat x25519
    done
}

@test "other programs' files and other wrappings are named" {
    while IFS='|' read -r start cause; do
        printf %b "$start" >bad
        fails_with "$cause" gpucrypt open -in bad
    done <<'END'
-----BEGIN PGP MESSAGE-----|gpg
$ANSIBLE_VAULT;1.1;AES256|ansible-vault
LUKS\xba\xbe|cryptsetup
<!DOCTYPE html>|failed download
\x28\xb5\x2f\xfd|unpack it
%PDF-1.7|never encrypted
53616c7465645f5f|xxd -r -p
U2FsdGVkX1-_|URL-safe
QUJDREVGR0hJSktMTU5PUFFS|looks like base64
age-encryption.org/v1\r\n|line ends were converted
\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0|zero bytes
END
    sealed 1000
    { head -c 200 sealed && printf '\xef\xbf\xbda%.0s' {1..50}; } >bad
    fails_with 'read as UTF-8' gpucrypt open -i x25519 -in bad
}

@test "open -gcm-key names what it was given instead of a GCM file" {
    gpucrypt keygen -gcm -out key
    seq 1000 >plain
    gpucrypt seal -gcm-key key -in plain -out good
    READER=(gpucrypt open -gcm-key key -check)
    names UTF-16 iconv -f CP437 -t UTF-16
    names 'never encrypted' cat plain
    names base64 base64
}

@test "a command that would refuse URL-safe base64 is not suggested for it" {
    sealed 10000
    base64 sealed | tr /+ _- >bad
    run -1 gpucrypt open -i x25519 bad
    [[ $output != *try:* ]]
}

@test "inspect says what an unknown file seems to be, and nothing of random bytes" {
    gpucrypt inspect /dev/null | grep 'note: it is empty'
    seq 100 | gpucrypt inspect | grep 'never encrypted'
    sample 3000 | gpucrypt inspect | grep 'looks like random bytes'
}

@test "damage to a key file is named, and the key is not repeated" {
    sealed 1
    new_key ed25519
    READER=(gpucrypt open -in sealed -i)
    cp x25519 good
    names 'line breaks' tr '\n' ' '
    [[ $output != *"$(tail -c 20 good)"* ]]
    names UTF-16 iconv -t UTF-16
    names 'own file' cat - sealed
    names 'quotation marks' sed 's/^AGE.*/"&"/'
    seq -f '# %g' 1000 >>good
    { head -c 168 sealed && printf '\0'; } >binary
    names 'own file' cat - binary
    cp ed25519 good
    names "quoted with '>'" sed 's/^/> /'
    names 'typographic dashes' sed 's/-----/\xe2\x80\x94\xe2\x80\x93/g'
}

@test "inspect reads armor pasted into a terminal up to its END line" {
    sealed 100
    run on-terminal "line=$(age -a -R x25519.pub plain)" -- gpucrypt inspect
    [[ $output == *'plaintext size: 100'*'[exit 0'* ]]
}

@test "pasted armor ends at its END line, and then the prompt comes" {
    sample 6000 >plain
    lock hunter2 <plain | armor >pasted
    run on-terminal "line=$(<pasted)" expect=passphrase: line=hunter2 -- gpucrypt open -out opened
    [[ $output == *'[exit 0, echo on]' && $output != *hunter2* ]]
    cmp opened plain
}
