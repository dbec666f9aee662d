#!/bin/bash
# A real Slurm, through PMIx 4 and 5 and through PMI-1; and our mpiexec's hand-over to it.
# seconds: 300
source tests/cluster/hosts.bash
[[ $(</proc/self/uid_map) == *4294967295* ]] || skip "Slurm's daemons need root"

export SLURM_CONF=$scratch/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=head
SlurmUser=root
AuthInfo=socket=/run/munge.socket
StateSaveLocation=$scratch
SlurmdSpoolDir=$scratch/%n
TmpFS=$scratch/%n
SlurmdPidFile=/run/%n.pid
SlurmctldPidFile=/run/head.pid
SlurmdLogFile=$scratch/%n.log
SlurmctldLogFile=$scratch/head.log
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
KillWait=1
ReturnToService=2
NodeName=host[1-3] CPUs=4
PartitionName=all Nodes=ALL Default=YES
END
# Version 2 would want the real machine's cgroups; version 1 touches none unless asked to.
echo CgroupPlugin=cgroup/v1 >"$scratch/cgroup.conf"
mkdir "$scratch"/host{1,2,3}
expect 0 mungekey --keyfile=/run/munge.key
expect 0 munged --force --syslog --key-file=/run/munge.key --socket=/run/munge.socket \
    --pid-file=/run/munge.pid --seed-file=/run/munge.seed
expect 0 slurmctld -c
for host in "${hosts[@]}"; do expect 0 on-host "$host" slurmd; done
all_idle() { [[ $(sinfo -h -t idle -o %D) == 3 ]]; }
eventually all_idle

# Steps in one allocation start sooner than jobs do.
expect 0 salloc --no-shell -N 3
export SLURM_JOB_ID=${output##*allocation }
SLURM_JOB_ID=${SLURM_JOB_ID%%[!0-9]*}

check_launcher pmix srun --mpi=pmix --distribution=cyclic --overcommit
check_launcher pmi1 srun --mpi=pmi2 --distribution=cyclic --overcommit

# A program built for MPICH, started as the manual has it.
expect 0 mpicc.mpich -D_GNU_SOURCE tests/compat/translation.c -o "$scratch/translation"
expect 0 timeout 60 srun --mpi=pmix -N 2 -n 2 env FARSIDE_BLOCKING_GET=1 FARSIDE_VERBOSE=1 \
    LD_PRELOAD="$(echo "$BUILD"/lib/farside/mpich/*.so.12)" "$scratch/translation"
lines 1 '^farside\[0\] boot: .*pmix'

expect 16 timeout 60 srun --mpi=none -n 2 actor
lines 2 'a launcher started 2 processes; give srun --mpi='

# Slurm claims a host for each task here.
printf '%s\n' host2 host1 host2 host2 >"$scratch/placement"
for protocol in pmi2 pmix; do
    expect 0 timeout 60 srun --mpi=$protocol --distribution=arbitrary --nodelist="$scratch/placement" -n 4 \
        launched place
    lines 3 '^rank [023] .*: 3 on the node of rank 0$'
done

# shellcheck disable=SC2016 # the ranks' shells expand it
FARSIDE_STALL_SECONDS=1 FARSIDE_START_TIMEOUT=2 timeout 60 srun --mpi=pmix --kill-on-bad-exit -N 2 -n 2 \
    sh -c '[ "$PMIX_RANK" = 0 ] && exec actor; sleep 60' &>"$scratch/log"
output=$(<"$scratch/log")
lines 1 'start-up: still waiting for the other ranks to start MPI'
lines 1 'fatal: gave up waiting'

mkdir "$scratch/bin"
ln -s "$(command -v srun)" "$scratch/bin"
expect 0 timeout 60 env PATH="$scratch/bin" "$BUILD/bin/mpiexec" -hosts host3:2,host2 --tag-output \
    --bind-to none /bin/sh -c "/bin/hostname && $BUILD/tests/cli/actor &&
        echo \$FARSIDE_RANK \$FARSIDE_LOCAL_RANK/\$FARSIDE_LOCAL_SIZE"
lines 3 '^(0: 0 0/2|1: 1 1/2|2: 2 0/1)$'
lines 2 '^[01]: host3$'
lines 1 '^2: host2$'
lines 3 'of 3'

# Its client library passes on Slurm's claim that all ranks are on the asking one's host.
if pmix5=$(scripts/install-deps --where pmix5); then
    launch=(srun --mpi=pmix "--export=ALL,LD_LIBRARY_PATH=$pmix5/lib" --distribution=cyclic --overcommit)
    expect 0 timeout 60 "${launch[@]}" -n 1 env LD_DEBUG=libs actor
    lines 1 "calling init: $pmix5/lib/libpmix.so.2"
    check_start_and_end pmix "${launch[@]}"
    LAUNCHER=${launch[*]} FOLDERS=mpi ROUTES=cluster tests/run rma/{passive,transfers} mpi/messages || exit
fi

# A batch job's mpiexec spreads ranks beyond its host's share, through Hydra or through srun alone.
expect 0 scancel "$SLURM_JOB_ID"
unset SLURM_JOB_ID HYDRA_LAUNCHER HYDRA_LAUNCHER_EXEC
cat >"$scratch/job" <<END
mpiexec -n 2 launched place
mpiexec -n 5 launched place
PATH=$scratch/bin $BUILD/bin/mpiexec -n 3 $BUILD/tests/cli/launched place
END
timeout 60 sbatch --quiet -N 3 --ntasks-per-node=2 --output="$scratch/batch" --wrap="sh -e $scratch/job; echo status \$?"
eventually grep -qs '^status' "$scratch/batch"
output=$(<"$scratch/batch")
lines 1 '^status 0$'
lines 6 '^rank [01] .*: 2 on the node of rank 0$'
lines 2 '^rank [23] .*: 2 on the node of rank 2$'
lines 2 '^rank ([24]) .*: 1 on the node of rank \1$'

[[ -n $pmix5 ]] || skip 'all passed with PMIx 4; PMIx 5 needs micromamba and "scripts/install-deps cluster"'
