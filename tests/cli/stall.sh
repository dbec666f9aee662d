#!/bin/bash
# A stalled call says once what it waits for, and its wait is charged to it. The jobs are asleep for
# nearly all of their time, so they run side by side.
source tests/cli/report.bash
export FARSIDE_STALL_SECONDS=1
declare -A job

start() { # NAME SCENE [SETTING...]
    mkdir "$scratch/$1"
    (cd "$scratch/$1" && exec env "${@:3}" timeout 40 mpiexec -n 3 watched "$2" &>log) &
    job[$1]=$!
}

# Lets the job go on once it has said all of these.
says() { # NAME PATTERN...
    cd "$scratch/$1" || exit
    local pattern
    for pattern in "${@:2}"; do eventually grep -qsE -- "$pattern" log; done
    touch release
    wait "${job[$1]}" || fail "the job failed: $(<log)"
    output=$(<log)
    for pattern in "${@:2}"; do lines 1 "$pattern"; done
}

start lock lock
start lock-all lock-all FARSIDE_REPORT=report.html
start messages lock FARSIDE_OSC=pt2pt
start epochs epochs
start fence fence FARSIDE_REPORT=report.html
start notice notice FARSIDE_REPORT=report.html

held='the lock of target rank 1, which rank 2 holds exclusively$'
says lock '^farside\[0\] stall: MPI_Win_lock has waited 1 s on window "queue" \(sm, as rank 0 of 3\) for '"$held"
says lock-all "MPI_Win_lock_all has waited .* for $held"
holds 'windows[0]["synchronisation"]["lock"]["waited_ns"] >= 1e9'
holds '("lock_less" in windows[0]["advice"]) ==
    (windows[0]["synchronisation"]["lock"]["waited_ns"] // 3 >= elapsed_ns // 4)'
says messages "MPI_Win_unlock has waited .*pt2pt.* for a reply or $held"
says epochs '\[0\] stall: MPI_Put has waited .*"halo".* for target rank 2 to call MPI_Win_post$' \
    '\[1\] stall: MPI_Win_wait has waited .* for 1 of its origins to call MPI_Win_complete$'
says fence '\[0\] stall: MPI_Win_fence has waited 1 s on an unnamed window .* other ranks to make' \
    '\[1\] stall: MPI_Recv has waited 1 s$'
holds 'min(totals["synchronisation"][kind]["waited_ns"] for kind in ("fence", "other")) >= 1e9'
holds '("fence_less" in windows[0]["advice"]) ==
    (windows[0]["synchronisation"]["fence"]["waited_ns"] // 3 >= elapsed_ns // 4)'
says notice '\[0\] stall: MPIX_Win_notify_wait has waited .* for a notified operation on this rank$'
holds 'totals["synchronisation"]["notify_wait"]["waited_ns"] >= 1e9'
holds 'traffic["operations"] == [[0, 0, 0], [0, 0, 0], [1, 0, 0]]'
