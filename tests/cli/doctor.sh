#!/bin/bash
# farside-doctor passes a healthy job, and names each fault of a sick one without hanging.
source tests/cli/check.bash

export LD_LIBRARY_PATH=$BUILD/tests/verbs-double # so that a real device changes nothing
limit=(timeout $((30 * ${TIME_FACTOR:-1})))
short_timeout=$((2 * ${TIME_FACTOR:-1}))
export FARSIDE_LINK_TIMEOUT=$((30 * ${TIME_FACTOR:-1})) # the default, kept longer than that
fallback='(TCP|UCX)' # UCX looks for real devices by itself

# A test cannot raise ulimit -l, so the doctor is told to accept any.
doctor() { # NODES RANKS OPTION...
    FARSIDE_NODES=$1 "${limit[@]}" mpiexec -n "$2" farside-doctor --min-memlock 0 \
        --timeout $((10 * ${TIME_FACTOR:-1})) "${@:3}"
}

only_finding() { # PATTERN
    lines 1 '^Finding: '
    lines 1 "^Finding: $1"
    lines 1 '^1 finding\.$'
}

json_holds() { # EXPRESSION, of the report r
    python3 -c "import json, sys; r = json.load(sys.stdin); sys.exit(not ($1))" <<<"$output" ||
        fail "this does not hold: $1"
}

# ---- Healthy jobs

expect 0 "${limit[@]}" farside-doctor
lines 1 '^  Within node 0( +[0-9.]+){5}$'
lines 1 '^All is well\.$'

FARSIDE_CMA=0 expect 0 doctor 1 2
lines 1 '^Messages use shm, and windows use sm\.$'
lines 1 'Cross-memory attach +switched off'

DOUBLE_NETWORKS='' expect 0 doctor 2 4
lines 1 "^Note: The whole job uses $fallback, because nodes 0-1 .* \(no RDMA device\)\.$"
lines 2 '^  Node [01] to node [01]( +[0-9.]+){5}$'

expect 0 doctor 3 3
lines 1 '^Messages use verbs, and windows use rdma\.$'
lines 1 '^On nodes 0-2 '
lines 1 'double0 port 2 +RoCE v2, 100 Gb/s, MTU 1024, P_Key 0xffff$'
lines 3 'Address of node [0-2] +fd00:'
lines 1 '^Note: On nodes 0-2 .*double0 port 1 is down'
lines 1 'passed on 6 of 6 links'

FARSIDE_MTL=tcp DOUBLE_NETWORKS_1='!100' expect 0 doctor 2 2
lines 1 '^Note: FARSIDE_MTL forces the component tcp\.$'
lines 1 '^Note: Node 1 .* cannot use RDMA'

# ---- Nodes that are set up wrongly

with_low_limit_on_node_1() {
    FARSIDE_NODES=2 "${limit[@]}" mpiexec -n 1 farside-doctor "$@" : \
        -n 1 bash -c 'ulimit -l 32 && exec farside-doctor'
}
expect 1 with_low_limit_on_node_1 --min-memlock 33
only_finding 'On node 1 .*, ulimit -l is only 32 KiB'
expect 1 with_low_limit_on_node_1
lines 1 '^Finding: On node 1 .*, ulimit -l is only 32 KiB'
DOUBLE_NETWORKS='' expect 0 with_low_limit_on_node_1

DOUBLE_NETWORKS_1='!100' expect 1 doctor 3 3
only_finding "The whole job has fallen back to $fallback, because node 1 .*port 2 is not active"
lines 1 '^    Check the cable'

DOUBLE_NETWORKS_2='' expect 1 doctor 3 6
only_finding "The whole job has fallen back to $fallback, because node 2 .*no RDMA device"

DOUBLE_NETWORKS='a100,a100' DOUBLE_NETWORKS_2='a100,!100' expect 1 doctor 3 3
only_finding 'On node 2 .*, double1 port 2 is down, though it is active on 2 of the 3 nodes'

DOUBLE_MEMLOCK=4000000 expect 1 doctor 2 4
only_finding 'Windows have fallen back to .* on node 0 .*: cannot register'
DOUBLE_MEMLOCK=100000 expect 1 doctor 2 2
lines 1 "^Finding: The whole job has fallen back to $fallback, .* on node 1 .*: cannot register"

