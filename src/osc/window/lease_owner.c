// A lease begins as one word, and grows towards each further word that is asked for. So a counter
// takes nothing from the array beside it, and a hash table is soon covered whole.
#include "osc/window/lease_owner.h"

#include "core/map.h"
#include "core/wait.h"
#include "osc/endpoint/message.h"

_Static_assert(sizeof(fs_lease_grant) <= sizeof((fs_osc_answer){0}.data), "an answer holds it");

enum {
    DISPUTES = 8,
    // A recalled range stays with the CPU for longer than a waiter's longest nap, so that whoever
    // asked for it gets its turn.
    REST_NS = 5000000,
};

typedef struct {
    const fs_win *win; // NULL while the slot is free
    const void *exposure;
    fs_span range;
    fs_map holders; // by rank; once it is recalled, those that have yet to give it back
    bool is_recalled;
} lease;

static lease leases[FS_NODE_LEASES];

// The last recalls. No lease grows over what a CPU has needed, until a word there is asked for.
static struct dispute {
    fs_span recalled, needed;
    uint64_t rested_ns;
} disputes[DISPUTES];

static unsigned bit_of(const lease *which) { return 1U << (which - leases); }

// ---- Recalling

static void recall(lease *which) {
    if (which->is_recalled) return;
    which->is_recalled = true;
    for (size_t i = 0; i < which->holders.capacity; i++) {
        fs_osc_peer *holder = which->holders.entries[i].value;
        if (holder) fs_peer_signal(holder, FS_MESSAGE_LEASE_RECALL, (uint64_t)(which - leases));
    }
}

static bool recall_disputed(void) {
    unsigned disputed =
        atomic_load_explicit(&fs_node_own_mailbox()->leases.disputed, memory_order_acquire);
    bool worked = false;
    for (; disputed; disputed &= disputed - 1) {
        lease *which = &leases[__builtin_ctz(disputed)];
        if (!which->win || which->is_recalled) continue;
        recall(which);
        worked = true;
    }
    return worked;
}

static fs_rest arm(void) { return recall_disputed() ? FS_REST_NONE : FS_REST_SLEEP; }

static fs_source source = {.poll = recall_disputed, .arm = arm};

static void note_dispute(const lease *which) {
    static size_t next;
    fs_span needed = fs_shared_span_load(&fs_node_own_mailbox()->leases.disputes[which - leases]);
    disputes[next++ % DISPUTES] = (struct dispute){which->range, needed, fs_now_ns() + REST_NS};
}

// The release pairs with the acquire of fs_leases_listed.
static void unlist(lease *which) {
    fs_mailbox *own = fs_node_own_mailbox();
    if (atomic_load_explicit(&own->leases.disputed, memory_order_acquire) & bit_of(which))
        note_dispute(which);
    if (atomic_fetch_and_explicit(&own->leases.listed, ~bit_of(which), memory_order_release) ==
        bit_of(which))
        fs_progress_remove(&source);
    fs_map_clear(&which->holders, NULL);
    *which = (lease){0};
}

void fs_lease_take_back(fs_osc_peer *holder, uint64_t slot) {
    if (slot >= FS_NODE_LEASES || leases[slot].win != holder->win || !leases[slot].is_recalled)
        return;
    fs_map_remove(&leases[slot].holders, (uint64_t)holder->rank);
    if (leases[slot].holders.count == 0) unlist(&leases[slot]);
}

void fs_win_recall_leases(const fs_win *win, const void *exposure) {
    for (lease *each = leases; each < leases + FS_NODE_LEASES; each++) {
        if (each->win != win || each->exposure != exposure) continue;
        recall(each);
        FS_WAIT_UNTIL(each->exposure != exposure);
    }
}

void fs_win_drop_leases(const fs_win *win) {
    for (lease *each = leases; each < leases + FS_NODE_LEASES; each++)
        if (each->win == win) unlist(each);
}

// ---- Granting

// The addresses around a word that a lease may take, and the leases at their ends that may grow.
typedef struct {
    fs_span word, room;
    lease *below, *above;
} gap;

