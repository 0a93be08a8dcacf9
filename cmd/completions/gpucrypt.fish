# Completion of gpucrypt, for fish.

set -g __gpucrypt_commands

function __gpucrypt_ciphers
    gpucrypt enc -list 2>/dev/null | string split -n ' ' | string replace -rf '^-' ''
end

function __gpucrypt_cipher_flags
    string match -q -- '-*' (commandline -ct); and printf '-%s\n' (__gpucrypt_ciphers)
end

function __gpucrypt_is -a name
    set -l word (commandline -opc)[2]
    set -q word[1]; or return
    contains -- $word $__gpucrypt_commands; or set word enc # base64, or a cipher's name
    test $word = $name
end

function __gpucrypt_in -a name
    complete -c gpucrypt -n "__gpucrypt_is $name" $argv[2..]
end

function __gpucrypt_command -a name summary
    set -a __gpucrypt_commands $name
    complete -c gpucrypt -n 'test (count (commandline -opc)) -eq 1' -a $name -d $summary
    __gpucrypt_in $name -o help
end

complete -c gpucrypt -f
# BEGIN FLAGS, written by scripts/update-flags
__gpucrypt_command enc 'Encrypt or decrypt as `openssl enc` does'
__gpucrypt_in enc -rF
__gpucrypt_in enc -a '(__gpucrypt_cipher_flags)'
__gpucrypt_in enc -o list -d 'List the ciphers'
__gpucrypt_in enc -o ciphers -d 'The same as -list'
__gpucrypt_in enc -o e -d 'Encrypt (the default)'
__gpucrypt_in enc -o d -d 'Decrypt'
__gpucrypt_in enc -o nopad -d 'No padding in ECB and CBC'
__gpucrypt_in enc -o bitsliced -d 'Constant-time AES with no tables, in ECB and CTR'
__gpucrypt_in enc -o none -d 'Allow a password or key with no cipher'
__gpucrypt_in enc -o in -rF -d 'Read FILE (default: standard input)'
__gpucrypt_in enc -o out -rF -d 'Write FILE, if all goes well (default: standard output)'
__gpucrypt_in enc -o sync -d 'Make the output durable before exiting'
__gpucrypt_in enc -o nosync -d 'Do not flush even an output that replaces a file'
__gpucrypt_in enc -o offset -x -d 'Decrypt from this byte of the plaintext on'
__gpucrypt_in enc -o length -x -d 'Decrypt at most this many bytes'
__gpucrypt_in enc -o outdir -xa '(__fish_complete_directories)' -d 'Take each PATH, a file or a tree, to the same path below DIR'
__gpucrypt_in enc -o suffix -x -d 'Add this to each name, or remove it when decrypting'
__gpucrypt_in enc -o files-from -rF -d 'Also take the paths in FILE, one to a line'
__gpucrypt_in enc -o null-list -d 'NULs separate the paths of -files-from'
__gpucrypt_in enc -o skip-existing -d 'Leave the outputs that exist, to resume a run'
__gpucrypt_in enc -o pass -x -d 'The password: pass:TEXT, env:VAR, file:FILE, fd:N or stdin (default: ask)'
__gpucrypt_in enc -o k -x -d 'The password itself'
__gpucrypt_in enc -o kfile -rF -d 'The password is the first line of FILE'
__gpucrypt_in enc -o pbkdf2 -d 'Derive the key with PBKDF2, in 10000 rounds'
__gpucrypt_in enc -o iter -x -d 'Derive the key with PBKDF2, in N rounds'
__gpucrypt_in enc -o md -x -d 'The digest of the derivation (default: sha256)'
__gpucrypt_in enc -o salt -d 'Use a salt (the default)'
__gpucrypt_in enc -o nosalt -d 'Use no salt and no header'
__gpucrypt_in enc -o saltlen -x -d 'With PBKDF2, the bytes of salt, up to 16 (default: 8)'
__gpucrypt_in enc -o S -x -d 'Use this salt, and write no header'
__gpucrypt_in enc -o header -d 'Write the header even with -S, as OpenSSL 1.1.1 did'
__gpucrypt_in enc -o K -x -d 'The key itself'
__gpucrypt_in enc -o iv -x -d 'The IV'
__gpucrypt_in enc -o p -d 'Print the salt, key and IV'
__gpucrypt_in enc -o P -d 'Print them and stop'
__gpucrypt_in enc -o a -d 'The ciphertext is base64'
__gpucrypt_in enc -o base64 -d 'The same as -a'
__gpucrypt_in enc -o A -d 'With -a, write one long line'
__gpucrypt_in enc -o z -d 'Compress with zlib, after encrypting, as OpenSSL does'
__gpucrypt_in enc -o backend -xa 'auto cpu cuda opencl' -d 'What runs the cipher'
__gpucrypt_in enc -o device -x -d 'Which device, as `gpucrypt devices` numbers them'
__gpucrypt_in enc -o threads -x -d 'Use N threads (default: one for each core)'
__gpucrypt_in enc -o pipeline -xa 'auto sequential queue mmap' -d 'How data moves'
__gpucrypt_in enc -o bufsize -x -d 'Work in chunks of SIZE; the output is the same'
__gpucrypt_in enc -o v -d 'Report the back end, device, pipeline, bytes and rate'
__gpucrypt_in enc -o progress -d 'Show progress, on a terminal or not'
__gpucrypt_in enc -o quiet -d 'Show progress only on SIGUSR1'
__gpucrypt_in enc -o debug -d 'The same as -v'
__gpucrypt_in enc -o writerand -rF -d 'Also write 1024 random bytes to FILE'
__gpucrypt_in enc -o rand -x -d 'Ignored'
__gpucrypt_in enc -o engine -x -d 'Ignored'
__gpucrypt_in enc -o provider -x -d 'Ignored'
__gpucrypt_in enc -o provider-path -x -d 'Ignored'
__gpucrypt_in enc -o provparam -x -d 'Ignored'
__gpucrypt_in enc -o propquery -x -d 'Ignored'
__gpucrypt_in enc -o skeyopt -x -d 'Not supported'
__gpucrypt_in enc -o skeymgmt -x -d 'Not supported'
__gpucrypt_in enc -o skeyuri -x -d 'Not supported'
__gpucrypt_in enc -o storepass -x -d 'Not supported'
__gpucrypt_command seal 'Encrypt and authenticate, in the age format'
__gpucrypt_in seal -rF
__gpucrypt_in seal -o r -x -d 'Seal to an age1..., ssh-ed25519 or ssh-rsa key'
__gpucrypt_in seal -o R -rF -d 'Seal to each key in FILE'
__gpucrypt_in seal -o a -d 'Write ASCII armor'
__gpucrypt_in seal -o in -rF -d 'Read FILE (default: standard input)'
__gpucrypt_in seal -o out -rF -d 'Write FILE, if all goes well (default: standard output)'
__gpucrypt_in seal -o sync -d 'Make the output durable before exiting'
__gpucrypt_in seal -o nosync -d 'Do not flush even an output that replaces a file'
__gpucrypt_in seal -o outdir -xa '(__fish_complete_directories)' -d 'Take each PATH, a file or a tree, to the same path below DIR'
__gpucrypt_in seal -o suffix -x -d 'Add this to each name, or remove it when decrypting'
__gpucrypt_in seal -o files-from -rF -d 'Also take the paths in FILE, one to a line'
__gpucrypt_in seal -o null-list -d 'NULs separate the paths of -files-from'
__gpucrypt_in seal -o skip-existing -d 'Leave the outputs that exist, to resume a run'
__gpucrypt_in seal -o pass -x -d 'The password: pass:TEXT, env:VAR, file:FILE, fd:N or stdin (default: ask)'
__gpucrypt_in seal -o k -x -d 'The password itself'
__gpucrypt_in seal -o kfile -rF -d 'The password is the first line of FILE'
__gpucrypt_in seal -o backend -xa 'auto cpu cuda opencl' -d 'What runs the cipher'
__gpucrypt_in seal -o device -x -d 'Which device, as `gpucrypt devices` numbers them'
__gpucrypt_in seal -o threads -x -d 'Use N threads (default: one for each core)'
__gpucrypt_in seal -o pipeline -xa 'auto sequential queue mmap' -d 'How data moves'
__gpucrypt_in seal -o bufsize -x -d 'Work in chunks of SIZE; the output is the same'
__gpucrypt_in seal -o v -d 'Report the back end, device, pipeline, bytes and rate'
__gpucrypt_in seal -o progress -d 'Show progress, on a terminal or not'
__gpucrypt_in seal -o quiet -d 'Show progress only on SIGUSR1'
__gpucrypt_command open 'Verify and decrypt an age file'
__gpucrypt_in open -rF
__gpucrypt_in open -o i -rF -d 'Try the age identities or SSH private key in FILE'
__gpucrypt_in open -o check -d 'Verify the whole file and write nothing'
__gpucrypt_in open -o in -rF -d 'Read FILE (default: standard input)'
__gpucrypt_in open -o out -rF -d 'Write FILE, if all goes well (default: standard output)'
__gpucrypt_in open -o sync -d 'Make the output durable before exiting'
__gpucrypt_in open -o nosync -d 'Do not flush even an output that replaces a file'
__gpucrypt_in open -o offset -x -d 'Decrypt from this byte of the plaintext on'
__gpucrypt_in open -o length -x -d 'Decrypt at most this many bytes'
__gpucrypt_in open -o outdir -xa '(__fish_complete_directories)' -d 'Take each PATH, a file or a tree, to the same path below DIR'
__gpucrypt_in open -o suffix -x -d 'Add this to each name, or remove it when decrypting'
__gpucrypt_in open -o files-from -rF -d 'Also take the paths in FILE, one to a line'
__gpucrypt_in open -o null-list -d 'NULs separate the paths of -files-from'
__gpucrypt_in open -o skip-existing -d 'Leave the outputs that exist, to resume a run'
__gpucrypt_in open -o pass -x -d 'The password: pass:TEXT, env:VAR, file:FILE, fd:N or stdin (default: ask)'
__gpucrypt_in open -o k -x -d 'The password itself'
__gpucrypt_in open -o kfile -rF -d 'The password is the first line of FILE'
__gpucrypt_in open -o backend -xa 'auto cpu cuda opencl' -d 'What runs the cipher'
__gpucrypt_in open -o device -x -d 'Which device, as `gpucrypt devices` numbers them'
__gpucrypt_in open -o threads -x -d 'Use N threads (default: one for each core)'
__gpucrypt_in open -o pipeline -xa 'auto sequential queue mmap' -d 'How data moves'
__gpucrypt_in open -o bufsize -x -d 'Work in chunks of SIZE; the output is the same'
__gpucrypt_in open -o v -d 'Report the back end, device, pipeline, bytes and rate'
__gpucrypt_in open -o progress -d 'Show progress, on a terminal or not'
__gpucrypt_in open -o quiet -d 'Show progress only on SIGUSR1'
__gpucrypt_command keygen 'Make an age identity and print its recipient'
__gpucrypt_in keygen -rF
__gpucrypt_in keygen -o y -d 'Print the recipient of each identity in FILE, or in standard input'
__gpucrypt_in keygen -o in -rF -d 'Read FILE (default: standard input)'
__gpucrypt_in keygen -o out -rF -d 'Write FILE, if all goes well (default: standard output)'
__gpucrypt_in keygen -o sync -d 'Make the output durable before exiting'
__gpucrypt_in keygen -o nosync -d 'Do not flush even an output that replaces a file'
__gpucrypt_in keygen -o pass -x -d 'The password: pass:TEXT, env:VAR, file:FILE, fd:N or stdin (default: ask)'
__gpucrypt_in keygen -o k -x -d 'The password itself'
__gpucrypt_in keygen -o kfile -rF -d 'The password is the first line of FILE'
__gpucrypt_command inspect 'Say what an encrypted file is and how to open it'
__gpucrypt_in inspect -rF
__gpucrypt_in inspect -o in -rF -d 'Read FILE (default: standard input)'
__gpucrypt_command rand 'Write random bytes'
__gpucrypt_in rand -o hex -d 'Write hex'
__gpucrypt_in rand -o base64 -d 'Write base64'
__gpucrypt_in rand -o seed -x -d 'Give the same bytes on every run and back end'
__gpucrypt_in rand -o out -rF -d 'Write FILE, if all goes well (default: standard output)'
__gpucrypt_in rand -o sync -d 'Make the output durable before exiting'
__gpucrypt_in rand -o nosync -d 'Do not flush even an output that replaces a file'
__gpucrypt_in rand -o backend -xa 'auto cpu cuda opencl' -d 'What runs the cipher'
__gpucrypt_in rand -o device -x -d 'Which device, as `gpucrypt devices` numbers them'
__gpucrypt_in rand -o threads -x -d 'Use N threads (default: one for each core)'
__gpucrypt_in rand -o pipeline -xa 'auto sequential queue mmap' -d 'How data moves'
__gpucrypt_in rand -o bufsize -x -d 'Work in chunks of SIZE; the output is the same'
__gpucrypt_in rand -o v -d 'Report the back end, device, pipeline, bytes and rate'
__gpucrypt_in rand -o progress -d 'Show progress, on a terminal or not'
__gpucrypt_in rand -o quiet -d 'Show progress only on SIGUSR1'
__gpucrypt_command devices 'List the devices that are usable, and say why the rest are not'
__gpucrypt_command speed 'Measure ciphers, or age, in device memory and from pinned and pageable memory'
__gpucrypt_in speed -a '(__gpucrypt_ciphers)'
__gpucrypt_in speed -o d -d 'Measure decryption'
__gpucrypt_in speed -o bitsliced -d 'Measure AES without tables'
__gpucrypt_in speed -o size -x -d 'Bytes in each run (default: 1G on a GPU, else 16M)'
__gpucrypt_in speed -o backend -xa 'auto cpu cuda opencl' -d 'What runs the cipher'
__gpucrypt_in speed -o device -x -d 'Which device, as `gpucrypt devices` numbers them'
__gpucrypt_in speed -o threads -x -d 'Use N threads (default: one for each core)'
__gpucrypt_command version 'Print the versions of gpucrypt and of libcrypto'
__gpucrypt_command help 'List the commands, or the flags of one'
__gpucrypt_in help -a '$__gpucrypt_commands'
# END FLAGS
