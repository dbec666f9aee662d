#include "diagnose.h"

#include "options.h"
#include "report/summary.h"
#include "speeds.h"

#include <stdlib.h>

enum { MOST_LINKS_NAMED = 12 }; // for each kind of fault

// Something that can be wrong with a link.
typedef struct {
    const char *topic;
    bool (*afflicts)(const job_facts *job, const link_facts *link);
    fs_text (*evidence)(const job_facts *job, const link_facts *link);
    const char *of_node, *of_link; // these continue "node 1" and "the link between ..."
    const char *node_remedy, *link_remedy;
} link_fault;

// ---- The faults

static bool is_unreachable(FS_UNUSED const job_facts *job, const link_facts *link) {
    return link->state == LINK_UNREACHABLE;
}

static bool corrupts(FS_UNUSED const job_facts *job, const link_facts *link) {
    return link->state == LINK_CORRUPTS;
}

static fs_text cause_or_silence(const char *cause) {
    fs_text text = {0};
    if (*cause)
        fs_text_add(&text, "", "%s", cause);
    else
        fs_text_add(&text, "", "no answer came in time (--timeout is %g s)", options.timeout_s);
    return text;
}

static fs_text cause_of(FS_UNUSED const job_facts *job, const link_facts *link) {
    return cause_or_silence(link->cause);
}

static fs_text slowness_of(const job_facts *job, const link_facts *link) {
    static const char *const operations[MEASURES] = {"a small put", "a small get", "an atomic",
                                                     "a put of 1 MiB", "a get of 1 MiB"};
    measure weakest = speeds_weakest_measure(job, link);
    fs_text text = {0};
    fs_text_add(&text, "", "%s by node %d on node %d takes %s, against %s on the median link",
                operations[weakest], link->from, link->to,
                fs_figure_time((uint64_t)link->best_ns[weakest]).chars,
                fs_figure_time((uint64_t)job->median_ns[weakest]).chars);
    return text;
}

static const link_fault faults[] = {
    {"unreachable", is_unreachable, cause_of, "is unreachable", "is dead",
     "Check the node's cable, switch port, address and firewall, or leave the node out.",
     "Check the cables, switches, routes and firewalls between them, and that both are on one "
     "network."},
    {"wrong-data", corrupts, cause_of, "corrupts data", "corrupts data",
     "Stop using the node, and have its card, firmware and memory tested.",
     "Do not trust results from these nodes until their cards, firmware and memory are tested."},
    {"slow", speeds_is_slow, slowness_of, "is slow", "is slow",
     "Check the node's cable, its port's error counters, its card's PCIe width, and what else "
     "runs on it.",
     "Check the error counters and the load of the switch ports between them."},
};

// ---- Blame

// The first direction of a pair that has the fault, or NULL.
static const link_facts *afflicted_direction(const job_facts *job, const link_fault *fault,
                                             int pair_start) {
    for (int i = pair_start; i < FS_MIN(pair_start + 2, job->link_count); i++)
        if (fault->afflicts(job, &job->links[i])) return &job->links[i];
    return NULL;
}

typedef struct {
    bool has_sound_link;
    const link_facts *faulty_link;
} node_record;

// Returns whether any link is sound. Only then does a node that has no sound link stand out.
static bool tally(const job_facts *job, const link_fault *fault, node_record *nodes) {
    bool any_is_sound = false;
    for (int pair = 0; pair < job->link_count; pair += 2) {
        const link_facts *faulty = afflicted_direction(job, fault, pair);
        node_record *one = &nodes[job->links[pair].from], *other = &nodes[job->links[pair].to];
        if (faulty)
            one->faulty_link = other->faulty_link = faulty;
        else
            any_is_sound = one->has_sound_link = other->has_sound_link = true;
    }
    return any_is_sound;
}

static void blame_node(const job_facts *job, const link_fault *fault, int node,
                       const link_facts *example, finding_list *list) {
    findings_add(list, FINDING, fault->topic, &(number_set){&node, 1}, fault->node_remedy,
                 "%s %s: %s", name_node(job, node).chars, fault->of_node,
                 fault->evidence(job, example).chars);
}

static void blame_link(const job_facts *job, const link_fault *fault, const link_facts *link,
                       finding_list *list) {
    int ends[] = {FS_MIN(link->from, link->to), FS_MAX(link->from, link->to)};
    findings_add(list, FINDING, fault->topic, &(number_set){ends, 2}, fault->link_remedy,
                 "the link between %s and %s %s: %s", name_node(job, ends[0]).chars,
                 name_node(job, ends[1]).chars, fault->of_link, fault->evidence(job, link).chars);
}

