// Charges each wait to the call that its thread is in, and notices a call that has waited too long.
#include "osc/monitor/watch.h"

#include "core/wait.h"
#include "osc/monitor/stall.h"
#include "osc/monitor/tsan.h"
#include "osc/sync/epoch.h"
#include "osc/window/window.h"

static unsigned counting_holds;
static uint64_t stall_ns; // 0 for no limit
static uint64_t calls_begun;
void (*fs_osc_on_long_wait)(void);

enum { SECOND_NS = 1000000000 };

// One call can be many waits: a lock through the NIC is one for each attempt.
static _Thread_local struct call {
    const char *name;
    fs_sync kind;
    uint64_t window;        // by name, since the call may free it; 0 for none
    uint64_t waited_ns;     // in the waits that are over
    uint64_t wait_began_ns; // 0 between waits
    uint64_t barrier_ns;    // of `waited_ns`: for messages
    uint64_t seconds_told;  // to fs_osc_on_long_wait
    bool awaits_messages, is_explained;
} call;

void fs_osc_watch_call(const char *name, fs_sync kind, const fs_win *win) {
    call = (struct call){name, win ? kind : FS_SYNC_OTHER, win ? win->name : 0};
    calls_begun++;
    if (fs_tsan_is_on) fs_osc_tell_tsan_call(call.kind);
    if (counting_holds > 0) fs_evidence_begin_call(call.kind);
    if (counting_holds == 0 || !win || kind == FS_SYNC_OTHER) return;
    fs_osc_totals.calls[kind]++;
    if (win->record) win->record->counts.calls[kind]++;
}

void fs_osc_watch_return(void) {
    if (fs_tsan_is_on) fs_osc_tell_tsan_return(call.kind);
    const fs_win *win = counting_holds > 0 ? fs_win_named(call.window) : NULL;
    if (win && win->record)
        fs_evidence_end_call(&win->record->evidence, call.kind, call.waited_ns, call.barrier_ns);
}

const char *fs_osc_watched_call(void) { return call.name ? call.name : "an MPI call"; }

uint64_t fs_osc_watched_calls(void) { return calls_begun; }

fs_awaited_list fs_osc_list_awaited(void) {
    fs_awaited_list list = {call.name};
    fs_osc_list_causes(call.kind, fs_win_named(call.window), &list);
    return list;
}

static void on_step(void) {
    if (call.wait_began_ns == 0) call.wait_began_ns = fs_now_ns();
    call.awaits_messages = fs_wait_observed_subject().list != NULL;
    if (!call.name || (!fs_osc_on_long_wait && (stall_ns == 0 || call.is_explained))) return;
    uint64_t waited_ns = call.waited_ns + (fs_now_ns() - call.wait_began_ns);
    if (fs_osc_on_long_wait && waited_ns / SECOND_NS > call.seconds_told) {
        call.seconds_told = waited_ns / SECOND_NS;
        fs_osc_on_long_wait();
    }
    if (stall_ns == 0 || call.is_explained || waited_ns < stall_ns) return;
    call.is_explained = true;
    fs_awaited_list awaited = fs_osc_list_awaited();
    fs_osc_explain_stall(&awaited, fs_win_named(call.window));
    fs_awaited_clear(&awaited);
}

// A call that began before the watching did has no name, and is charged nothing.
static void on_end(void) {
    if (call.wait_began_ns == 0) return;
    uint64_t waited_ns = fs_now_ns() - call.wait_began_ns;
    call.wait_began_ns = 0;
    call.waited_ns += waited_ns;
    if (call.awaits_messages) call.barrier_ns += waited_ns;
    if (counting_holds == 0 || !call.name) return;
    const fs_win *win = fs_win_named(call.window);
    fs_osc_totals.waited_ns[call.kind] += waited_ns;
    if (win && win->record) win->record->counts.waited_ns[call.kind] += waited_ns;
}

static void watch_if_needed(void) {
    static const fs_observer observer = {on_step, on_end};
    fs_wait_observer = stall_ns || counting_holds ? &observer : NULL;
    fs_osc_on_operation = counting_holds ? fs_osc_count : NULL;
}

void fs_osc_watch_init(void) {
    stall_ns = (uint64_t)fs_setting_number(FS_SETTING_STALL_SECONDS) * SECOND_NS;
    watch_if_needed();
}

static void shut_fast_paths(fs_win *win) {
    fs_osc_peer *peer;
    LIST_FOREACH (peer, &win->peers, in_all) fs_peer_shut_fast_paths(peer);
    fs_win_publish_passivity(win);
}

void fs_osc_hold_counting(void) {
    counting_holds++;
    watch_if_needed();
    if (counting_holds == 1) fs_win_for_each(shut_fast_paths);
}

// The fast paths open again with the next epoch.
void fs_osc_release_counting(void) {
    counting_holds--;
    watch_if_needed();
}
