#include "survey.h"

#include "boot/boot.h"
#include "core/cma.h"
#include "core/engine.h"
#include "groups.h"
#include "mtl/mtl.h"
#include "ports.h"

#if FS_HAVE_OFI
#include "fabric/ofi/provider.h"
#endif

#include <ctype.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_CPU_RANGES = 4 };

static rank_facts *refused_rank;
static char libfabric_refusal[CAUSE_BYTES];

static void record_refusal(const fs_component *component) {
    bool is_for_windows = strcmp(component->name, "rdma") == 0;
    if (is_for_windows || strcmp(component->name, "verbs") == 0)
        COPY_TEXT(refused_rank->refusal[is_for_windows ? FOR_WINDOWS : FOR_MESSAGES],
                  fs_error_cause());
    if (strcmp(component->name, "ofi") == 0) COPY_TEXT(libfabric_refusal, fs_error_cause());
}

void survey_record_refusals(rank_facts *rank) {
    refused_rank = rank;
    fs_on_failed_start(record_refusal);
}

// A batch system may confine the whole job, so a rank is measured against its host's other ranks.
static void survey_binding(rank_facts *rank) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    number_set cpus = {0};
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed)) set_add(&cpus, (int)cpu);
    long available = fs_job.host_size > 1 ? fs_job.host_cpus : sysconf(_SC_NPROCESSORS_ONLN);
    rank->is_bound = cpus.count == 1 || cpus.count < available;
    rank->cpu_count = cpus.count;
    COPY_TEXT(rank->cpus, set_format(&cpus, MOST_CPU_RANGES).chars);
    set_free(&cpus);
}

static cma_state survey_cma(void) {
    if (fs_job.node_size == 1) return CMA_UNNEEDED;
    if (!fs_setting_enabled(FS_SETTING_CMA)) return CMA_SWITCHED_OFF;
    return fs_cma_allowed((fs_job.node_index + 1) % fs_job.node_size) ? CMA_ALLOWED : CMA_DENIED;
}

void survey_rank(rank_facts *rank) {
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    rank->node = fs_job.node;
    rank->memlock = limit.rlim_cur == RLIM_INFINITY ? UNLIMITED : limit.rlim_cur;
    survey_binding(rank);
    fs_engine_enter();
    rank->cma = survey_cma();
    ports_find_own(rank);
    fs_engine_leave();
}

static void read_boot_id(node_facts *node) {
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file) return;
    if (!fgets(node->boot_id, sizeof node->boot_id, file)) *node->boot_id = '\0';
    fclose(file);
}

static void read_forced(fs_setting_id setting, char out[WORD_BYTES]) {
    const char *name = fs_setting_text(setting);
    for (size_t i = 0; name[i] && i < WORD_BYTES - 1; i++)
        out[i] = (char)tolower((unsigned char)name[i]);
}

static void survey_libfabric(FS_UNUSED node_facts *node) {
#if FS_HAVE_OFI
    libfabric_facts *facts = &node->libfabric;
    const char *network = fs_ofi_expected_network();
    if (!network && strcmp(fs_mtl_component_name(), "ofi") != 0 &&
        strcmp(node->forced[FOR_WINDOWS], "ofi") != 0)
        return;
    fs_text provider = {0};
    if (*libfabric_refusal)
        COPY_TEXT(facts->outcome, libfabric_refusal);
    else if (fs_ofi_describe(&provider) == MPI_SUCCESS)
        COPY_TEXT(facts->outcome, provider.chars);
    else
        COPY_TEXT(facts->outcome, fs_error_cause());
    COPY_TEXT(facts->network, network ? network : "");
    facts->is_native = fs_ofi_provider.network && !*libfabric_refusal;
#endif
}

void survey_node(node_facts *node) {
    gethostname(node->host, sizeof node->host - 1);
    read_boot_id(node);
    node->is_oversubscribed = fs_job.host_size > fs_job.host_cpus;
    read_forced(FS_SETTING_MTL, node->forced[FOR_MESSAGES]);
    read_forced(FS_SETTING_OSC, node->forced[FOR_WINDOWS]);
    fs_engine_enter();
    ports_list_rdma(node);
    survey_libfabric(node);
    if (strcmp(fs_mtl_component_name(), "tcp") == 0) ports_list_interfaces(node);
    fs_engine_leave();
}
