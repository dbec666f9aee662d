#include "diagnose.h"

#include "options.h"
#include "report/summary.h"

#include <stdlib.h>

static const char *const forcing_settings[COMPONENT_USES] = {"FARSIDE_MTL", "FARSIDE_OSC"};

typedef struct {
    const job_facts *job;
    finding_list *list;
    severity rdma_severity; // of a fault that matters only to a job that is meant to use RDMA
    bool any_has_port;
    const port_facts **slowest_ports; // for each node, of those that its ranks use; or NULL
} diagnosis;

static const port_facts *port_named(const node_facts *node, const char *name) {
    for (const port_facts *port = node->ports; port < node->ports + node->port_count; port++)
        if (strcmp(port->name, name) == 0) return port;
    return NULL;
}

static bool messages_use(const job_facts *job, const char *component) {
    return strcmp(job->components[FOR_MESSAGES], component) == 0;
}

static bool is_forced(const job_facts *job, component_use use) {
    for (int node = 0; node < job->node_count; node++)
        if (*job->nodes[node].forced[use]) return true;
    return false;
}

static const char *transport_of(const job_facts *job) {
    return messages_use(job, "tcp")   ? "TCP"
           : messages_use(job, "ucx") ? "UCX"
           : messages_use(job, "ofi") ? "libfabric"
                                      : job->components[FOR_MESSAGES];
}

// ---- Nodes that cannot use RDMA

static const char *const port_remedies[] = {
    [PORT_ABSENT] = "If there is a card, load its driver and install rdma-core.",
    [PORT_UNSUITABLE] = "Switch the card to RoCE if it can do that, or use it through UCX.",
    [PORT_EXCLUDED] = "Correct or unset FARSIDE_RDMA_DEVICE and FARSIDE_RDMA_PORT.",
    [PORT_INACCESSIBLE] = "Give this user access to the files in /dev/infiniband.",
    [PORT_DOWN] = "Check the cable and the switch port, and on InfiniBand the subnet manager.",
    [PORT_UNCONFIGURED] = "Give the port an address, and full membership of a partition.",
    [PORT_USABLE] = "Run farside-info there to see its ports."};

static void report_portless(const diagnosis *study, const group *portless, port_state best) {
    const job_facts *job = study->job;
    bool should_have_port = study->any_has_port || best > PORT_UNSUITABLE;
    fs_text effect = {0};
    if (job->node_count > 1 && !is_forced(job, FOR_MESSAGES))
        fs_text_add(&effect, "", "the whole job %s %s, because ",
                    should_have_port ? "has fallen back to" : "uses", transport_of(job));
    findings_add(study->list, should_have_port ? study->rdma_severity : NOTE, "no-rdma",
                 &portless->members, port_remedies[best], "%s%s cannot use RDMA (%s)", effect.chars,
                 name_nodes(job, &portless->members).chars, portless->key);
}

static void diagnose_portless_nodes(const diagnosis *study) {
    const job_facts *job = study->job;
    for (port_state best = PORT_ABSENT; best <= PORT_USABLE; best++) {
        grouping reasons = {0};
        for (const rank_facts *rank = job->ranks; rank < job->ranks + job->rank_count; rank++)
            if (!*rank->port && rank->best_port_state == best)
                grouping_add(&reasons, rank->why_no_port, rank->node);
        FOR_EACH_GROUP (each, &reasons) report_portless(study, each, best);
        grouping_free(&reasons);
    }
}

static void diagnose_refusals(const diagnosis *study, component_use use) {
    const job_facts *job = study->job;
    if (!*job->components[use] || job->node_count == 1) return;
    grouping reasons = {0};
    for (const rank_facts *rank = job->ranks; rank < job->ranks + job->rank_count; rank++)
        if (*rank->refusal[use]) grouping_add(&reasons, rank->refusal[use], rank->node);
    FOR_EACH_GROUP (each, &reasons)
        findings_add(study->list, use == FOR_WINDOWS ? FINDING : study->rdma_severity, "fallback",
                     &each->members,
                     "Raise the limit that it names there, or run fewer ranks on each node.",
                     "%s fallen back to %s, because RDMA could not start on %s: %s",
                     use == FOR_WINDOWS ? "windows have" : "the whole job has",
                     use == FOR_WINDOWS ? job->components[use] : transport_of(job),
                     name_nodes(job, &each->members).chars, each->key);
    grouping_free(&reasons);
}

