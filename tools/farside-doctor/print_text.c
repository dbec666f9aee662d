#include "print.h"

#include "report/summary.h"
#include "schedule.h"
#include "speeds.h"

#include <stdlib.h>

enum { MOST_ADDRESSES = 8, MOST_LINKS = 12, MOST_RANGES = 4 };

#define LABEL "  %-22s "

static const char *plural(int count) { return count == 1 ? "" : "s"; }

// ---- Nodes

static void describe_port(FILE *out, const port_facts *port) {
    fprintf(out, LABEL "%s%s", port->name, port->objection, port->link_layer);
    if (port->megabits) fprintf(out, ", %g Gb/s", port->megabits / 1e3);
    if (port->mtu) fprintf(out, ", MTU %d", port->mtu);
    if (port->pkey) fprintf(out, ", P_Key %#x", port->pkey);
    fputc('\n', out);
}

static fs_text placement_of(const rank_facts *rank) {
    fs_text text = {0};
    if (rank->is_bound)
        fs_text_add(&text, "", "bound to %d CPU%s", rank->cpu_count, plural(rank->cpu_count));
    else
        fs_text_add(&text, "", "not bound");
    if (*rank->port) fs_text_add(&text, "; ", "%s", rank->port);
    if (rank->distance != UNKNOWN_DISTANCE)
        fs_text_add(&text, ", ", "at NUMA distance %d", rank->distance);
    else if (*rank->port)
        fs_text_add(&text, ", ", "at an unknown distance");
    return text;
}

// Ranks are numbered within their node here, so that nodes that are alike read alike.
static void describe_ranks(FILE *out, const job_facts *job, const number_set *ranks) {
    uint64_t memlock = UNLIMITED;
    cma_state cma = CMA_UNNEEDED;
    grouping placements = {0};
    for (int i = 0; i < ranks->count; i++) {
        const rank_facts *rank = &job->ranks[ranks->numbers[i]];
        memlock = FS_MIN(memlock, rank->memlock);
        cma = FS_MAX(cma, rank->cma);
        grouping_add(&placements, placement_of(rank).chars, i);
    }
    fprintf(out, LABEL "%s\n", "Locked memory",
            memlock == UNLIMITED ? "unlimited" : fs_figure_bytes(memlock).chars);
    fprintf(out, LABEL "%s\n", "Cross-memory attach", cma_state_name(cma));
    FOR_EACH_GROUP (each, &placements) {
        fs_text label = {0};
        fs_text_add(&label, "", "Local rank%s %s", plural(each->members.count),
                    set_format(&each->members, MOST_RANGES).chars);
        fprintf(out, LABEL "%s\n", label.chars, each->key);
    }
    grouping_free(&placements);
}

// All that nodes can have in common. The caller frees it.
static char *describe_node(const job_facts *job, const node_facts *node, const number_set *ranks) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out) return fs_duplicate("");
    for (int i = 0; i < node->port_count; i++) describe_port(out, &node->ports[i]);
    describe_ranks(out, job, ranks);
    fclose(out);
    return text;
}

static void print_addresses(const job_facts *job, const number_set *nodes) {
    for (int i = 0; i < FS_MIN(nodes->count, MOST_ADDRESSES); i++) {
        const node_facts *node = &job->nodes[nodes->numbers[i]];
        fs_text label = {0}, addresses = {0};
        for (const port_facts *port = node->ports; port < node->ports + node->port_count; port++)
            if (*port->address) fs_text_add(&addresses, ", ", "%s", port->address);
        if (!*addresses.chars) return;
        fs_text_add(&label, "", "Address of node %d", nodes->numbers[i]);
        printf(LABEL "%s\n", label.chars, addresses.chars);
    }
    if (nodes->count > MOST_ADDRESSES) printf(LABEL "are listed by --json\n", "Other addresses");
}

