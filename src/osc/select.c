#include "osc/select.h"

#include "comm/coll.h"
#include "core/agent.h"
#include "core/log.h"

typedef struct {
    fs_osc_subject subject;
    fs_win *win;
    bool all_attach;
} candidacy;

static const fs_osc_component *osc_of(const fs_component *component) {
    return FS_CONTAINER(component, fs_osc_component, base);
}

int fs_osc_settle_components(void) {
    for (const fs_component *const *each = fs_osc_framework.components; *each; each++)
        if ((*each)->query && osc_of(*each)->settle) FS_TRY(osc_of(*each)->settle());
    return MPI_SUCCESS;
}

void fs_osc_close_components(void) {
    for (const fs_component *const *each = fs_osc_framework.components; *each; each++)
        if ((*each)->query && osc_of(*each)->close) osc_of(*each)->close();
}

void fs_win_drop_component(fs_win *win) {
    fs_win_memory *memory = &win->memory;
    for (size_t i = 0; i < FS_EXPOSURES; i++) {
        void *exposure = memory->exposures[i];
        memory->exposures[i] = NULL;
        if (exposure) win->endpoints.component->withdraw(exposure);
    }
    if (memory->has_agent) fs_agent_release();
    memory->has_agent = false;
    win->endpoints.component = NULL;
}

static int expose(fs_win *win) {
    const fs_osc_component *component = win->endpoints.component;
    void **exposures = win->memory.exposures;
    if (win->bytes > 0)
        FS_TRY(component->expose(win->base, win->bytes, &exposures[FS_EXPOSE_MEMORY]));
    fs_rwlock *lock = &win->control->sync.lock;
    return component->expose(lock, sizeof *lock, &exposures[FS_EXPOSE_LOCK]);
}

static bool is_mapped_by_node(const fs_win *win) {
    return win->control->descriptor.memory.shared.arena != 0;
}

// Word mode needs one kind of atomic that every origin can use on this rank's memory.
static bool allows_word_mode(const fs_win *win) {
    size_t granularity = fs_win_hint_number(win, "mpi_accumulate_granularity");
    if (granularity < 1 || granularity > 8 || win->bytes == 0) return false;
    const fs_osc_capabilities *capabilities = &win->endpoints.capabilities;
    return capabilities->crosses_nodes ? capabilities->has_atomics : is_mapped_by_node(win);
}

// Even on one node a rank may need its agent: to tell peers about attached regions, or to act where
// they cannot attach. Neighbours that can attach need none, and without it are only slower.
static int arrange_service(fs_win *win, bool all_attach) {
    bool is_dynamic = win->flavor == MPI_WIN_FLAVOR_DYNAMIC;
    bool may_be_unmapped = is_dynamic || (win->bytes > 0 && !is_mapped_by_node(win));
    bool needs_agent =
        win->endpoints.capabilities.crosses_nodes || is_dynamic || (may_be_unmapped && !all_attach);
    if (needs_agent && win->size > 1) {
        FS_TRY(fs_agent_need());
        win->memory.has_agent = true;
    }
    if (win->endpoints.network_only || win->node_comm->size == 1) return MPI_SUCCESS;
    fs_osc_on_node->serve_neighbours();
    if (may_be_unmapped && fs_osc_on_node->serve_neighbours_by_agent() != MPI_SUCCESS)
        fs_verbose("osc", "scattered access will be slow while this rank computes: %s",
                   fs_error_cause());
    return MPI_SUCCESS;
}

// Every rank takes part in the agreement, even one that has failed to open the component.
static int open_component(const candidacy *bid, const fs_osc_component *component) {
    fs_win *win = bid->win;
    int status = component->open ? component->open(&bid->subject) : MPI_SUCCESS;
    if (!component->fit_to_device) return status;
    if (status == MPI_SUCCESS) component->fit_to_device(&win->endpoints.capabilities);
    int has_atomics = status == MPI_SUCCESS && win->endpoints.capabilities.has_atomics;
    FS_TRY(fs_coll_allreduce_basic(win->comm, &has_atomics, 1, FS_TYPE(MPI_INT), FS_OP_MIN));
    win->endpoints.capabilities.has_atomics = has_atomics;
    return status;
}

static int prepare(const candidacy *bid, const fs_osc_component *component) {
    fs_win *win = bid->win;
    win->endpoints.component = component;
    win->endpoints.capabilities = component->capabilities;
    win->endpoints.network_only = component->capabilities.crosses_nodes &&
                                  (!bid->subject.spans_nodes ||
                                   fs_text_matches(bid->subject.asked_for, component->base.name));
    FS_TRY(open_component(bid, component));
    if (component->capabilities.uses_keys) FS_TRY(expose(win));
    FS_TRY(arrange_service(win, bid->all_attach));
    win->control->descriptor.word_mode = allows_word_mode(win);
    return MPI_SUCCESS;
}

static int start(const fs_component *component, void *subject) {
    const candidacy *bid = FS_CONTAINER(subject, candidacy, subject);
    int status = prepare(bid, osc_of(component));
    if (status != MPI_SUCCESS) fs_win_drop_component(bid->win);
    return status;
}

static void stop(FS_UNUSED const fs_component *component, void *subject) {
    fs_win_drop_component(FS_CONTAINER(subject, candidacy, subject)->win);
}

static int agree(int *values, size_t count, void *subject) {
    fs_comm *comm = FS_CONTAINER(subject, candidacy, subject)->win->comm;
    return fs_coll_allreduce_basic(comm, values, count, FS_TYPE(MPI_INT), FS_OP_MIN);
}

int fs_win_choose_component(fs_win *win, const fs_win_plan *plan, bool all_attach) {
    bool is_shared = win->flavor == MPI_WIN_FLAVOR_SHARED;
    const char *forced = is_shared ? "" : fs_setting_text(FS_SETTING_OSC);
    const char *wish = is_shared ? NULL : fs_info_get(plan->info, "farside_osc");
    candidacy bid = {
        {win->node_comm->size < win->size, *forced || !wish ? forced : wish}, win, all_attach};
    if (plan->only_accumulates && bid.subject.spans_nodes)
        wish = fs_osc_by_message->component.base.name;
    fs_selection selection = {&bid.subject, wish, is_shared, start, agree, stop};
    // Every component between nodes needs the agent, and reports its absence. Started before the
    // ranks agree, it cannot lose the user's last thread to a neighbour's network library.
    if (bid.subject.spans_nodes) fs_agent_start();
    const fs_component *winner;
    return fs_select(&fs_osc_framework, &selection, &winner);
}
