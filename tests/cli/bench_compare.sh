#!/bin/bash
# "make bench" sets MPIs side by side and draws them, whatever becomes of a peer.
source tests/cli/check.bash
[[ -z ${SANITIZE:-} ]] || skip "it tests a script, which no sanitizer watches"
for tool in python3 gnuplot ip; do command -v $tool >/dev/null || skip "$tool is not installed"; done
unshare --map-root-user --net true 2>/dev/null || skip "this machine allows no private namespaces"

# A peer that is Farside again, but fails on created windows.
mkdir -p "$scratch/peer/bin"
ln -s "$BUILD/bin/mpicc" "$scratch/peer/bin"
cat >"$scratch/peer/bin/mpiexec" <<'END'
#!/bin/sh
case $* in *"--windows create"*) echo "Error: no such window" >&2 && exit 9 ;; esac
echo "a warning, among the rows" && exec mpiexec "$@"
END
chmod +x "$scratch/peer/bin/mpiexec"

results="$scratch/it's here"
MPIS="peer=$scratch/peer absent=$scratch/absent" expect 0 \
    bench/compare.py --rounds 2 --time 1 --route Node --output "$results" halo contention
lines 1 '^skipping absent: cannot run .*mpicc'
lines 1 '^peer, halo on create: status 9: Error: no such window$'
lines 2 '^halo put fence +allocate +(8|262144)( +[0-9.]+){3}$'
lines 2 '^halo put fence +create +(8|262144) +[0-9.]+ +- +-$'

expect 0 cat "$results/results.csv"
lines 18 '^(farside|peer),halo,put,fence,(allocate|create),[0-9]+,sm,2,'
for plot in halo-put one-word; do
    expect 0 cat "$results/$plot.svg"
    lines 2 '<text>.*MPI_Win_(allocate|create)<'
    lines 1 '<text>.*peer<'
    lines 1 '^</svg>$'
done

expect 2 bench/compare.py speed
lines 1 'there is no test "speed"; the choices are latency'