static void print_nodes(const job_facts *job) {
    number_set *ranks = ranks_by_node(job);
    grouping alike = {0};
    for (int node = 0; node < job->node_count; node++) {
        char *description = describe_node(job, &job->nodes[node], &ranks[node]);
        grouping_add(&alike, description, node);
        free(description);
        set_free(&ranks[node]);
    }
    FOR_EACH_GROUP (each, &alike) {
        printf("\nOn %s\n%s", name_nodes(job, &each->members).chars, each->key);
        print_addresses(job, &each->members);
    }
    grouping_free(&alike);
    free(ranks);
}

// ---- Links

static void print_figures(const char *label, const double ns[MEASURES]) {
    printf(LABEL "%10.2f %10.2f %10.2f %10.1f %10.1f\n", label, ns[PUT_LATENCY] / 1e3,
           ns[GET_LATENCY] / 1e3, ns[ATOMIC_LATENCY] / 1e3, megabytes_per_second(ns[LARGE_PUT]),
           megabytes_per_second(ns[LARGE_GET]));
}

static void print_each_link(const job_facts *job) {
    for (const link_facts *link = job->links; link < job->links + job->link_count; link++) {
        if (link->state != LINK_CHECKED) continue;
        fs_text label = {0};
        if (link->from == link->to)
            fs_text_add(&label, "", "Within node %d", link->from);
        else
            fs_text_add(&label, "", "Node %d to node %d", link->from, link->to);
        print_figures(label.chars, link->best_ns);
    }
}

static void print_spreads(const job_facts *job) {
    double best[MEASURES], median[MEASURES], worst[MEASURES];
    for (measure which = 0; which < MEASURES; which++) {
        spread times = speeds_spread(job, which);
        best[which] = times.best_ns;
        median[which] = times.median_ns;
        worst[which] = times.worst_ns;
    }
    print_figures("Best", best);
    print_figures("Median", median);
    print_figures("Worst", worst);
}

static void print_links(const job_facts *job) {
    if (!*job->components[FOR_WINDOWS]) {
        puts("\nPut, get and atomic were not tried.");
        return;
    }
    int checked = 0;
    for (int i = 0; i < job->link_count; i++) checked += job->links[i].state == LINK_CHECKED;
    printf("\nPut, get and atomic passed on %d of %d link%s", checked, job->link_count,
           plural(job->link_count));
    if (job->node_count > 1)
        printf(" (%s of nodes, in both directions)",
               job->node_count <= MOST_NODES_FOR_ALL_PAIRS ? "all pairs" : "a sample of the pairs");
    putchar('\n');
    if (checked == 0) return;
    printf(LABEL "%10s %10s %10s %10s %10s\n", "", "put us", "get us", "atomic us", "put MB/s",
           "get MB/s");
    checked <= MOST_LINKS ? print_each_link(job) : print_spreads(job);
}

// ---- The whole

static void print_job(const job_facts *job) {
    printf("Farside %s: %d rank%s on %d node%s\nMessages use %s", FS_VERSION, job->rank_count,
           plural(job->rank_count), job->node_count, plural(job->node_count),
           job->components[FOR_MESSAGES]);
    if (*job->components[FOR_WINDOWS])
        printf(", and windows use %s.\n", job->components[FOR_WINDOWS]);
    else
        puts(", and no window was made.");
    print_nodes(job);
    print_links(job);
    putchar('\n');
}

static void print_findings(const finding_list *findings, severity level) {
    for (int i = 0; i < findings->count; i++) {
        const finding *each = &findings->items[i];
        if (each->severity == level)
            printf("%s: %s\n    %s\n", level == FINDING ? "Finding" : "Note", each->sentence.chars,
                   each->remedy);
    }
    if (findings_count(findings, level)) putchar('\n');
}

// The findings come last, where a terminal still shows them.
void print_text(const job_facts *job, const finding_list *findings) {
    if (job->node_count) print_job(job);
    print_findings(findings, NOTE);
    print_findings(findings, FINDING);
    int count = findings_count(findings, FINDING);
    count ? printf("%d finding%s.\n", count, plural(count)) : puts("All is well.");
}
