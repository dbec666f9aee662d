#include "diagnose.h"

static bool uses_libfabric(const job_facts *job, component_use use) {
    return strcmp(job->components[use], "ofi") == 0;
}

bool runs_on_native_provider(const job_facts *job) {
    for (int node = 0; node < job->node_count; node++)
        if (!job->nodes[node].libfabric.is_native) return false;
    return uses_libfabric(job, FOR_MESSAGES);
}

static void report_providers(const job_facts *job, finding_list *list) {
    grouping providers = {0};
    for (int node = 0; node < job->node_count; node++)
        if (*job->nodes[node].libfabric.outcome)
            grouping_add(&providers, job->nodes[node].libfabric.outcome, node);
    FOR_EACH_GROUP (each, &providers)
        findings_add(list, NOTE, "libfabric", &each->members, "FI_PROVIDER chooses another.",
                     "on %s, the component ofi uses %s", name_nodes(job, &each->members).chars,
                     each->key);
    grouping_free(&providers);
}

// A node whose own provider is in order has only followed the others.
static void report_unused_devices(const job_facts *job, finding_list *list) {
    grouping reasons = {0};
    for (int node = 0; node < job->node_count; node++) {
        const libfabric_facts *facts = &job->nodes[node].libfabric;
        if (!*facts->network || facts->is_native || *job->nodes[node].forced[FOR_MESSAGES])
            continue;
        fs_text reason = {0};
        fs_text_add(&reason, "", "%s (%s)", facts->network, facts->outcome);
        grouping_add(&reasons, reason.chars, node);
    }
    bool is_on_tcp = strcmp(job->components[FOR_MESSAGES], "tcp") == 0;
    FOR_EACH_GROUP (each, &reasons)
        findings_add(
            list, is_on_tcp ? FINDING : NOTE, "no-provider", &each->members,
            "Put the system's own libfabric on the library path, and correct what is named.",
            "the job uses the component %s, because %s cannot use %s",
            job->components[FOR_MESSAGES], name_nodes(job, &each->members).chars, each->key);
    grouping_free(&reasons);
}

void diagnose_libfabric(const job_facts *job, finding_list *list) {
    if (uses_libfabric(job, FOR_MESSAGES) || uses_libfabric(job, FOR_WINDOWS))
        report_providers(job, list);
    else if (job->node_count > 1)
        report_unused_devices(job, list);
}
