#!/bin/bash
# Mistakes in settings and in the launcher's variables are reported at the start.
source tests/cli/check.bash

FARSIDE_TYPO=1 expect 0 mpiexec -n 2 actor
lines 1 'FARSIDE_TYPO is not a setting.*FARSIDE_NODES'
FARSIDE_OSC=nonsense expect 13 actor
lines 1 'MPI_Init.*FARSIDE_OSC is "nonsense"; the choices are .*pt2pt'
FARSIDE_NODES=many expect 13 actor
lines 1 'FARSIDE_NODES is "many"'
FARSIDE_VERBOSE=' Yes ' FARSIDE_BOOT=' PMI1' expect 0 mpiexec -n 2 actor
lines 1 '^farside\[1\] boot: selected pmi1'

FARSIDE_BOOT=pmi1 expect 16 actor
lines 1 'cannot run: neither PMI_FD nor PMI_PORT is set'
PMI_FD=200 PMI_RANK=0 PMI_SIZE=2 expect 16 actor
lines 1 'descriptor 200, which is not open'
PMIX_RANK=0 PMIX_NAMESPACE=gone expect 16 actor
lines 1 'pmix: (cannot reach the launcher|built without)'
SLURM_STEP_NUM_TASKS=4 expect 16 actor
lines 1 'a launcher started 4 processes'
SLURM_STEP_NUM_TASKS=4 FARSIDE_BOOT=singleton expect 0 actor

expect 0 diff <(scripts/settings-table) <(grep '^| .FARSIDE_' docs/settings.md)