DOUBLE_NETWORKS_1=a25 expect 1 doctor 3 3
only_finding 'The link rate is 25 Gb/s on node 1 .*, but 100 Gb/s on most nodes\.$'

FARSIDE_NODES=2 expect 1 "${limit[@]}" mpiexec -n 1 farside-doctor --min-memlock 0 : \
    -n 1 env FARSIDE_MTL=TCP farside-doctor
only_finding 'FARSIDE_MTL is unset on node 0 .*, and tcp on node 1 '

FARSIDE_MTL=verbs DOUBLE_NETWORKS='!100' expect 1 doctor 2 2
only_finding 'MPI cannot start: FARSIDE_MTL forces verbs, which cannot run'

# ---- Dead links

DOUBLE_NETWORKS_2=-100 expect 1 doctor 4 4 --timeout "$short_timeout"
only_finding 'Node 2 .* is unreachable: no answer came in time'
lines 1 '^On nodes 0-3 '

# Here the library gives the link up before the doctor does.
FARSIDE_LINK_TIMEOUT=1 DOUBLE_NETWORKS_1=-100 expect 1 doctor 2 2
only_finding 'The link between node 0 .* and node 1 .* is dead: it has been unreachable for 1 s'

# Messages get through, so it is a flush that never returns.
FARSIDE_MTL=tcp DOUBLE_NETWORKS_1=-100 expect 1 doctor 2 2 --timeout "$short_timeout"
only_finding 'Node 0 .* lost the link to node 1 .* during a get: no answer came in time'

DOUBLE_FAILURE=port expect 1 doctor 2 2 --timeout "$short_timeout"
lines 1 '^Finding: Node 1 .* lost the link to node 0 .* during .*which is down'
lines 1 '^On nodes 0-1 '
DOUBLE_FAILURE=device expect 1 doctor 2 2 --timeout "$short_timeout" --json
json_holds 'any(f["nodes"] == [1] and "has failed" in f["text"] for f in r["findings"])'

expect 1 "${limit[@]}" mpiexec -n 1 farside-doctor --timeout 0.1 : -n 1 sleep 60
only_finding 'Rank 0 has waited 1 s for MPI to start on all ranks'

# ---- Wrong data

while read -r fault words; do
    TEST_FAULT=$fault FARSIDE_NODES=2 expect 1 "${limit[@]}" mpiexec -n 2 faulty_doctor \
        --min-memlock 0 </dev/null
    only_finding "The link between node 0 .* and node 1 .* corrupts data: $words"
done <<'END'
short-put a small put
short-get a small get
no-fetch a fetch-and-add
END

# ---- JSON

DOUBLE_NETWORKS_1=a25 expect 1 doctor 3 4 --json
json_holds 'not r["healthy"] and (r["mtl"], r["osc"]) == ("verbs", "rdma")'
json_holds '[(f["topic"], f["nodes"]) for f in r["findings"]] == [("differs", [1])]'
json_holds '[n["ports"][1]["megabits"] for n in r["nodes"]] == [100000, 25000, 100000]'
json_holds '[[k["rank"] for k in n["ranks"]] for n in r["nodes"]] == [[0, 1], [2], [3]]'
json_holds 'len({(k["from"], k["to"]) for k in r["links"] if k["put_mb_per_s"] > 0}) == 6'

FARSIDE_MTL=$'"\\\t\xff' expect 1 "${limit[@]}" farside-doctor --json
json_holds 'chr(34) + chr(92) + chr(9) + chr(0xfffd) in r["findings"][0]["text"]'

# With a factor of 1, every link that is worse than the median is measured again.
output=$(doctor 4 4 --json --slow-factor 1)
json_holds 'r["speeds_compared"] and any(k["measurements"] == 2 for k in r["links"])'

# ---- Usage

expect 0 "${limit[@]}" mpiexec -n 2 farside-doctor --help
lines 1 '^Usage: '
expect 2 doctor 2 2 --jsno
lines 1 '^farside-doctor: --jsno is not an option$'
for mistake in --timeout --timeout=0 --timeout=1x --timeout=nan --slow-factor=0.5 --min-memlock=-1 extra; do
    expect 2 "${limit[@]}" farside-doctor "$mistake"
    lines 1 "^farside-doctor: ${mistake%=*} "
done
