// Completing operations. Only dirty endpoints are visited, so a flush costs what was touched.
#include "osc/endpoint/endpoint.h"

#include "core/wait.h"

static struct fs_dirty_list *dirty_list_of(const fs_endpoint *endpoint) {
    return &endpoint->peer->win->endpoints.dirty[fs_context_index(endpoint->context)];
}

static void set_dirty(fs_dirtiness *dirtiness, bool is_dirty) {
    if (fs_is_dirty(dirtiness) == is_dirty) return;
    atomic_store_explicit(&dirtiness->changes, fs_dirtiness_read(dirtiness) + 1,
                          memory_order_release);
}

static void publish_dirtiness(fs_endpoint *endpoint, bool is_dirty) {
    struct fs_dirty_list *list = dirty_list_of(endpoint);
    set_dirty(&endpoint->dirtiness, is_dirty);
    set_dirty(&list->dirtiness, !LIST_EMPTY(&list->endpoints));
    if (endpoint->context == FS_MAIN_CONTEXT)
        fs_peer_set_flush_state(endpoint->peer, FS_FLUSH_MAIN_DIRTY, is_dirty);
}

void fs_endpoint_list_as_dirty(fs_endpoint *endpoint) {
    LIST_INSERT_HEAD(&dirty_list_of(endpoint)->endpoints, endpoint, in_dirty);
    publish_dirtiness(endpoint, true);
}

static void unlist_if_idle(fs_endpoint *endpoint) {
    if (!fs_is_dirty(&endpoint->dirtiness)) return;
    for (fs_osc_link *link = endpoint->links; link < endpoint->links + FS_LINKS; link++)
        if (!fs_link_has_reached(link, link->last)) return;
    LIST_REMOVE(endpoint, in_dirty);
    if (endpoint->shortcut.needs_company) endpoint->shortcut.offsets = (fs_span){0};
    publish_dirtiness(endpoint, false);
}

static uint64_t start_link(fs_osc_link *link, fs_completion_kind kind) {
    uint64_t sequence = kind == FS_COMPLETE_REMOTELY ? link->last : link->last_local;
    if (fs_link_has_reached(link, sequence)) return 0;
    link->component->flush(link, sequence);
    return sequence;
}

bool fs_link_has_drained(fs_osc_link *link, fs_link_drain *drain) {
    if (!drain->knows_last_use && link->issuers > 0) return false;
    if (!drain->knows_last_use)
        *drain = (fs_link_drain){true, start_link(link, FS_COMPLETE_REMOTELY)};
    return fs_link_has_reached(link, drain->last_use);
}

void fs_endpoint_start_completion(fs_endpoint *endpoint, fs_completion_kind kind,
                                  uint64_t goals[FS_LINKS]) {
    for (size_t i = 0; i < FS_LINKS; i++) {
        uint64_t sequence = start_link(&endpoint->links[i], kind);
        goals[i] = FS_MAX(goals[i], sequence);
    }
}

bool fs_endpoint_has_reached(fs_endpoint *endpoint, const uint64_t goals[FS_LINKS]) {
    for (size_t i = 0; i < FS_LINKS; i++)
        if (!fs_link_has_reached(&endpoint->links[i], goals[i])) return false;
    return true;
}

static int failure_of(const fs_osc_link *link) {
    if (FS_LIKELY(link->failure == MPI_SUCCESS)) return MPI_SUCCESS;
    return fs_error(link->failure, "rank %d %s", link->target, link->failure_cause);
}

int fs_endpoint_take_failure(fs_endpoint *endpoint) {
    for (fs_osc_link *link = endpoint->links; link < endpoint->links + FS_LINKS; link++) {
        int status = failure_of(link);
        if (FS_LIKELY(status == MPI_SUCCESS)) continue;
        link->failure = MPI_SUCCESS;
        return status;
    }
    return MPI_SUCCESS;
}

int fs_link_await(fs_osc_link *link, uint64_t sequence) {
    if (!fs_link_has_reached(link, sequence)) link->component->flush(link, sequence);
    FS_WAIT_UNTIL(fs_link_has_reached(link, sequence));
    return failure_of(link);
}

int fs_link_complete(fs_osc_link *link) {
    fs_context_enter(link->context);
    int status = fs_link_await(link, link->last);
    fs_context_leave();
    return status;
}