// The faulty links that no faulty node accounts for.
static void blame_other_links(const job_facts *job, const link_fault *fault,
                              const node_record *nodes, finding_list *list) {
    number_set unnamed_ends = {0};
    int count = 0;
    for (int pair = 0; pair < job->link_count; pair += 2) {
        const link_facts *link = afflicted_direction(job, fault, pair);
        if (!link || !nodes[link->from].has_sound_link || !nodes[link->to].has_sound_link) continue;
        if (++count <= MOST_LINKS_NAMED) {
            blame_link(job, fault, link, list);
        } else {
            set_add(&unnamed_ends, link->from);
            set_add(&unnamed_ends, link->to);
        }
    }
    if (count > MOST_LINKS_NAMED)
        findings_add(list, FINDING, fault->topic, &unnamed_ends,
                     "Look for a switch that they share; --json lists every link.",
                     "the same holds for %d more of the links among %s", count - MOST_LINKS_NAMED,
                     name_nodes(job, &unnamed_ends).chars);
    set_free(&unnamed_ends);
}

static void blame_network(const job_facts *job, const link_fault *fault, const link_facts *example,
                          finding_list *list) {
    number_set all = {0};
    for (int node = 0; node < job->node_count; node++) set_add(&all, node);
    findings_add(list, FINDING, fault->topic, &all,
                 "Check the switches and settings that all share.",
                 "every tested link among %s %s: %s", name_nodes(job, &all).chars, fault->of_link,
                 fault->evidence(job, example).chars);
    set_free(&all);
}

static void diagnose_fault(const job_facts *job, const link_fault *fault, finding_list *list) {
    node_record *nodes = fs_allocate_zeroed((size_t)job->node_count, sizeof *nodes);
    if (tally(job, fault, nodes)) {
        for (int node = 0; node < job->node_count; node++)
            if (!nodes[node].has_sound_link)
                blame_node(job, fault, node, nodes[node].faulty_link, list);
        blame_other_links(job, fault, nodes, list);
    } else if (job->node_count == 1) {
        blame_node(job, fault, 0, job->links, list);
    } else if (job->node_count == 2) {
        blame_link(job, fault, afflicted_direction(job, fault, 0), list);
    } else {
        blame_network(job, fault, afflicted_direction(job, fault, 0), list);
    }
    free(nodes);
}

// ---- Tests that did not finish

static void diagnose_failures(const job_facts *job, finding_list *list) {
    grouping alike = {0};
    for (const rank_facts *rank = job->ranks; rank < job->ranks + job->rank_count; rank++) {
        const failure_facts *failure = &rank->failure;
        if (!failure->happened) continue;
        fs_text account = {0};
        if (failure->peer_node != NOBODY)
            fs_text_add(&account, " ", "lost the link to %s",
                        name_node(job, failure->peer_node).chars);
        else
            fs_text_add(&account, " ", "could not go on");
        fs_text_add(&account, " ", "during %s: %s", failure->activity,
                    cause_or_silence(failure->cause).chars);
        grouping_add(&alike, account.chars, rank->node);
    }
    FOR_EACH_GROUP (each, &alike)
        findings_add(
            list, FINDING, "failure", &each->members,
            "Correct the cause if one is given, or check the nodes' cards, cables and kernel logs.",
            "%s %s", name_nodes(job, &each->members).chars, each->key);
    grouping_free(&alike);
}

static void note_uncompared_speeds(const job_facts *job, finding_list *list) {
    if (job->comparison == CORES_ARE_SHARED)
        findings_add(list, NOTE, "speeds", NULL,
                     "Give each node a machine and each rank a core, or use --slow-factor.",
                     "the links' speeds were not compared, because ranks share cores or nodes "
                     "share a machine");
    int unconfirmed = 0;
    for (const link_facts *link = job->links; link < job->links + job->link_count; link++)
        unconfirmed += speeds_seems_slow(job, link) && !speeds_is_slow(job, link);
    if (unconfirmed)
        findings_add(list, NOTE, "speeds", NULL, "Deal with the findings, and run again.",
                     "%d of the links seemed slow, but did not get a second measurement",
                     unconfirmed);
}

void diagnose_links(const job_facts *job, finding_list *list) {
    diagnose_failures(job, list);
    for (size_t i = 0; i < FS_LENGTH(faults); i++) diagnose_fault(job, &faults[i], list);
    note_uncompared_speeds(job, list);
}