// `may_grow` is the obstacle's lease, or NULL. Returns false if the obstacle is on the word.
static bool narrow(gap *around, fs_span obstacle, lease *may_grow) {
    if (fs_spans_overlap(obstacle, around->word)) return false;
    if (obstacle.high <= around->word.low && obstacle.high >= around->room.low) {
        around->room.low = obstacle.high;
        around->below = may_grow;
    }
    if (obstacle.low >= around->word.high && obstacle.low <= around->room.high) {
        around->room.high = obstacle.low;
        around->above = may_grow;
    }
    return true;
}

static bool can_serve(const lease *which, const fs_win *win, const void *exposure) {
    return which->win == win && which->exposure == exposure && !which->is_recalled;
}

// Returns false if the word cannot be had now.
static bool find_gap(const fs_win *win, const void *exposure, gap *around) {
    for (lease *each = leases; each < leases + FS_NODE_LEASES; each++)
        if (each->win && !narrow(around, each->range, can_serve(each, win, exposure) ? each : NULL))
            return false;
    uint64_t now_ns = fs_now_ns();
    for (struct dispute *each = disputes; each < disputes + DISPUTES; each++) {
        bool is_needed = !narrow(around, each->needed, NULL);
        if (now_ns < each->rested_ns && (is_needed || !narrow(around, each->recalled, NULL)))
            return false;
        if (is_needed) each->needed = (fs_span){0};
    }
    return true;
}

// An element takes only the stripe of its first byte, which may lie before the range.
static bool list(lease *which, fs_span range) {
    fs_mailbox *own = fs_node_own_mailbox();
    fs_stripes stripes = fs_stripes_of(own, range.low - FS_LARGEST_ELEMENT, range.high);
    if (!fs_stripes_take(stripes)) return false;
    for (size_t n = 0; n < stripes.count; n++) fs_stripes_nth(stripes, n)->may_be_leased = true;
    fs_shared_span_store(&own->leases.ranges[which - leases], which->range = range);
    if (!which->win)
        atomic_fetch_and_explicit(&own->leases.disputed, ~bit_of(which), memory_order_relaxed);
    if (atomic_fetch_or_explicit(&own->leases.listed, bit_of(which), memory_order_release) == 0)
        fs_progress_add(&source);
    fs_stripes_unlock(stripes);
    return true;
}

// A lease that grows goes as far past the word again, so that few requests cover a large table.
static lease *cover(const fs_win *win, fs_span word, fs_exposed_memory memory) {
    gap around = {word, memory.span};
    if (!find_gap(win, memory.exposure, &around)) return NULL;
    lease *chosen = around.below ? around.below : around.above;
    fs_span range = word;
    if (around.below) {
        range.low = chosen->range.low;
        range.high += FS_MIN(word.low - range.low, around.room.high - word.high);
    } else if (around.above) {
        range.high = chosen->range.high;
        range.low -= FS_MIN(range.high - word.high, word.low - around.room.low);
    }
    for (lease *each = leases; !chosen && each < leases + FS_NODE_LEASES; each++)
        if (!each->win) chosen = each;
    if (!chosen || !list(chosen, range)) return NULL;
    chosen->win = win;
    chosen->exposure = memory.exposure;
    return chosen;
}

// A rank of this node has a faster way than the NIC, so it only joins a lease that others have.
void fs_lease_grant_to(fs_osc_peer *asker, uintptr_t address, fs_exposed_memory memory,
                       fs_osc_answer *answer) {
    const fs_win *win = asker->win;
    fs_span word = {address, address + sizeof(uint64_t)};
    if (!win->endpoints.capabilities.has_atomics || !memory.exposure || word.high < word.low ||
        !fs_span_holds(memory.span, word))
        return;
    lease *found = NULL;
    for (lease *each = leases; each < leases + FS_NODE_LEASES; each++)
        if (can_serve(each, win, memory.exposure) && fs_span_holds(each->range, word)) found = each;
    if (!found && !asker->is_local) found = cover(win, word, memory);
    if (!found) return;
    fs_map_set(&found->holders, (uint64_t)asker->rank, asker);
    fs_lease_grant *grant = (fs_lease_grant *)answer->data;
    grant->slot = (uint64_t)(found - leases);
    grant->range = found->range;
    win->endpoints.component->pack_key(memory.exposure, &grant->key);
    answer->bytes = offsetof(fs_lease_grant, key.packed) + grant->key.bytes;
}
