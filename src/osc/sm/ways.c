#include "osc/sm/ways.h"

#include "core/choice.h"
#include "osc/sm/direct.h"
#include "osc/sm/entries.h"
#include "osc/sm/queue.h"

typedef enum {
    // Two copies, which keep both cores busy. They win if those share a cache.
    WITH_DATA,
    // One copy by the kernel for each direction of the data, on the origin's core. It wins if the
    // cores are far apart, or if system calls are cheap, but only on long blocks.
    DIRECT,
    // The same on the target's core, which then scatters or accumulates in its own cache.
    BY_REFERENCE,
    WAYS,
} way;

enum {
    // Below this size two copies by the ranks beat one by the kernel, except for a lone put or get
    // between distant cores, which waits for each line to cross.
    DIRECT_BYTES = 4 * 1024,
    LONE_DIRECT_BYTES = 1024,
    LONG_BLOCK_BYTES = 8 * 1024, // pinning one costs less than copying it
    // Among other operations, the target empties one batch while the next is being filled. A trial
    // does not see that, unless its operation is large enough to overlap with itself.
    STREAMED_BYTES = FS_BATCH_FRAGMENT_BYTES,
    STREAMED_PERCENT = 60,
};

// ---- Trials

// A way may only put work off: a reference leaves the buffer in the target's cache, for the program
// to fetch back, and a target that helps is late with its own work. So a trial counts the pause
// before the next transfer too. Of a long pause it counts a fixed share, as the rest is noise.
typedef struct {
    fs_choice *choice; // NULL once it is reported
    unsigned way;
    size_t bytes;
    uint64_t ns, ended_ns, longest_pause_ns;
} trial;

// The sets of ways that leave a choice: WITH_DATA, which is always open, and at least one more.
enum { WAY_SETS = (1 << (WAYS - 1)) - 1 };

// By verb and by size. The first is also by the set of ways that are open, and its last size is for
// what is streamed. The second is for mapped memory.
struct fs_way_choices {
    fs_choice unmapped[WAY_SETS][FS_OSC_VERBS][FS_CHOICE_SIZES + 1];
    fs_choice alone_or_shared[FS_OSC_GET + 1][FS_CHOICE_SIZES];
    trial last;
};

static struct fs_way_choices *choices_of(fs_batch_queue *queue) {
    if (!queue->choices) queue->choices = FS_NEW(struct fs_way_choices);
    return queue->choices;
}

static fs_turn take_turn(fs_batch_queue *queue, fs_choice *choice, unsigned ways, unsigned usual,
                         const fs_osc_operation *operation) {
    trial *last = &queue->choices->last;
    if (last->choice) {
        uint64_t pause_ns = FS_MIN(fs_now_ns() - last->ended_ns, last->longest_pause_ns);
        fs_choice_report(last->choice, last->way, last->ns + pause_ns, last->bytes);
        last->choice = NULL;
    }
    return fs_choice_next(choice, ways, usual, operation->target.base);
}

static trial *end_trial(fs_batch_queue *queue, fs_choice *choice, unsigned tried, size_t bytes,
                        uint64_t start_ns) {
    uint64_t now_ns = fs_now_ns(), ns = now_ns - start_ns;
    queue->choices->last = (trial){choice, tried, bytes, ns, now_ns, ns};
    return &queue->choices->last;
}

// ---- Memory that is not mapped

static int issue_by(way chosen, fs_osc_link *link, const fs_osc_operation *operation) {
    if (chosen == DIRECT) return fs_direct_issue(link, operation);
    if (chosen == BY_REFERENCE)
        fs_entries_add_references(link, operation, 0);
    else
        fs_entries_add_with_data(link, operation);
    return MPI_SUCCESS;
}

static bool has_long_blocks(const fs_osc_operation *operation) {
    return fs_buffer_block_bytes(&operation->target) >= FS_MIN(operation->bytes, LONG_BLOCK_BYTES);
}

// A reference would keep the origin's buffer until the target's agent has woken. For a put of long
// blocks it is no quicker than DIRECT, which even a trial of it slows: the buffer's lines stay
// shared with the target's cache until they are next written.
static bool may_refer(unsigned ways, const fs_osc_link *link, const fs_osc_operation *operation) {
    const fs_batch_queue *queue = link->state;
    return fs_entries_can_refer(link, operation) && !queue->has_summoned &&
           !(ways & 1 << DIRECT && operation->verb == FS_OSC_PUT && has_long_blocks(operation));
}