// ---- Ports that a node can do without

// A second port is often left without a cable, and is then down on most nodes.
static void diagnose_spare_port(const diagnosis *study, const char *name, const number_set *down) {
    const job_facts *job = study->job;
    int usable = 0;
    for (int node = 0; node < job->node_count; node++) {
        const port_facts *port = port_named(&job->nodes[node], name);
        usable += port && port->state == PORT_USABLE;
    }
    if (usable >= down->count)
        findings_add(study->list, study->rdma_severity, "port-down", down, port_remedies[PORT_DOWN],
                     "on %s, %s is down, though it is active on %d of the %d nodes",
                     name_nodes(job, down).chars, name, usable, job->node_count);
    else
        findings_add(study->list, NOTE, "port-down", down,
                     "If it is meant to be connected, check its cable and its switch port.",
                     "on %s, %s is down, and another port is used", name_nodes(job, down).chars,
                     name);
}

static void diagnose_spare_ports(const diagnosis *study) {
    grouping down = {0};
    for (int node = 0; node < study->job->node_count; node++) {
        const node_facts *facts = &study->job->nodes[node];
        for (int i = 0; study->slowest_ports[node] && i < facts->port_count; i++)
            if (facts->ports[i].state == PORT_DOWN) grouping_add(&down, facts->ports[i].name, node);
    }
    FOR_EACH_GROUP (each, &down) diagnose_spare_port(study, each->key, &each->members);
    grouping_free(&down);
}

// ---- Locked memory

// The limit does not bind a process with CAP_IPC_LOCK. It is reported all the same, because the
// administrator who runs this as root is asking on behalf of users.
static void diagnose_memlock(const diagnosis *study) {
    static const char remedy[] = "Set it to unlimited, in /etc/security/limits.conf or with "
                                 "LimitMEMLOCK=infinity in the unit of the launcher's daemon.";
    const job_facts *job = study->job;
    grouping low = {0};
    number_set finite = {0};
    for (const rank_facts *rank = job->ranks; rank < job->ranks + job->rank_count; rank++) {
        if (!*rank->port || rank->memlock == UNLIMITED) continue;
        if (rank->memlock < options.least_memlock)
            grouping_add(&low, fs_figure_bytes(rank->memlock).chars, rank->node);
        else
            set_add(&finite, rank->node);
    }
    FOR_EACH_GROUP (each, &low)
        findings_add(study->list, study->rdma_severity, "memlock", &each->members, remedy,
                     "on %s, ulimit -l is only %s, so larger windows cannot use RDMA",
                     name_nodes(job, &each->members).chars, each->key);
    if (finite.count)
        findings_add(study->list, NOTE, "memlock", &finite, remedy,
                     "on %s, ulimit -l is not unlimited, so few buffers stay registered, and only "
                     "one port is used",
                     name_nodes(job, &finite).chars);
    grouping_free(&low);
    set_free(&finite);
}

// ---- Nodes that differ

// `values` groups the nodes by their value of the trait, and is used up.
static void report_differences(const diagnosis *study, severity level, const char *trait,
                               grouping *values, const char *remedy) {
    const group *majority = grouping_majority(values);
    number_set odd_nodes = {0};
    fs_text account = {0};
    FOR_EACH_GROUP (each, values) {
        if (each == majority) continue;
        for (int i = 0; i < each->members.count; i++) set_add(&odd_nodes, each->members.numbers[i]);
        fs_text_add(&account, ", and ", "%s on %s", each->key,
                    name_nodes(study->job, &each->members).chars);
    }
    if (majority) fs_text_add(&account, ", ", "but %s on most nodes", majority->key);
    if (values->count > 1)
        findings_add(study->list, level, "differs", &odd_nodes, remedy, "%s is %s", trait,
                     account.chars);
    set_free(&odd_nodes);
    grouping_free(values);
}

