#include "osc/lockword.h"

// How long a caller gives way to those who came before it; after that it is overdue itself. Giving
// way for ever would deadlock a reader that holds the lock and waits for this one.
enum { COURTESY_NS = 2000000 };

static void by_nic(const fs_lockword *word, fs_osc_atomic atomic) {
    fs_osc_peer *peer = word->peer;
    atomic.address = peer->card.lock_address;
    if (peer->win->component->atomic(&peer->links[FS_LINK_NETWORK], peer->lock_key, &atomic) !=
        MPI_SUCCESS)
        fs_fatal("cannot work the window lock of rank %d: %s", peer->rank, fs_error_cause());
    fs_osc_peer_mark_dirty(peer);
    if (atomic.result)
        fs_osc_link_drain(peer, FS_LINK_NETWORK);
    else
        peer->win->component->flush(&peer->links[FS_LINK_NETWORK],
                                    peer->links[FS_LINK_NETWORK].last);
}

// Sequentially consistent: entering and leaving are the fences of a passive epoch.
static uint64_t fetch_add(const fs_lockword *word, uint64_t amount) {
    if (word->local)
        return amount ? atomic_fetch_add(word->local, amount) : atomic_load(word->local);
    uint64_t old;
    by_nic(word, (fs_osc_atomic){FS_OSC_WORD_ADD, .operand = amount, .result = &old});
    return old;
}

static uint64_t compare_swap(const fs_lockword *word, uint64_t expected, uint64_t value) {
    if (word->local)
        atomic_compare_exchange_strong(word->local, &expected, value);
    else
        by_nic(word, (fs_osc_atomic){FS_OSC_WORD_COMPARE_SWAP, 0, value, expected, &expected});
    return expected;
}

void fs_lockword_leave(const fs_lockword *word, bool writer) {
    uint64_t amount = -(writer ? FS_WRITER : FS_READER);
    if (word->local)
        atomic_fetch_add(word->local, amount);
    else
        by_nic(word, (fs_osc_atomic){FS_OSC_WORD_ADD, .operand = amount});
}

// Others who wait raise a flag again at their next attempt.
static void lower(const fs_lockword *word, uint64_t seen, uint64_t flags) {
    for (uint64_t was; (seen & flags) && (was = compare_swap(word, seen, seen & ~flags)) != seen;)
        seen = was;
}

// An attempt counts itself in, and out again if it finds an obstacle. That would obstruct others
// in turn, so later attempts look first.
bool fs_lockword_try(const fs_lockword *word, bool writer, uint64_t *wanted_ns) {
    bool is_overdue = *wanted_ns != 0 && fs_now_ns() - *wanted_ns >= COURTESY_NS;
    uint64_t unit = writer ? FS_WRITER : FS_READER;
    uint64_t obstacles = FS_WRITERS | (writer ? FS_READERS : 0);
    if (!is_overdue) obstacles |= FS_OVERDUE | (writer ? 0 : FS_WANTED);
    uint64_t own_flags = (is_overdue ? FS_OVERDUE : 0) | (writer ? FS_WANTED : 0);

    uint64_t seen = *wanted_ns != 0 ? fetch_add(word, 0) : 0;
    if (seen & obstacles) {
        uint64_t raised = seen | (seen & FS_READERS ? own_flags : own_flags & FS_OVERDUE);
        if (raised != seen) compare_swap(word, seen, raised);
        return false;
    }
    seen = fetch_add(word, unit);
    if (seen & obstacles) {
        fs_lockword_leave(word, writer);
        if (*wanted_ns == 0) *wanted_ns = fs_now_ns();
        return false;
    }
    lower(word, seen + unit, own_flags);
    return true;
}
