// The table of tests. The command line, the help text and the plan of a run all follow from it.
#include "tests.h"

#include "../common/job.h"

#define ANY_OPERATION .operations = ALL(OPERATIONS), .usual_operations = ONLY(PUT) | ONLY(GET)
#define ONE_OPERATION(which) .operations = ONLY(which), .usual_operations = ONLY(which)
#define ANY_SYNC .sync_modes = ALL(SYNC_MODES)
// An exclusive lock on each of several targets could deadlock.
#define SYNC_FOR_MANY_TARGETS .sync_modes = (ALL(SYNC_MODES) & ~ONLY(LOCK))

const test tests[] = {
    {{"latency", "one operation from rank 0 to the last rank"},
     run_latency,
     ANY_OPERATION,
     ANY_SYNC},
    {{"bandwidth", "a burst of 64"}, run_bandwidth, ANY_OPERATION, ANY_SYNC},
    {{"bidirectional", "such a burst in both directions"},
     run_bidirectional,
     ANY_OPERATION,
     ANY_SYNC},
    {{"rate", "bursts of 1024 from one half of the ranks to the other"},
     run_rate,
     ANY_OPERATION,
     ANY_SYNC},
    {{"busy", "latency to a target that calls MPI only once a millisecond"},
     run_busy,
     ANY_OPERATION,
     .sync_modes = ONLY(FLUSH) | ONLY(LOCK) | ONLY(LOCK_ALL)},
    {{"strided", "latency with gaps between the target's blocks"},
     run_strided,
     .operations = ONLY(PUT) | ONLY(GET) | ONLY(ACCUMULATE) | ONLY(GET_ACCUMULATE),
     .usual_operations = ONLY(PUT) | ONLY(GET),
     ANY_SYNC},
    {{"threads", "a burst of 64 from each of several threads"},
     run_threads,
     ANY_OPERATION,
     .sync_modes = ONLY(FLUSH),
     .has_threads = true},
    {{"contention", "every rank on the same words of rank 0"},
     run_contention,
     .operations = ALL(OPERATIONS) & ~ONLY(PUT), // puts to one place would conflict
     .usual_operations = ONLY(FETCH_AND_OP),
     ANY_SYNC},
    {{"gups", "1024 updates of random words in a table that all ranks share"},
     run_gups,
     ONE_OPERATION(ACCUMULATE),
     SYNC_FOR_MANY_TARGETS,
     .has_no_sizes = true},
    {{"halo", "a face to each of four neighbours in a grid"},
     run_halo,
     ONE_OPERATION(PUT),
     SYNC_FOR_MANY_TARGETS},
    {{"pingpong-notify", "data to the last rank and back, each way by MPIX_Put_notify"},
     PINGPONG_NOTIFY},
    {{"pingpong-flag", "the same by a put, a flush and a flag"}, run_pingpong_flag},
    {{"pingpong-send", "the same by a send and a receive"}, run_pingpong_send},
    {{"creation", "making a window and freeing it"}, run_creation},
};
const int test_count = LENGTH(tests);