static void add_rate(const port_facts *port, fs_text *out) {
    fs_text_add(out, "", "%g Gb/s", port->megabits / 1e3);
}

static void add_mtu(const port_facts *port, fs_text *out) { fs_text_add(out, "", "%d", port->mtu); }

static void add_link_layer(const port_facts *port, fs_text *out) {
    fs_text_add(out, "", "%s", port->link_layer);
}

static void add_pkey(const port_facts *port, fs_text *out) {
    fs_text_add(out, "", "%#x", port->pkey);
}

static void diagnose_differing_ports(const diagnosis *study) {
    static const struct {
        const char *name;
        void (*add_value)(const port_facts *port, fs_text *out);
        const char *remedy;
    } traits[] = {
        {"the link rate", add_rate, "Check the cable and the switch port of the slower link."},
        {"the MTU", add_mtu, "Set the same MTU on every node's interface and on the switches."},
        {"the link layer", add_link_layer,
         "Put the cards in the same mode, or choose alike ones with FARSIDE_RDMA_DEVICE."},
        {"the P_Key", add_pkey,
         "Put all nodes in one partition, and name it in FARSIDE_RDMA_PKEY."}};
    for (size_t trait = 0; trait < FS_LENGTH(traits); trait++) {
        grouping values = {0};
        for (int node = 0; node < study->job->node_count; node++) {
            if (!study->slowest_ports[node]) continue;
            fs_text value = {0};
            traits[trait].add_value(study->slowest_ports[node], &value);
            grouping_add(&values, value.chars, node);
        }
        report_differences(study, study->rdma_severity, traits[trait].name, &values,
                           traits[trait].remedy);
    }
}

// All ranks get the same component, so a setting on one node decides for the whole job.
static void diagnose_forcing(const diagnosis *study, component_use use) {
    const job_facts *job = study->job;
    grouping values = {0};
    for (int node = 0; node < job->node_count; node++) {
        const char *forced = job->nodes[node].forced[use];
        grouping_add(&values, *forced ? forced : "unset", node);
    }
    if (values.count == 1 && is_forced(job, use))
        findings_add(study->list, NOTE, "forced", &values.groups->members,
                     "Unset it to let Farside choose.", "%s forces the component %s",
                     forcing_settings[use], values.groups->key);
    report_differences(study, FINDING, forcing_settings[use], &values,
                       "Give all nodes the same setting, since one node's choice binds the job.");
}

static void find_ports_in_use(diagnosis *study) {
    const job_facts *job = study->job;
    for (const rank_facts *rank = job->ranks; rank < job->ranks + job->rank_count; rank++) {
        study->any_has_port |= *rank->port != '\0';
        const port_facts *port = port_named(&job->nodes[rank->node], rank->port);
        const port_facts **slowest = &study->slowest_ports[rank->node];
        if (port && port->state == PORT_USABLE &&
            (!*slowest || port->megabits < (*slowest)->megabits))
            *slowest = port;
    }
}

void diagnose_rdma(const job_facts *job, finding_list *list) {
    bool chose_tcp = is_forced(job, FOR_MESSAGES) && messages_use(job, "tcp") &&
                     strcmp(job->components[FOR_WINDOWS], "rdma") != 0;
    diagnosis study = {job, list, job->node_count > 1 && !chose_tcp ? FINDING : NOTE};
    study.slowest_ports = fs_allocate_zeroed((size_t)job->node_count, sizeof(const port_facts *));
    find_ports_in_use(&study);
    if (!runs_on_native_provider(job)) diagnose_portless_nodes(&study);
    for (component_use use = 0; use < COMPONENT_USES; use++) {
        diagnose_refusals(&study, use);
        diagnose_forcing(&study, use);
    }
    diagnose_memlock(&study);
    diagnose_differing_ports(&study);
    diagnose_spare_ports(&study);
    free(study.slowest_ports);
}
