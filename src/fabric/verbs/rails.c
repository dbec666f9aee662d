// Further rails: this rank's other ports, which carry stripes of large transfers and nothing else.
#include "fabric/verbs/connection.h"

#include "core/log.h"
#include "core/settings.h"
#include "fabric/verbs/network.h"

// Each rail pins the same pages again, and they count against the limit each time.
static size_t rails_allowed(void) {
    if (*fs_setting_text(FS_SETTING_RDMA_RAILS))
        return FS_MIN((size_t)fs_setting_number(FS_SETTING_RDMA_RAILS), FS_VERBS_RAILS);
    return fs_verbs_may_lock_freely() ? FS_VERBS_RAILS : 1;
}

static void close_rail(fs_verbs_device *rail) {
    if (rail->words) fs_ibv.ibv_dereg_mr(rail->words);
    fs_verbs_device_close(rail);
}

static int open_rail(const fs_verbs_spare_port *spare) {
    fs_verbs_device *rail = &fs_rails[fs_rail_count];
    FS_TRY(fs_verbs_device_open(rail, spare->port, FS_VERBS_OUTSTANDING));
    FS_TRY(fs_verbs_register_on(rail, FS_NIC->words->addr, FS_NIC->words->length,
                                IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ, &rail->words));
    fs_verbs_rail_address *address = &FS_NIC->address.rails[fs_rail_count++ - 1];
    *address = (fs_verbs_rail_address){.flush_key = rail->words->rkey,
                                       .lid = rail->address.lid,
                                       .networks = spare->networks,
                                       .mtu = rail->address.mtu,
                                       .max_rd_atomic = rail->address.max_rd_atomic};
    memcpy(address->gid, rail->address.gid.raw, sizeof address->gid);
    fs_verbose("verbs", "large transfers will also use %s", rail->address.name);
    return MPI_SUCCESS;
}

void fs_verbs_rails_open(void) {
    const fs_verbs_spare_port *spares;
    size_t count = fs_verbs_spare_ports(&spares), allowed = rails_allowed();
    fs_rail_count = 1;
    if (count > 0 && allowed < 2)
        fs_verbose("verbs", "one port will carry everything (see ulimit -l, FARSIDE_RDMA_RAILS)");
    for (size_t i = 0; i < count && fs_rail_count < allowed; i++) {
        if (open_rail(&spares[i]) == MPI_SUCCESS) continue;
        fs_verbose("verbs", "%s will not be a rail: %s", spares[i].port->device, fs_error_cause());
        close_rail(&fs_rails[fs_rail_count]);
    }
}

void fs_verbs_rails_close(void) {
    for (; fs_rail_count > 1; fs_rail_count--) close_rail(&fs_rails[fs_rail_count - 1]);
}

static fs_verbs_connection *rail_connection(fs_verbs_connection *main, size_t own, size_t far) {
    const fs_verbs_rail_address *address = &main->address.rails[far - 1];
    fs_verbs_connection *made = FS_NEW(fs_verbs_connection);
    *made = (fs_verbs_connection){.peer = main->peer,
                                  .main = main,
                                  .rail = (uint8_t)own,
                                  .far_rail = (uint8_t)far,
                                  .address = main->address};
    memcpy(made->address.gid.raw, address->gid, sizeof address->gid);
    made->address.flush_key = address->flush_key;
    made->address.lid = address->lid;
    made->address.mtu = address->mtu;
    made->address.max_rd_atomic = address->max_rd_atomic;
    return made;
}

// Both ends must find the same pairs, so the rails of the lower rank choose, in their order. The
// ports of one node need not reach each other.
void fs_verbs_pair_rails(fs_verbs_connection *main) {
    if (main->has_paired_rails || fs_job_node_index_of(main->peer) >= 0) return;
    main->has_paired_rails = true;
    bool is_lower = fs_job.rank < main->peer;
    const fs_verbs_rail_address *lower = (is_lower ? &FS_NIC->address : &main->address)->rails,
                                *higher = (is_lower ? &main->address : &FS_NIC->address)->rails;
    bool is_taken[FS_VERBS_RAILS - 1] = {0};
    fs_verbs_connection **end = &main->next_rail;
    for (size_t i = 0; i < FS_VERBS_RAILS - 1; i++) {
        size_t j = 0;
        while (j < FS_VERBS_RAILS - 1 && (is_taken[j] || !(lower[i].networks & higher[j].networks)))
            j++;
        if (j == FS_VERBS_RAILS - 1) continue;
        is_taken[j] = true;
        *end = rail_connection(main, 1 + (is_lower ? i : j), 1 + (is_lower ? j : i));
        end = &(*end)->next_rail;
    }
}
