#!/bin/bash
# Open MPI's launcher, through PMIx.
# seconds: 300
source tests/cluster/hosts.bash

launch=(mpiexec.openmpi --allow-run-as-root --oversubscribe --bind-to none --map-by node
    --mca plm_rsh_agent "$HYDRA_LAUNCHER_EXEC" --mca plm_rsh_no_tree_spawn 1 --mca orte_tmpdir_base "$scratch"
    --mca odls_base_sigkill_timeout 0 --host 'host1,host2,host3')
check_launcher pmix "${launch[@]}"

expect 0 timeout 60 "${launch[@]}" -n 1 actor : --host host2 -n 2 actor
lines 2 'of 3 in application 1'
