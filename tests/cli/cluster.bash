# A real sshd and a real one-node Slurm. Each listens on loopback, and keeps its files in $SCRATCH.

# serve COMMAND...: runs until stop_servers.
serve() {
    "$@" >>"$SCRATCH/servers.log" 2>&1 3>&- &
    SERVERS+=($!)
}

stop_servers() {
    local pid
    for pid in "${SERVERS[@]}"; do
        kill "$pid" && { wait "$pid" || true; }
    done
}

eventually() {
    local tries
    for ((tries = 0; tries < 100; tries++)); do
        if "$@"; then return; fi
        sleep 0.2
    done
    cat "$SCRATCH/servers.log"
    return 1
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# GNU parallel then reaches it as node1 and as node2.
start_sshd() {
    local home=$SCRATCH/ssh port
    port=$(free_port)
    mkdir -p "$home" /run/sshd
    ssh-keygen -q -t ed25519 -N '' -f "$home/host"
    ssh-keygen -q -t ed25519 -N '' -f "$home/user"
    echo "[127.0.0.1]:$port $(<"$home/host.pub")" >"$home/known"
    printf '%s\n' "ListenAddress 127.0.0.1:$port" "HostKey $home/host" "PidFile none" \
        "AuthorizedKeysFile $home/user.pub" "StrictModes no" "PasswordAuthentication no" \
        "UsePAM yes" "KbdInteractiveAuthentication no" "SetEnv PATH=$BUILD:/usr/bin:/bin" >"$home/server"
    printf '%s\n' "HostName 127.0.0.1" "Port $port" "IdentityFile $home/user" "BatchMode yes" \
        "UserKnownHostsFile $home/known" >"$home/client"
    serve /usr/sbin/sshd -D -e -f "$home/server"
    export PARALLEL_SSH="ssh -F $home/client"
    eventually ssh -F "$home/client" node1 true
}

node_is_idle() {
    [[ $(sinfo --noheader --format=%T) == idle ]]
}

# The node claims 32 cores, so that two tasks of 16 run at once.
start_slurm() {
    local home=$SCRATCH/slurm
    mkdir -p "$home"/{state,spool}
    mungekey --create --keyfile="$home/key"
    serve munged --foreground --force --key-file="$home/key" --socket="$home/munge" \
        --pid-file="$home/munge.pid" --seed-file="$home/seed"
    eventually test -S "$home/munge"

    export SLURM_CONF=$home/slurm.conf
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$home/munge
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=32
PartitionName=all Nodes=ALL Default=YES
END
    serve slurmctld -D
    serve slurmd -D -N localhost
    eventually node_is_idle
}
