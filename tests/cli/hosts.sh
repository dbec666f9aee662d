#!/bin/bash
# Host lists and files, and the command that another launcher is given. See also tests/cluster.
source tests/cli/check.bash

expect 0 mpiexec -host 'LocalHost:2, 127.0.0.1' actor
lines 3 'of 3'
expect 0 mpiexec -n 2 -H "$(hostname):8" actor
lines 2 'of 2'

mkdir "$scratch/none" "$scratch/hydra" "$scratch/slurm"
cat >"$scratch/hydra/mpiexec.hydra" <<'END'
#!/bin/bash
for word; do [[ $word == *=/proc/* ]] && printf '{%s} ' $(<"${word#*=}") || printf '<%s> ' "$word"; done
echo "A=${A:-}"
END
chmod +x "$scratch/hydra/mpiexec.hydra"
cp "$scratch/hydra/mpiexec.hydra" "$scratch/slurm/srun"
with() { PATH=$scratch/$1 "$BUILD/bin/mpiexec" "${@:2}"; }

printf '\xef\xbb\xbf# two hosts\r\n\r\n  one SLOTS = 2 max_slots=4 # first\r\ntwo:1' >"$scratch/file"
expect 0 with hydra --hostfile "$scratch/file" -x A='1 2' -wdir / program 'a b'
lines 1 '^\{one:2\} \{two:1\} <-genv> <A> <1 2> <-n=3> <-wdir=/> <program> <a b> A=$'
expect 0 with hydra -hosts one,two --tag-output first : -n 2 -env B 3 second
lines 1 '<-prepend-rank> <-n=1> <first> <:> <-n=2> <-env> <B> <3> <second>'
expect 0 with slurm -f "$scratch/file" -n 4 -x A=1 program
lines 1 '<--mpi=pmi2> .*\{one\} \{one\} \{two\} \{one\} <--ntasks=4> <program> A=1$'

# Options that say where ranks go, and what has no equivalent in the other launcher.
expect 0 with hydra -hosts one:9,two,one -ppn 2 program
lines 1 '^\{one:2\} \{two:2\} <-n=4> '
expect 0 with hydra -hosts one:3,two:1 --map-by node:PE=4 program
lines 1 '^\{one:1\} \{two:1\} \{one:1\} \{one:1\} <-bind-to=core:4> <-n=4> '
expect 0 with hydra -hosts one -bind-to user:0+2,1 -genvnone --output-filename "$scratch/out" --stdin none program
lines 1 '<-outfile-pattern=.*/out/1/rank.%r/stdout> .* <-bind-to=user:0\+2,1> <-n=1> <-envnone> '
lines 1 'stdin has no effect on a job that mpiexec.hydra starts'
[[ -d $scratch/out/1/rank.0 ]] || fail "the folder for the output was not made"
expect 0 with slurm -hosts one,two -N 2 --map-by slot:PE=3 --timeout 1:30 -outfile-pattern "$scratch/%h.%r" program
lines 1 '<--output=.*/%N.%t> <--cpus-per-task=3> <--time=0:90> .*\{one\} \{one\} \{two\} \{two\} <--ntasks=4>'
expect 2 with hydra -hosts one:2 -n 3 --nooversubscribe program
lines 1 '2 slots for 3 ranks'

# The other launcher starts each rank through mpiexec, which knows the rank's place on its host.
expect 0 with hydra -hosts one:2,two,one -n 7 /bin/true
layout=$(grep -oP '<--remote-rank> <\K[^>]+(?=> </bin/true>)' <<<"$output")
PMI_RANK=4 expect 0 mpiexec --remote-rank "$layout" printenv FARSIDE_{RANK,LOCAL_RANK,LOCAL_SIZE}
[[ $(xargs <<<"$output") == '4 3 5' ]] || fail "that is not the place of rank 4"

expect 1 with none -hosts one program
lines 1 'install Hydra .* or Slurm'

expect 2 mpiexec -hosts 'one;reboot' program
lines 1 '"one;reboot" is not a host name'
expect 2 mpiexec -hosts one:0 program
expect 2 mpiexec -hosts , program
printf 'one\ntwo slots=many\n' >"$scratch/file"
expect 2 mpiexec -machinefile "$scratch/file" program
lines 1 'file, line 2: slots must be from 1 to [0-9]+, not "many"'
expect 2 mpiexec -f "$scratch/missing" program
lines 1 'cannot open the host file .*missing: No such file'
