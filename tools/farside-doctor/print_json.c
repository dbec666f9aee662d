#include "print.h"

#include "report/summary.h"
#include "speeds.h"

#include <stdlib.h>

// ---- Syntax. A key is NULL for an element of an array.

static struct {
    int depth;
    bool has_sibling;
} json;

// Launchers pass output on by lines, and some cut long ones, so each value has its own.
static void begin_value(const char *key) {
    if (json.depth) printf("%s\n%*s", json.has_sibling ? "," : "", json.depth, "");
    if (key) printf("\"%s\": ", key);
    json.has_sibling = true;
}

static void open_with(const char *key, char bracket) {
    begin_value(key);
    putchar(bracket);
    json.depth++;
    json.has_sibling = false;
}

static void close_with(char bracket) {
    putchar(bracket);
    json.depth--;
    json.has_sibling = true;
}

static void write_literal(const char *key, const char *literal) {
    begin_value(key);
    fputs(literal, stdout);
}

static void write_bool(const char *key, bool value) {
    write_literal(key, value ? "true" : "false");
}

static void write_number(const char *key, double value) {
    begin_value(key);
    printf("%.15g", value);
}

static void write_number_if(bool is_known, const char *key, double value) {
    is_known ? write_number(key, value) : write_literal(key, "null");
}

// An empty text is null.
static void write_text(const char *key, const char *text) {
    write_literal(key, *text ? "\"" : "null");
    if (!*text) return;
    fs_write_escaped(stdout, text, "\"\\", "\\u", "");
    putchar('"');
}

// ---- The report

static void write_port(const port_facts *port) {
    open_with(NULL, '{');
    write_text("name", port->name);
    write_text("objection", port->objection);
    write_text("link_layer", port->link_layer);
    write_number_if(port->megabits, "megabits", port->megabits);
    write_number_if(port->mtu, "mtu", port->mtu);
    write_number_if(port->pkey, "pkey", port->pkey);
    write_text("address", port->address);
    close_with('}');
}

static void write_rank(int number, const rank_facts *rank) {
    open_with(NULL, '{');
    write_number("rank", number);
    write_number_if(rank->memlock != UNLIMITED, "memlock_bytes", (double)rank->memlock);
    write_text("cma", cma_state_name(rank->cma));
    write_bool("bound", rank->is_bound);
    write_text("cpus", rank->cpus);
    write_text("port", rank->port);
    write_number_if(rank->distance != UNKNOWN_DISTANCE, "distance", rank->distance);
    close_with('}');
}

static void write_node(const job_facts *job, int number, const number_set *ranks) {
    const node_facts *node = &job->nodes[number];
    open_with(NULL, '{');
    write_number("node", number);
    write_text("host", node->host);
    open_with("ports", '[');
    for (int i = 0; i < node->port_count; i++) write_port(&node->ports[i]);
    close_with(']');
    open_with("ranks", '[');
    for (int i = 0; i < ranks->count; i++)
        write_rank(ranks->numbers[i], &job->ranks[ranks->numbers[i]]);
    close_with(']');
    close_with('}');
}

static void write_nodes(const job_facts *job) {
    number_set *ranks = ranks_by_node(job);
    open_with("nodes", '[');
    for (int node = 0; node < job->node_count; node++) {
        write_node(job, node, &ranks[node]);
        set_free(&ranks[node]);
    }
    close_with(']');
    free(ranks);
}

static void write_link(const job_facts *job, const link_facts *link) {
    static const char *const states[] = {[LINK_UNTESTED] = "untested",
                                         [LINK_UNREACHABLE] = "unreachable",
                                         [LINK_REACHABLE] = "reachable",
                                         [LINK_CORRUPTS] = "wrong-data",
                                         [LINK_CHECKED] = "checked"};
    open_with(NULL, '{');
    write_number("from", link->from);
    write_number("to", link->to);
    write_text("state", states[link->state]);
    if (link->state == LINK_CHECKED) {
        write_number("measurements", link->measurements);
        write_bool("slow", speeds_is_slow(job, link));
        write_number("put_ns", link->best_ns[PUT_LATENCY]);
        write_number("get_ns", link->best_ns[GET_LATENCY]);
        write_number("atomic_ns", link->best_ns[ATOMIC_LATENCY]);
        write_number("put_mb_per_s", megabytes_per_second(link->best_ns[LARGE_PUT]));
        write_number("get_mb_per_s", megabytes_per_second(link->best_ns[LARGE_GET]));
    }
    close_with('}');
}

static void write_findings(const char *key, const finding_list *findings, severity level) {
    open_with(key, '[');
    for (int i = 0; i < findings->count; i++) {
        const finding *each = &findings->items[i];
        if (each->severity != level) continue;
        open_with(NULL, '{');
        write_text("topic", each->topic);
        write_text("text", each->sentence.chars);
        write_text("remedy", each->remedy);
        open_with("nodes", '[');
        for (int j = 0; j < each->nodes.count; j++) write_number(NULL, each->nodes.numbers[j]);
        close_with(']');
        close_with('}');
    }
    close_with(']');
}

void print_json(const job_facts *job, const finding_list *findings) {
    open_with(NULL, '{');
    write_text("farside", FS_VERSION);
    write_bool("healthy", findings_count(findings, FINDING) == 0);
    write_findings("findings", findings, FINDING);
    write_findings("notes", findings, NOTE);
    write_text("mtl", job->components[FOR_MESSAGES]);
    write_text("osc", job->components[FOR_WINDOWS]);
    write_bool("speeds_compared", job->comparison == SPEEDS_COMPARED);
    write_nodes(job);
    open_with("links", '[');
    for (int i = 0; i < job->link_count; i++) write_link(job, &job->links[i]);
    close_with(']');
    close_with('}');
    putchar('\n');
}
