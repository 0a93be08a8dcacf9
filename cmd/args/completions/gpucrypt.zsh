#compdef gpucrypt

_gpucrypt_list() {
    print -l -- ${${(M)$(gpucrypt enc -list 2>/dev/null):#-*}#-}
}

_gpucrypt_ciphers() {
    compadd "$@" -- $(_gpucrypt_list)
}

_gpucrypt_commands() {
    _describe command commands
}

# Sets commands, and the flags of one of them.
_gpucrypt_describe() {
    local command=$1
    # BEGIN FLAGS, written by scripts/update-flags
    commands+=('enc:Encrypt or decrypt as `openssl enc` does')
    [[ $command != enc ]] || flags=(
        '*:operand:_files'
        -${^${(f)"$(_gpucrypt_list)"}}
        '-list[List the ciphers]'
        '-ciphers[The same as -list]'
        '-e[Encrypt (the default)]'
        '-d[Decrypt]'
        '-nopad[No padding in ECB and CBC]'
        '-bitsliced[Constant-time AES with no tables, in ECB and CTR]'
        '-none[Allow a password or key with no cipher]'
        '-in[Read FILE (default\: standard input)]:FILE:_files'
        '-out[Write FILE, if all goes well (default\: standard output)]:FILE:_files'
        '-sync[Make the output durable before exiting]'
        '-nosync[Do not flush even an output that replaces a file]'
        '-offset[Decrypt from this byte of the plaintext on]:SIZE: '
        '-length[Decrypt at most this many bytes]:SIZE: '
        '-outdir[Take each PATH, a file or a tree, to the same path below DIR]:DIR:_files -/'
        '-suffix[Add this to each name, or remove it when decrypting]:TEXT: '
        '-files-from[Also take the paths in FILE, one to a line]:FILE:_files'
        '-null-list[NULs separate the paths of -files-from]'
        '-skip-existing[Leave the outputs that exist, to resume a run]'
        '-pass[The password\: pass\:TEXT, env\:VAR, file\:FILE, fd\:N or stdin (default\: ask)]:SOURCE: '
        '-k[The password itself]:PASSWORD: '
        '-kfile[The password is the first line of FILE]:FILE:_files'
        '-pbkdf2[Derive the key with PBKDF2, in 10000 rounds]'
        '-iter[Derive the key with PBKDF2, in N rounds]:N: '
        '-md[The digest of the derivation (default\: sha256)]:DIGEST: '
        '-salt[Use a salt (the default)]'
        '-nosalt[Use no salt and no header]'
        '-saltlen[With PBKDF2, the bytes of salt; more than 16 means 16 (default\: 8)]:N: '
        '-S[Use this salt, and write no header]:HEX: '
        '-header[Write the header even with -S, as OpenSSL 1.1.1 did]'
        '-K[The key itself]:HEX: '
        '-iv[The IV]:HEX: '
        '-p[Print the salt, key and IV]'
        '-P[Print them and stop]'
        '-a[The ciphertext is base64]'
        '-base64[The same as -a]'
        '-A[With -a, write one long line]'
        '-z[Compress with zlib, after encrypting, as OpenSSL does]'
        '-backend[What runs the cipher]:NAME:(auto cpu cuda opencl)'
        '-device[Which device, as `gpucrypt devices` numbers them]:N: '
        '-threads[Use N threads (default\: one for each core)]:N: '
        '-pipeline[How data moves]:NAME:(auto sequential queue mmap)'
        '-bufsize[Work in chunks of SIZE; the output is the same]:SIZE: '
        '-v[Report the back end, device, pipeline, bytes and rate]'
        '-progress[Show progress, on a terminal or not]'
        '-quiet[Show progress only on SIGUSR1]'
        '-debug[The same as -v]'
        '-writerand[Also write 1024 random bytes to FILE]:FILE:_files'
        '-skeyopt[Not supported]:K\:V: '
        '-skeymgmt[Not supported]:NAME: '
        '-skeyuri[Not supported]:URI: '
        '-storepass[Not supported]:SOURCE: '
        '-rand[Ignored]:FILE: '
        '-engine[Ignored]:ID: '
        '-provider[Ignored]:NAME: '
        '-provider-path[Ignored]:DIR: '
        '-provparam[Ignored]:K=V: '
        '-propquery[Ignored]:QUERY: '
    )
    commands+=('seal:Encrypt and authenticate, in the age format')
    [[ $command != seal ]] || flags=(
        '*:operand:_files'
        '*-r[Seal to an age1..., ssh-ed25519 or ssh-rsa key]:RECIPIENT: '
        '*-R[Seal to each key in FILE]:FILE:_files'
        '-a[Write ASCII armor]'
        '-in[Read FILE (default\: standard input)]:FILE:_files'
        '-out[Write FILE, if all goes well (default\: standard output)]:FILE:_files'
        '-sync[Make the output durable before exiting]'
        '-nosync[Do not flush even an output that replaces a file]'
        '-outdir[Take each PATH, a file or a tree, to the same path below DIR]:DIR:_files -/'
        '-suffix[Add this to each name, or remove it when decrypting]:TEXT: '
        '-files-from[Also take the paths in FILE, one to a line]:FILE:_files'
        '-null-list[NULs separate the paths of -files-from]'
        '-skip-existing[Leave the outputs that exist, to resume a run]'
        '-pass[The password\: pass\:TEXT, env\:VAR, file\:FILE, fd\:N or stdin (default\: ask)]:SOURCE: '
        '-k[The password itself]:PASSWORD: '
        '-kfile[The password is the first line of FILE]:FILE:_files'
        '-backend[What runs the cipher]:NAME:(auto cpu cuda opencl)'
        '-device[Which device, as `gpucrypt devices` numbers them]:N: '
        '-threads[Use N threads (default\: one for each core)]:N: '
        '-pipeline[How data moves]:NAME:(auto sequential queue mmap)'
        '-bufsize[Work in chunks of SIZE; the output is the same]:SIZE: '
        '-v[Report the back end, device, pipeline, bytes and rate]'
        '-progress[Show progress, on a terminal or not]'
        '-quiet[Show progress only on SIGUSR1]'
    )
    commands+=('open:Verify and decrypt an age file')
    [[ $command != open ]] || flags=(
        '*:operand:_files'
        '*-i[Try the age identities or SSH private key in FILE]:FILE:_files'
        '-check[Verify the whole file and write nothing]'
        '-in[Read FILE (default\: standard input)]:FILE:_files'
        '-out[Write FILE, if all goes well (default\: standard output)]:FILE:_files'
        '-sync[Make the output durable before exiting]'
        '-nosync[Do not flush even an output that replaces a file]'
        '-offset[Decrypt from this byte of the plaintext on]:SIZE: '
        '-length[Decrypt at most this many bytes]:SIZE: '
        '-outdir[Take each PATH, a file or a tree, to the same path below DIR]:DIR:_files -/'
        '-suffix[Add this to each name, or remove it when decrypting]:TEXT: '
        '-files-from[Also take the paths in FILE, one to a line]:FILE:_files'
        '-null-list[NULs separate the paths of -files-from]'
        '-skip-existing[Leave the outputs that exist, to resume a run]'
        '-pass[The password\: pass\:TEXT, env\:VAR, file\:FILE, fd\:N or stdin (default\: ask)]:SOURCE: '
        '-k[The password itself]:PASSWORD: '
        '-kfile[The password is the first line of FILE]:FILE:_files'
        '-backend[What runs the cipher]:NAME:(auto cpu cuda opencl)'
        '-device[Which device, as `gpucrypt devices` numbers them]:N: '
        '-threads[Use N threads (default\: one for each core)]:N: '
        '-pipeline[How data moves]:NAME:(auto sequential queue mmap)'
        '-bufsize[Work in chunks of SIZE; the output is the same]:SIZE: '
        '-v[Report the back end, device, pipeline, bytes and rate]'
        '-progress[Show progress, on a terminal or not]'
        '-quiet[Show progress only on SIGUSR1]'
    )
    commands+=('keygen:Make an age identity and print its recipient')
    [[ $command != keygen ]] || flags=(
        '*:operand:_files'
        '-y[Print the recipient of each identity in FILE, or in standard input]'
        '-in[Read FILE (default\: standard input)]:FILE:_files'
        '-out[Write FILE, if all goes well (default\: standard output)]:FILE:_files'
        '-sync[Make the output durable before exiting]'
        '-nosync[Do not flush even an output that replaces a file]'
        '-pass[The password\: pass\:TEXT, env\:VAR, file\:FILE, fd\:N or stdin (default\: ask)]:SOURCE: '
        '-k[The password itself]:PASSWORD: '
        '-kfile[The password is the first line of FILE]:FILE:_files'
    )
    commands+=('inspect:Say what an encrypted file is and how to open it')
    [[ $command != inspect ]] || flags=(
        '*:operand:_files'
        '-in[Read FILE (default\: standard input)]:FILE:_files'
    )
    commands+=('rand:Write random bytes')
    [[ $command != rand ]] || flags=(
        '-hex[Write hex]'
        '-base64[Write base64]'
        '-seed[Give the same bytes on every run and back end]:HEX: '
        '-out[Write FILE, if all goes well (default\: standard output)]:FILE:_files'
        '-sync[Make the output durable before exiting]'
        '-nosync[Do not flush even an output that replaces a file]'
        '-backend[What runs the cipher]:NAME:(auto cpu cuda opencl)'
        '-device[Which device, as `gpucrypt devices` numbers them]:N: '
        '-threads[Use N threads (default\: one for each core)]:N: '
        '-pipeline[How data moves]:NAME:(auto sequential queue mmap)'
        '-bufsize[Work in chunks of SIZE; the output is the same]:SIZE: '
        '-v[Report the back end, device, pipeline, bytes and rate]'
        '-progress[Show progress, on a terminal or not]'
        '-quiet[Show progress only on SIGUSR1]'
        '-rand[Ignored]:FILE: '
        '-engine[Ignored]:ID: '
        '-provider[Ignored]:NAME: '
        '-provider-path[Ignored]:DIR: '
        '-provparam[Ignored]:K=V: '
        '-propquery[Ignored]:QUERY: '
    )
    commands+=('devices:List the devices that are usable, and say why the rest are not')
    [[ $command != devices ]] || flags=(
    )
    commands+=('speed:Measure ciphers, or age, in device memory and from pinned and pageable memory')
    [[ $command != speed ]] || flags=(
        '*:operand:_gpucrypt_ciphers'
        '-d[Measure decryption]'
        '-bitsliced[Measure AES without tables]'
        '-size[Bytes in each run (default\: 1G on a GPU, else 16M)]:SIZE: '
        '-backend[What runs the cipher]:NAME:(auto cpu cuda opencl)'
        '-device[Which device, as `gpucrypt devices` numbers them]:N: '
        '-threads[Use N threads (default\: one for each core)]:N: '
    )
    commands+=('version:Print the versions of gpucrypt and of libcrypto')
    [[ $command != version ]] || flags=(
    )
    commands+=('help:List the commands, or the flags of one')
    [[ $command != help ]] || flags=(
        '*:operand:_gpucrypt_commands'
    )
    # END FLAGS
}

local -a commands flags
_gpucrypt_describe "$words[2]"
if ((CURRENT == 2)); then
    _gpucrypt_commands
    return
fi
((${commands[(I)${(b)words[2]}:*]})) || _gpucrypt_describe enc # base64, or a cipher's name
shift words
((CURRENT--))
_arguments -S : $flags -help
