# Each way of moving a file through each back end.

pipelines_in_turns() {
    local backend pipeline
    measure_enc "auto, auto" "$SIZE_NAME"
    for backend in cpu "${GPUS[@]}"; do
        for pipeline in sequential queue mmap; do
            measure_enc "$backend, $pipeline" "$SIZE_NAME" -backend "$backend" -pipeline $pipeline
        done
    done
}

for size in 1G 16M; do
    make_input $size
    expect_enc aes-128-ecb
    repeat pipelines_in_turns
done
print_table Pipelines "GB/s, aes-128-ecb"