static int complete_endpoint(fs_endpoint *endpoint, fs_completion_kind kind) {
    if (!fs_is_dirty(&endpoint->dirtiness)) return MPI_SUCCESS;
    uint64_t goals[FS_LINKS] = {0};
    fs_context_enter(endpoint->context);
    fs_endpoint_start_completion(endpoint, kind, goals);
    FS_WAIT_UNTIL(fs_endpoint_has_reached(endpoint, goals));
    unlist_if_idle(endpoint);
    int status = fs_endpoint_take_failure(endpoint);
    fs_context_leave();
    return status;
}

// A flush covers every thread's operations, but only those issued before it. So it reads each
// context's dirtiness, completes the caller's own context, and then leaves alone those that have
// been clean since. Threads that each flush their own operations thus stay out of each other's way.
static bool has_stayed_dirty(const fs_dirtiness *dirtiness, unsigned at_start) {
    return at_start & 1 && fs_dirtiness_read(dirtiness) == at_start;
}

static size_t context_in_turn(size_t turn) {
    return (fs_context_thread.index + turn) % FS_CONTEXTS;
}

int fs_peer_complete_sides(fs_osc_peer *peer, fs_completion_kind kind) {
    fs_endpoint *side = atomic_load_explicit(&peer->endpoints.sides, memory_order_acquire);
    if (FS_LIKELY(!side)) return MPI_SUCCESS;
    fs_endpoint *endpoints[FS_CONTEXTS] = {0};
    unsigned at_start[FS_CONTEXTS];
    for (; side; side = side->next_side) {
        endpoints[fs_context_index(side->context)] = side;
        at_start[fs_context_index(side->context)] = fs_dirtiness_read(&side->dirtiness);
    }
    int status = MPI_SUCCESS;
    for (size_t turn = 0; turn < FS_CONTEXTS; turn++) {
        size_t index = context_in_turn(turn);
        if (endpoints[index] && has_stayed_dirty(&endpoints[index]->dirtiness, at_start[index]))
            status = fs_first_failure(status, complete_endpoint(endpoints[index], kind));
    }
    return status;
}

int fs_peer_complete(fs_osc_peer *peer, fs_completion_kind kind) {
    int status = complete_endpoint(&peer->endpoints.main, kind);
    return fs_first_failure(status, fs_peer_complete_sides(peer, kind));
}

// The goals are kept in the endpoints, since the list can change whenever the wait gives up the
// lock. Later flushes raise them, so whichever thread sees them reached ends every flush so far.
static bool have_all_reached(struct fs_dirty_list *list, int *status) {
    for (fs_endpoint *endpoint = LIST_FIRST(&list->endpoints), *next; endpoint; endpoint = next) {
        next = LIST_NEXT(endpoint, in_dirty);
        if (!fs_endpoint_has_reached(endpoint, endpoint->awaited)) return false;
        *status = fs_first_failure(*status, fs_endpoint_take_failure(endpoint));
        unlist_if_idle(endpoint);
    }
    list->flushes_ended = list->flushes_begun;
    return true;
}

static int complete_context(fs_win *win, size_t index, fs_completion_kind kind) {
    if (!fs_win_context_is_dirty(win, index)) return MPI_SUCCESS;
    struct fs_dirty_list *list = &win->endpoints.dirty[index];
    int status = MPI_SUCCESS;
    fs_endpoint *endpoint;
    fs_context_enter(&fs_contexts[index]);
    LIST_FOREACH (endpoint, &list->endpoints, in_dirty)
        fs_endpoint_start_completion(endpoint, kind, endpoint->awaited);
    uint64_t number = ++list->flushes_begun;
    FS_WAIT_UNTIL(list->flushes_ended >= number || have_all_reached(list, &status));
    fs_context_leave();
    return status;
}

int fs_win_complete_operations(fs_win *win, fs_completion_kind kind) {
    if (FS_LIKELY(!atomic_load_explicit(&win->endpoints.has_sides, memory_order_relaxed)))
        return complete_context(win, 0, kind);
    const struct fs_dirty_list *lists = win->endpoints.dirty;
    unsigned at_start[FS_CONTEXTS];
    for (size_t index = 0; index < FS_CONTEXTS; index++)
        at_start[index] = fs_dirtiness_read(&lists[index].dirtiness);
    int status = MPI_SUCCESS;
    for (size_t turn = 0; turn < FS_CONTEXTS; turn++) {
        size_t index = context_in_turn(turn);
        if (has_stayed_dirty(&lists[index].dirtiness, at_start[index]))
            status = fs_first_failure(status, complete_context(win, index, kind));
    }
    return status;
}
