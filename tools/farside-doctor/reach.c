#include "reach.h"

#include "boot/boot.h"
#include "core/engine.h"
#include "first_rank.h"
#include "options.h"
#include "schedule.h"
#include "watchdog.h"

#include <unistd.h>

enum { PAUSE_US = 2000, TAG = 0 };

#define ACTIVITY "the first messages"

static struct probe {
    int node;
    MPI_Request requests[2];
    bool is_answered;
    char loss[CAUSE_BYTES]; // under the engine lock
} probes[MOST_ROUNDS];

static void hear_lost_peer(int peer, const char *cause) {
    for (struct probe *probe = probes; probe < probes + MOST_ROUNDS; probe++)
        if (probe->node == fs_job_node_of(peer) && !*probe->loss) COPY_TEXT(probe->loss, cause);
}

// A synchronous send completes only after a round trip.
static void send_probe(struct probe *probe) {
    int rank = first_rank_of(probe->node);
    watch_link(ACTIVITY, probe->node);
    watchdog_check(MPI_Irecv(NULL, 0, MPI_BYTE, rank, TAG, MPI_COMM_WORLD, &probe->requests[0]));
    watchdog_check(MPI_Issend(NULL, 0, MPI_BYTE, rank, TAG, MPI_COMM_WORLD, &probe->requests[1]));
}

static bool is_settled(struct probe *probe) {
    if (probe->node == NOBODY || probe->is_answered) return true;
    int is_done;
    watch_collective(ACTIVITY); // a call may attend to the connections to all partners
    watchdog_check(MPI_Testall(2, probe->requests, &is_done, MPI_STATUSES_IGNORE));
    probe->is_answered = is_done;
    fs_engine_enter();
    bool is_lost = *probe->loss;
    fs_engine_leave();
    return is_done || is_lost;
}

// One long pause counts for little, so that a job which has been suspended goes on.
static void await_answers(int count) {
    for (double waited_s = 0; waited_s < options.timeout_s;) {
        uint64_t began_ns = fs_now_ns();
        bool all_are_settled = true;
        for (int i = 0; i < count; i++) all_are_settled &= is_settled(&probes[i]);
        if (all_are_settled) return;
        usleep(PAUSE_US);
        waited_s += FS_MIN((double)(fs_now_ns() - began_ns) / 1e9, options.timeout_s / 4);
    }
}

bool reach_partners(link_facts *links, int count) {
    fs_engine_enter();
    for (int i = 0; i < MOST_ROUNDS; i++) probes[i].node = i < count ? links[i].to : NOBODY;
    fs_on_lost_peer(hear_lost_peer);
    fs_engine_leave();
    for (int i = 0; i < count; i++)
        if (probes[i].node != NOBODY) send_probe(&probes[i]);
    await_answers(count);
    watch_nothing();

    bool all_are_reachable = true;
    fs_engine_enter();
    for (int i = 0; i < count; i++) {
        if (probes[i].node == NOBODY) continue;
        bool is_reachable = probes[i].is_answered && !*probes[i].loss;
        links[i].state = is_reachable ? LINK_REACHABLE : LINK_UNREACHABLE;
        COPY_TEXT(links[i].cause, probes[i].loss);
        all_are_reachable &= is_reachable;
    }
    fs_engine_leave();
    return all_are_reachable;
}
