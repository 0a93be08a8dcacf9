#!/usr/bin/env bats
# The recipes of docs/scale.md, run as they are written there, with local workers. With CLUSTER=1,
# which needs root, they go through sshd and Slurm.
load helpers
load promise
load cluster

teardown() {
    stop_servers
    rm -rf "$SCRATCH"
}

# recipe HEADING: writes the first block of commands under it to the file `recipe`.
recipe() {
    awk -v heading="$1" '
        /^##+ / { here = substr($0, index($0, " ") + 1) == heading }
        here && /^```$/ { exit }
        inside { print }
        here && /^```sh$/ { inside = 1 }' "$ROOT/docs/scale.md" >recipe
    [ -s recipe ]
}

local_workers() {
    needs parallel
    export PARALLEL_HOME=$PWD/.parallel
}

hosts() {
    local_workers
    echo : >hosts
    [[ ${CLUSTER:-} ]] || return 0
    start_sshd
    printf '%s\n' node1 node2 >hosts
}

# tree COUNT: that many files in data/, and some that are awkward.
tree() {
    echo secret >password
    mkdir -p data/many data/empty 'data/two words'
    seq "$1" | split -l 1 -a 4 - data/many/
    echo odd >$'data/two words/new\nline;$(x)'
    chmod 750 data/many
}

opens_to_the_tree() {
    (cd safe && gpucrypt enc -d -aes-256-ctr -pbkdf2 -k secret -outdir ../back data)
    diff -r data back/data
    [ "$(stat -c %a back/data/many)" = 750 ]
}

huge() {
    echo secret >password
    sample 1000003 >plain
    openssl enc -aes-256-ctr -pbkdf2 -k secret -in plain -out huge.enc
}

job_array() {
    if [[ ${CLUSTER:-} ]]; then
        start_slurm
        eval "timeout 300 $(grep -o 'sbatch [^`]*' "$ROOT/docs/scale.md" | sed s/SCRIPT/recipe/)"
        [ "$(find . -name 'slurm-*.out' | wc -l)" -eq 16 ]
        return
    fi
    for task in 0 1 2; do
        SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_COUNT=3 bash recipe
    done
}

@test "the first example" {
    mkdir -p photos/a
    echo hello >photos/a/f
    recipe "\`-outdir\`"
    printf 'secret\n%.0s' 1 2 3 | setsid -w bash -e recipe
    [ -f safe/photos/a/f.enc ]
    cmp photos/a/f back/photos/a/f
}

@test "GNU parallel: a tree over hosts" {
    only_in_full
    hosts
    tree 1001
    recipe 'A tree over hosts'
    head -n -1 recipe | bash -eo pipefail
    [ "$(find safe -type f -printf . | wc -c)" -eq 1002 ] # before the last command fills any gap
    tail -n 1 recipe | bash
    opens_to_the_tree
}

@test "GNU parallel: one file over hosts" {
    hosts
    huge
    recipe 'One file over hosts'
    step=90001 bash recipe
    cmp plain huge
    [ "$(find parts -type f -size +0 | wc -l)" -eq 12 ]
}

@test "GNU parallel: one file over devices, and no result if a part fails" {
    local_workers
    huge
    recipe 'One file over the GPUs of a host'
    step=300000 gpus=1 backend=$BACKEND bash recipe
    cmp plain huge

    rm -r parts huge password
    run env step=300000 gpus=1 backend="$BACKEND" bash recipe
    [[ $status -ne 0 && ! -e huge ]]
}

@test "a job array: a tree" {
    tree 20
    find data -type f -print0 >list
    recipe 'A tree as a job array'
    job_array
    [ "$(find safe -type f -printf . | wc -c)" -eq 21 ]
    recipe 'A tree over hosts'
    tail -n 1 recipe | bash
    opens_to_the_tree
}

@test "a job array: one file" {
    huge
    mkdir parts
    recipe 'One file as a job array'
    job_array
    cat parts/* | cmp - plain
}
