#!/bin/bash
# Inside a batch system's allocation, a job too large for this host is handed over with the
# allocation's hosts. See also tests/cluster/slurm.sh.
source tests/cli/check.bash
unset "${!SLURM@}" PBS_NODEFILE LSB_MCPU_HOSTS PE_HOSTFILE
here=$(hostname)

mkdir "$scratch/hydra"
# shellcheck disable=SC2016 # that script expands it
printf '#!/bin/bash\necho hosts $(<"${1#-f=}")\n' >"$scratch/hydra/mpiexec.hydra"
chmod +x "$scratch/hydra/mpiexec.hydra"
launch() { PATH=$scratch/${launcher:-hydra} "$BUILD/bin/mpiexec" "$@" /bin/echo here; }

stays() { # RANKS [OPTION...]
    expect 0 launch -n "$@"
    lines "$1" '^here$'
}

spreads() { # RANKS HOSTS
    expect 0 launch -n "$1"
    [[ $output == "hosts $2" ]] || fail "the hosts are not $2"
}

export SLURM_JOB_NODELIST="n[08-10,7],r[1-2]b[1,3],$here" SLURM_TASKS_PER_NODE='4(x3),1(x5),2'
stays 2
spreads 3 "n08:4 n09:4 n10:4 n7:1 r1b1:1 r1b3:1 r2b1:1 r2b3:1 $here:2"
stays 3 -host localhost
stays 3 -ppn 3
expect 0 launch -ppn 5
lines 1 '^hosts n08:5 n09:5 '
expect 0 launch -n 2 --map-by node
lines 1 '^hosts n08:1 n09:1$'
SLURMD_NODENAME=n09 stays 6
SLURM_STEP_NUM_TASKS=9 stays 3
launcher=none stays 3
lines 1 'all 3 ranks run on this host; to spread them over the allocation, install Hydra'

export SLURM_JOB_NODELIST=a,b SLURM_TASKS_PER_NODE=1 SLURM_JOB_CPUS_PER_NODE='8(x2)'
spreads 1 'a:8 b:8'
SLURM_JOB_NODELIST=$here stays 3
SLURM_JOB_CPUS_PER_NODE='8(x3)' expect 2 launch
lines 1 'has a count for each host of a,b'
for list in 'a[1-' 'a[3-1]' 'a[]' 'a,,b' 'a;reboot' 'a[1-2]]' 'a[1-99999999999]'; do
    SLURM_JOB_NODELIST=$list expect 2 launch
    lines 1 'not a list of hosts'
done
unset "${!SLURM@}"

printf '%s\n' "$here.example.org" "$here.example.org" other >"$scratch/file"
PBS_NODEFILE=$scratch/file stays 2
PBS_NODEFILE=$scratch/file spreads 3 "$here.example.org:1 $here.example.org:1 other:1"
PBS_NODEFILE=$scratch/missing stays 3
lines 1 'host file .*missing is unreadable'

LSB_MCPU_HOSTS="$here 2 other 4 " stays 2
LSB_MCPU_HOSTS="$here 2 other 4 " spreads 3 "$here:2 other:4"
LSB_MCPU_HOSTS='one two' expect 2 launch

printf '%s\n' "$here 2 all.q@$here UNDEFINED" 'other 4 all.q@other <NULL>' >"$scratch/file"
PE_HOSTFILE=$scratch/file stays 2
PE_HOSTFILE=$scratch/file spreads 3 "$here:2 other:4"
