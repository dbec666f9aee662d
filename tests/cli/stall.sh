#!/bin/bash
# A stalled call says once what it waits for, and its wait is charged to it. The jobs are asleep for
# nearly all of their time, so they run side by side.
source tests/cli/report.bash
export FARSIDE_STALL_SECONDS=1
declare -A job
source=tests/cli/watched.c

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
start p2p messages
start requests requests
start collectives collectives
start parts parts
start get-request get-request FARSIDE_OSC=pt2pt

held='the lock of target rank 1, which rank 2 holds exclusively$'
says lock '^farside\[0\] stall: MPI_Win_lock has waited 1 s on window "queue" \(sm, as rank 0 of 3\) for '"$held"
says lock-all "MPI_Win_lock_all has waited .* for $held"
holds 'windows[0]["synchronisation"]["lock"]["waited_ns"] >= 1e9'
holds 'windows[0]["evidence"]["contended_locks"]["ns"] >= 1e9'
weighs 0 lock_less contended_locks 25
says messages "MPI_Win_unlock has waited .*pt2pt.* for a reply or $held"
says epochs '\[0\] stall: MPI_Put has waited .*"halo".* for target rank 2 to call MPI_Win_post$' \
    '\[1\] stall: MPI_Win_wait has waited .* for 1 of its origins \(rank 2\) to call MPI_Win_complete$'
says fence '\[0\] stall: MPI_Win_fence has waited 1 s on an unnamed window .* other ranks to make' \
    '\[1\] stall: MPI_Recv has waited 1 s for a message from rank 2 with tag 0 on MPI_COMM_WORLD$'
places 1 "\[0\] stall: .* made at $(line_of $source window) "
places 1 "^farside\[0\]   called at $(line_of $source fence) in "
holds 'min(totals["synchronisation"][kind]["waited_ns"] for kind in ("fence", "other")) >= 1e9'
holds 'windows[0]["evidence"]["fence_barriers"]["ns"] >= 1e9'
weighs 0 fence_less fence_barriers 25
says notice '\[0\] stall: MPIX_Win_notify_wait has waited .* for a notified operation on this rank$'
holds 'totals["synchronisation"]["notify_wait"]["waited_ns"] >= 1e9'
holds 'traffic["operations"] == [[0, 0, 0], [0, 0, 0], [1, 0, 0]]'

says p2p '\[0\] stall: MPI_Ssend has waited 1 s for rank 0 \(rank 2 of the job\) to receive a message with tag 41 on communicator "100% reversed"$' \
    '\[1\] stall: MPI_Probe has waited 1 s for a message from any rank with any tag on MPI_COMM_WORLD$'
places 1 "^farside\[0\]   called at $(line_of $source ssend) in "
says requests '\[0\] stall: MPI_Waitany .* tag 9 on MPI_COMM_WORLD; or another thread to call MPI_Grequest_complete$' \
    '\[1\] stall: MPI_Waitall has waited 1 s for (a message from rank 2 with tag [1-4] on MPI_COMM_WORLD; ){4}and 2 more$'
part='to do its part in a collective on'
says collectives "\[0\] stall: MPI_Barrier .* for rank 1 $part an unnamed communicator of size 3 .*; rank 2 $part" \
    "\[1\] stall: MPI_Wait has waited 1 s for rank 2 $part MPI_COMM_WORLD$"
places 1 "\[0\] stall: .* made at $(line_of $source dup)$"
says parts '\[0\] stall: MPI_Buffer_detach .* for rank 2 to receive a message with tag 5 on MPI_COMM_WORLD$' \
    '\[1\] stall: MPI_Wait .* for a message from rank 2 with tag 6 on MPI_COMM_WORLD$'
says get-request "\[0\] stall: MPI_Wait has waited 1 s for window \"queue\": a reply or $held"
