#!/bin/bash
# "make cliffs" draws patterns from a seed, and ranks them whatever becomes of an MPI.
source tests/cli/check.bash
[[ -z ${SANITIZE:-} ]] || skip "it tests a script, which no sanitizer watches"
for tool in python3 ip; do command -v $tool >/dev/null || skip "$tool is not installed"; done
unshare --map-root-user --net true 2>/dev/null || skip "this machine allows no private namespaces"

drawn() { bench/cliffs.py --list "$@"; }
expect 0 diff <(drawn --seed 7 --count 30) <(drawn --seed 7 | head -n 30)
expect 1 diff <(drawn --seed 7) <(drawn --seed 8)
expect 0 drawn --route tcp
lines 200 '^window=(create|dynamic),'

for route in node tcp; do
    MPIS='' expect 0 bench/cliffs.py --route $route --count 30 --time 1 --limit 20 --show 30
    lines 30 '^    -  farside [0-9.]+$'
    lines 1 '^no peer finished 30 of 30 patterns'
done
MPIS='' expect 2 bench/cliffs.py op=jump
lines 1 'there is no operation "jump"'

# An MPI that runs nothing. For each pattern, CASES may change the time or end the job.
pretend() { # NAME CASES
    mkdir -p "$scratch/$1/bin"
    cat >"$scratch/$1/bin/mpicc" <<'END'
#!/bin/sh
while [ "$1" != -o ]; do shift; done && touch "$2"
END
    cat >"$scratch/$1/bin/mpiexec" <<END
#!/bin/sh
while [ "\$1" != -- ]; do shift; done && shift
echo "us/epoch  pattern" && echo "a warning, among the rows"
for pattern; do
    time=2.0
    case \$pattern in $2 esac
    echo "\$time  \$pattern"
done
END
    chmod +x "$scratch/$1"/bin/*
}
export BUILD=$scratch/ours MPIS="mpich=$scratch/peer"

pretend ours 'calls=2) time=8.0 ;; calls=3) time=wrong ;; calls=4) exit 9 ;;'
# shellcheck disable=SC2016
pretend peer 'calls=5) exit 9 ;; calls=6) time=wrong ;; calls=7) time=${FI_PROVIDER:+8.0}; : ${time:=9.0} ;;'
expect 1 bench/cliffs.py --route tcp calls={1..7}
lines 1 '^ 0.00  .*farside failed \(wrong bytes\)$'
lines 1 '^ 0.00  .*farside failed \(status 9: no message\)$'
lines 1 '^ 4.00  farside 2.000, mpich 9.000, mpich-ofi 8.000$'
lines 1 '^all patterns: geometric mean 1.00, median 1.00, best 4.00, of 3 ratios$'
lines 2 '^mpich(-ofi)? failed at 2 of 7 patterns$'
lines 1 '^3 of 7 patterns stay below 0.8'
[[ $(grep -o 'calls=.' <<<"$output" | xargs) == "$(echo calls={3,4,2,1,7,5,6})" ]] || fail "the order is wrong"
expect 1 sh -c "$(grep 'calls=2$' <<<"$output")"
lines 1 '^ 0.25  farside 8.000, mpich 2.000, mpich-ofi 2.000$'

# A rerun clears a pattern that was slow once, but not one at which the faster peer then fails.
first_time="mkdir $scratch/seen 2>/dev/null"
pretend ours "*) $first_time && time=8.0 ;;"
pretend peer ''
expect 0 bench/cliffs.py --count 1
lines 1 '^all patterns: geometric mean 0.25,'
lines 1 '^0 of 1 patterns stay below 0.8; 1 were rerun$'

rmdir "$scratch/seen"
pretend ours ''
pretend peer "*) $first_time && time=1.0 || exit 9 ;;"
expect 1 bench/cliffs.py --count 1
lines 1 '^ 0.50  farside 2.000, mpich 1.000, mpich failed \(status 9\)$'
