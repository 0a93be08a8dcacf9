# Each step of a GPU run, taken alone.

((${#GPUS[@]} > 0)) || { echo "$0: extra/costs needs a GPU" >&2 && exit 1; }
for backend in "${GPUS[@]}"; do
    CUDA_DEVICE_MAX_CONNECTIONS=1 repeat gpu-costs "$backend" |
        while IFS=$'\t' read -r step time; do add_figure "$step" "$backend" "$time"; done
done
print_table "Costs of a GPU run" ms
