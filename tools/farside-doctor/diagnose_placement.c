// These cost speed, but may be what the user intends, so they are only notes.
#include "diagnose.h"

// The kernel puts a NUMA node at 10 from itself, and below 20 from the others in its socket.
enum { OTHER_SOCKET_DISTANCE = 20 };

static bool is_oversubscribed(const node_facts *node, FS_UNUSED const rank_facts *rank) {
    return node->is_oversubscribed;
}

static bool is_unbound(const node_facts *node, const rank_facts *rank) {
    return !rank->is_bound && !node->is_oversubscribed;
}

static bool cannot_attach(FS_UNUSED const node_facts *node, const rank_facts *rank) {
    return rank->cma == CMA_DENIED;
}

static bool is_far_from_card(FS_UNUSED const node_facts *node, const rank_facts *rank) {
    return rank->distance >= OTHER_SOCKET_DISTANCE;
}

static const struct {
    const char *topic;
    bool (*applies)(const node_facts *node, const rank_facts *rank);
    const char *clause, *remedy;
} rules[] = {
    {"oversubscribed", is_oversubscribed, "the host has more ranks than CPUs for them",
     "Start fewer ranks there, or ask the batch system for more CPUs."},
    {"binding", is_unbound, "ranks are not bound, so they may move away from their memory",
     "Bind them, as with mpiexec --bind-to core or srun --cpu-bind=cores."},
    {"cma", cannot_attach,
     "cross-memory attach is denied, so access to created windows needs the target's help",
     "Set kernel.yama.ptrace_scope to 0 or 1, and let containers call process_vm_readv."},
    {"distance", is_far_from_card, "some ranks are on another socket than their card",
     "Bind the ranks that communicate most to the card's socket."},
};

void diagnose_placement(const job_facts *job, finding_list *list) {
    for (size_t i = 0; i < FS_LENGTH(rules); i++) {
        number_set nodes = {0};
        for (const rank_facts *rank = job->ranks; rank < job->ranks + job->rank_count; rank++)
            if (rules[i].applies(&job->nodes[rank->node], rank)) set_add(&nodes, rank->node);
        if (nodes.count)
            findings_add(list, NOTE, rules[i].topic, &nodes, rules[i].remedy, "on %s, %s",
                         name_nodes(job, &nodes).chars, rules[i].clause);
        set_free(&nodes);
    }
}
