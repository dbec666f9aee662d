// The life of the device's shared resources.
#include "fabric/verbs/connection.h"

#include "core/agent.h"
#include "core/log.h"

static unsigned users;
static bool needs_agent;

static void announce(const fs_verbs_port *port) {
    fs_text text = {0};
    fs_verbs_describe_port(port, &text);
    struct ibv_ah_attr path = fs_verbs_path_to(FS_NIC, &FS_NIC->address);
    fs_verbose("verbs", "using %s", text.chars);
    fs_verbose("verbs", "GID %d was chosen, of %d in use, because %s", port->gid_index,
               port->addresses, fs_verbs_explain_gid(port));
    fs_verbose("verbs", "P_Key %#x, service level %d, traffic class %d, at most %d connections",
               port->pkey, path.sl, path.grh.traffic_class, fs_verbs_connection_limit(port));
}

// Every request that can be outstanding has a place in the completion queue, so it cannot overrun.
static int create_resources(void) {
    const fs_verbs_port *port;
    FS_TRY(fs_verbs_find_port(&port));
    int completions = FS_VERBS_OUTSTANDING + fs_verbs_most_receives(port) + 2 * FS_VERBS_DATAGRAMS;
    FS_TRY(fs_verbs_device_open(FS_NIC, port, completions));
    announce(port);
    FS_TRY(fs_verbs_receives_open());
    FS_TRY(fs_verbs_bounce_open());
    fs_verbs_rails_open();
    fs_verbs_memory_open();
    return fs_verbs_connections_open();
}

// Copes with whatever part of them exists.
static void destroy_resources(void) {
    fs_verbs_connections_close();
    fs_verbs_receives_close();
    fs_verbs_memory_close();
    fs_verbs_rails_close();
    fs_verbs_bounce_close();
    fs_verbs_device_close(FS_NIC);
}

// A peer tells a rank that computes from one that it cannot reach by the agent's answers. Where
// peers take turns at the queue pairs, they also wait for those answers, which must then be prompt.
static void call_agent(void) {
    FS_NIC->address.always_answers =
        fs_agent_keep_watch(fs_verbs_was_greeted_lately) == MPI_SUCCESS;
    needs_agent =
        fs_job.size - 1 > fs_verbs_connection_limit(FS_NIC->port) && fs_agent_need() == MPI_SUCCESS;
}

int fs_verbs_open(void) {
    if (users == 0) {
        int status = create_resources();
        if (status != MPI_SUCCESS) {
            destroy_resources();
            return status;
        }
        fs_verbs_polling_begin();
        call_agent();
    }
    users++;
    return MPI_SUCCESS;
}

void fs_verbs_close(void) {
    if (--users > 0) return;
    if (needs_agent) fs_agent_release();
    fs_agent_end_watch();
    fs_verbs_polling_end();
    destroy_resources();
}
