#include "examine.h"

#include "boot/boot.h"
#include "core/agent.h"
#include "core/engine.h"
#include "measure.h"
#include "mtl/mtl.h"
#include "reach.h"
#include "speeds.h"
#include "survey.h"
#include "watchdog.h"

enum { MOST_SUSPECTS = 128 }; // each takes a turn of the whole job

static bool tests_links(void) { return fs_job.node_index == 0; }

static void survey(own_facts *own, job_facts *job) {
    survey_rank(&own->rank);
    if (tests_links()) survey_node(&own->node);
    for (int round = 0; round < schedule_rounds(fs_job.nodes); round++) {
        own->links[round].from = fs_job.node;
        own->links[round].to = schedule_partner(fs_job.nodes, round, fs_job.node);
    }
    COPY_TEXT(job->components[FOR_MESSAGES], fs_mtl_component_name());
    exchange_gather_nodes(own, job);
}

static void catch_library_faults(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    fs_engine_enter();
    fs_on_fatal(watchdog_hear_fatal);
    fs_on_lost_peer(watchdog_hear_lost_peer);
    fs_engine_leave();
}

// A rank that has had its answers goes into a fence, and its progress thread must still give some.
static bool check_reach(own_facts *own) {
    if (fs_job.nodes == 1) return true;
    watch_collective("the start of the progress thread");
    fs_engine_enter();
    watchdog_check(fs_agent_need());
    fs_engine_leave();
    if (!exchange_all_can_go_on(true)) return false;
    bool is_reachable = !tests_links() || reach_partners(own->links, schedule_rounds(fs_job.nodes));
    if (!exchange_all_can_go_on(is_reachable)) return false;
    catch_library_faults(); // the probes have taken the news of lost peers for themselves
    return true;
}

// `link` is NULL on the ranks that only wait.
static bool take_turn(link_facts *link) {
    if (link) measure_link(link);
    return exchange_all_can_go_on(true);
}

// All pairs of a round are measured at once, in one direction and then in the other.
static bool measure_all_links(own_facts *own) {
    for (int round = 0; round < schedule_rounds(fs_job.nodes); round++) {
        link_facts *link = &own->links[round];
        bool has_link = tests_links() && link->to != NOBODY, goes_first = link->from <= link->to;
        if (!take_turn(has_link && goes_first ? link : NULL)) return false;
        if (!take_turn(has_link && !goes_first ? link : NULL)) return false;
    }
    return true;
}

typedef struct {
    int count;
    struct suspect {
        int from, to;
    } links[MOST_SUSPECTS];
} suspect_list;

static void find_suspects(job_facts *job, suspect_list *suspects) {
    speeds_compare(job);
    for (const link_facts *link = job->links; link < job->links + job->link_count; link++)
        if (suspects->count < MOST_SUSPECTS && speeds_seems_slow(job, link))
            suspects->links[suspects->count++] = (struct suspect){link->from, link->to};
}

static link_facts *own_link(own_facts *own, struct suspect wanted) {
    for (int round = 0; tests_links() && round < schedule_rounds(fs_job.nodes); round++)
        if (own->links[round].from == wanted.from && own->links[round].to == wanted.to)
            return &own->links[round];
    return NULL;
}

// A link may have seemed slow because others shared a switch with it, so now it is measured alone.
static void confirm_slow_links(own_facts *own, job_facts *job) {
    suspect_list suspects = {0};
    exchange_gather_links(own, job);
    if (fs_job.rank == 0) find_suspects(job, &suspects);
    exchange_broadcast(&suspects, sizeof suspects);
    for (int i = 0; i < suspects.count; i++)
        if (!take_turn(own_link(own, suspects.links[i]))) return;
}

void examine(own_facts *own, job_facts *job) {
    survey(own, job);
    catch_library_faults();
    if (!check_reach(own)) return;
    measure_open(job->components[FOR_WINDOWS]);
    if (exchange_all_can_go_on(true) && measure_all_links(own)) confirm_slow_links(own, job);
}