// One bit for each.
static unsigned open_ways(const fs_osc_link *link, const fs_osc_operation *operation) {
    unsigned ways = 1 << WITH_DATA;
    bool is_lone = !link->follows_others && !fs_osc_verb_is_atomic(operation->verb);
    if (operation->bytes < (is_lone ? LONE_DIRECT_BYTES : DIRECT_BYTES)) return ways;
    if (fs_direct_suits(link, operation)) ways |= 1 << DIRECT;
    if (may_refer(ways, link, operation)) ways |= 1 << BY_REFERENCE;
    return ways;
}

// Whether DIRECT is worth taking with no trial to show it.
static bool may_go_direct_untried(unsigned ways, const fs_osc_operation *operation) {
    return ways & 1 << DIRECT && operation->bytes >= DIRECT_BYTES;
}

// Before any trial. The speed of DIRECT depends the least on where the target runs, but each block
// costs it a pinning.
static way usual_among(unsigned ways, const fs_osc_operation *operation) {
    return may_go_direct_untried(ways, operation) && has_long_blocks(operation) ? DIRECT
                                                                                : WITH_DATA;
}

static int issue_by_fastest(unsigned ways, fs_osc_link *link, const fs_osc_operation *operation) {
    fs_batch_queue *queue = link->state;
    bool is_streamed = link->follows_others && operation->bytes < STREAMED_BYTES;
    unsigned size =
        is_streamed ? FS_CHOICE_SIZES : fs_choice_size(operation->bytes, LONE_DIRECT_BYTES);
    fs_choice *choice = &choices_of(queue)->unmapped[(ways >> 1) - 1][operation->verb][size];
    fs_turn turn = take_turn(queue, choice, ways, usual_among(ways, operation), operation);
    if (!turn.is_trial) return issue_by(turn.way, link, operation);
    fs_batch_queue_drain(queue);
    uint64_t start_ns = fs_now_ns();
    FS_TRY(issue_by(turn.way, link, operation));
    fs_batch_queue_drain(queue);
    trial *ended = end_trial(queue, choice, turn.way, operation->bytes, start_ns);
    if (turn.way == WITH_DATA && is_streamed) ended->ns = ended->ns * STREAMED_PERCENT / 100;
    if (turn.way == BY_REFERENCE) ended->longest_pause_ns *= 2; // a long one may hide its cost
    return MPI_SUCCESS;
}

int fs_ways_issue(fs_osc_link *link, FS_UNUSED uintptr_t key, const fs_osc_operation *operation) {
    unsigned ways = open_ways(link, operation);
    if (ways != 1 << WITH_DATA && fs_batch_queue_is_attended(link->state))
        return issue_by_fastest(ways, link, operation);
    return issue_by(may_go_direct_untried(ways, operation) ? DIRECT : WITH_DATA, link, operation);
}

// ---- Mapped memory

// A target that is waiting anyway may take the last quarter: it needs the kernel's slower copy.
void fs_ways_copy_large(fs_osc_link *link, uintptr_t shift, const fs_osc_operation *operation) {
    enum { ALONE, SHARED };
    fs_batch_queue *queue = link->state;
    unsigned size = fs_choice_size(operation->bytes, FS_OSC_LARGE_BYTES);
    fs_choice *choice = &choices_of(queue)->alone_or_shared[operation->verb][size];
    fs_turn turn = fs_direct_may_share(link, operation)
                       ? take_turn(queue, choice, 1 << ALONE | 1 << SHARED, ALONE, operation)
                       : (fs_turn){ALONE};
    uint64_t start_ns = turn.is_trial ? fs_now_ns() : 0;
    size_t shared = turn.way == SHARED ? fs_direct_share(link, operation, 4) : 0;
    fs_suspension lock = fs_context_suspend();
    fs_osc_copy_mapped(operation, shift, operation->bytes - shared);
    fs_context_resume(lock);
    if (shared) fs_batch_queue_drain(queue);
    if (turn.is_trial) end_trial(queue, choice, turn.way, operation->bytes, start_ns);
}
