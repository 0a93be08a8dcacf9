# Our CPU ciphers against libgcrypt's, on cached buffers.

repeat core-rates | while read -r name ours theirs; do
    if [[ $name == '#' ]]; then
        peer=$ours
    else
        add_figure "$name" gpucrypt "$ours"
        add_figure "$name" "$peer" "$theirs"
    fi
done
print_table "One core" GB/s
