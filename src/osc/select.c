// Choosing a window's component, together.
#include "osc/window.h"

#include "comm/coll.h"
#include "core/agent.h"
#include "core/log.h"
#include "osc/sm/sm.h"

const fs_framework fs_osc_framework = {
    "osc",
    FS_SETTING_OSC,
    {&fs_osc_sm.base, FS_COMPONENT_IF(FS_HAVE_VERBS, &fs_osc_rdma.base, "rdma", "libibverbs"),
     FS_COMPONENT_IF(FS_HAVE_UCX, &fs_osc_ucx.base, "ucx", "UCX"), &fs_osc_pt2pt.base}};

typedef struct {
    fs_osc_subject subject;
    fs_win *win;
} candidacy;

bool fs_osc_needs_network(const fs_osc_subject *subject, const char *component_name) {
    if (!subject || subject->spans_nodes || fs_text_matches(subject->asked_for, component_name))
        return true;
    fs_error_describe(MPI_ERR_OTHER, "no peer of the window is on another node");
    return false;
}

static const fs_osc_component *osc_of(const fs_component *component) {
    return FS_CONTAINER(component, fs_osc_component, base);
}

int fs_osc_settle(void) {
    for (const fs_component *const *each = fs_osc_framework.components; *each; each++)
        if ((*each)->query && osc_of(*each)->settle) FS_TRY(osc_of(*each)->settle());
    return MPI_SUCCESS;
}

void fs_osc_close_components(void) {
    for (const fs_component *const *each = fs_osc_framework.components; *each; each++)
        if ((*each)->query && osc_of(*each)->close) osc_of(*each)->close();
}

void fs_win_drop_component(fs_win *win) {
    for (size_t i = 0; i < FS_EXPOSURES; i++) {
        if (win->exposures[i]) win->component->withdraw(win->exposures[i]);
        win->exposures[i] = NULL;
    }
    if (win->has_agent) fs_agent_release();
    win->has_agent = false;
    win->component = NULL;
}

static int expose(fs_win *win) {
    if (win->bytes > 0)
        FS_TRY(win->component->expose(win->base, win->bytes, &win->exposures[FS_EXPOSE_MEMORY]));
    return win->component->expose(&win->seat->lock, sizeof win->seat->lock,
                                  &win->exposures[FS_EXPOSE_LOCK]);
}

// Word mode needs one kind of atomic that every origin can use on this rank's memory.
static bool allows_word_mode(const fs_win *win) {
    size_t granularity = fs_win_hint_number(win, "mpi_accumulate_granularity");
    if (granularity < 1 || granularity > 8 || win->bytes == 0) return false;
    return win->component == &fs_osc_sm ? win->seat->card.memory.shared.arena != 0
                                        : win->component->atomic != NULL;
}

// Neighbours that can attach to this rank's memory need no agent: without it they are only slower.
static int serve_neighbours(const fs_win *win) {
    if (win->network_only || win->node_comm->size == 1) return MPI_SUCCESS;
    fs_osc_sm_take_offers();
    if (!win->may_be_unmapped) return MPI_SUCCESS;
    int status = fs_osc_sm_take_offers_by_agent();
    if (status == MPI_SUCCESS || win->needs_agent) return status;
    fs_verbose("osc", "scattered access will be slow while this rank computes: %s",
               fs_error_cause());
    return MPI_SUCCESS;
}

static int prepare(fs_win *win) {
    const fs_osc_component *component = win->component;
    if (component->open) FS_TRY(component->open());
    if (component->expose) FS_TRY(expose(win));
    FS_TRY(serve_neighbours(win));
    if (win->size > 1 && (win->needs_agent || component != &fs_osc_sm)) {
        FS_TRY(fs_agent_need());
        win->has_agent = true;
    }
    win->seat->card.word_mode = allows_word_mode(win);
    return MPI_SUCCESS;
}

static int start(const fs_component *component, void *subject) {
    const candidacy *bid = FS_CONTAINER(subject, candidacy, subject);
    fs_win *win = bid->win;
    win->component = osc_of(component);
    win->network_only =
        win->component != &fs_osc_sm &&
        (!bid->subject.spans_nodes || fs_text_matches(bid->subject.asked_for, component->name));
    int status = prepare(win);
    if (status != MPI_SUCCESS) fs_win_drop_component(win);
    return status;
}

static void stop(FS_UNUSED const fs_component *component, void *subject) {
    fs_win_drop_component(FS_CONTAINER(subject, candidacy, subject)->win);
}

static int agree(int *values, size_t count, void *subject) {
    fs_comm *comm = FS_CONTAINER(subject, candidacy, subject)->win->comm;
    return fs_coll_allreduce_basic(comm, values, count, FS_TYPE(MPI_INT), FS_OP_MIN);
}

int fs_win_choose_component(fs_win *win, const fs_info *info) {
    bool is_shared = win->flavor == MPI_WIN_FLAVOR_SHARED;
    const char *forced = is_shared ? "" : fs_setting_text(FS_SETTING_OSC);
    const char *wish = is_shared ? NULL : fs_info_get(info, "farside_osc");
    candidacy bid = {{win->node_comm->size < win->size, *forced || !wish ? forced : wish}, win};
    fs_selection selection = {&bid.subject, wish, is_shared, start, agree, stop};
    // Every component between nodes needs the agent, and reports its absence. Started before the
    // ranks agree, it cannot lose the user's last thread to a neighbour's network library.
    if (bid.subject.spans_nodes) fs_agent_start();
    const fs_component *winner;
    return fs_select(&fs_osc_framework, &selection, &winner);
}
