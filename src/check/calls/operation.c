#include "check/calls/operation.h"

#include "check/calls/completion.h"
#include "check/calls/epochs.h"
#include "check/calls/loan.h"
#include "check/findings/finding.h"
#include "check/order/deposits.h"
#include "check/order/letters.h"
#include "check/order/thread.h"
#include "core/progress.h"

#include <mpi-ext.h>
#include <stdlib.h>

static fs_epoch_kind epoch_of(const fs_checked_operation *checked) {
    const fs_osc_peer *peer = checked->peer;
    if (peer->sync.is_started) return FS_EPOCH_STARTED;
    return peer->sync.is_locked || peer->win->sync.locked_all
               ? FS_EPOCH_PASSIVE
               : checked->target->window->fence_epoch;
}

// In a fence epoch no result may be used before the fence, which orders everything.
static bool passes_order(const fs_checked_operation *checked) {
    return checked->on_target.form.kind == FS_ACCESS_ATOMIC &&
           checked->on_target.form.epoch < FS_EPOCH_EVEN_FENCE;
}

static fs_window_range range_of(const fs_checked_operation *checked) {
    fs_buffer from_displacement = checked->operation.target;
    from_displacement.base = 0;
    fs_span span = fs_span_of_buffer(&from_displacement);
    return (fs_window_range){checked->displacement, (ptrdiff_t)span.low, (ptrdiff_t)span.high};
}

static size_t bytes_sent(const fs_osc_operation *operation) {
    return fs_osc_sends(operation->verb, operation->op) ? fs_buffer_bytes(&operation->origin) : 0;
}

// ---- Before it is issued

static fs_access_form form_on_target(const fs_checked_operation *checked) {
    const fs_osc_operation *operation = &checked->operation;
    fs_access_form form = {operation->verb == FS_OSC_GET ? FS_ACCESS_READ : FS_ACCESS_WRITE,
                           .epoch = (uint8_t)epoch_of(checked)};
    if (!fs_osc_verb_is_atomic(operation->verb) || operation->bytes == 0) return form;
    const fs_datatype *element = operation->target.type->basic;
    form.kind = FS_ACCESS_ATOMIC;
    form.op = (uint8_t)operation->op;
    form.element = element->index;
    form.is_one_element = operation->bytes == element->size;
    return form;
}

// What fetches is over at its target once its result has come.
static void choose_ends(fs_checked_operation *checked) {
    fs_checked_target *target = checked->target;
    const fs_access *access = &checked->on_target;
    bool fetches = fs_osc_fetches(checked->operation.verb);
    bool is_flag = passes_order(checked) && fs_access_writes(access) && access->form.is_one_element;
    fs_completion_kind kind = fetches ? FS_COMPLETE_LOCALLY : FS_COMPLETE_REMOTELY;
    checked->end_at_origin = checked->is_tracked
                                 ? fs_own_end(target, FS_COMPLETE_LOCALLY, &checked->known)
                                 : fs_shared_end(target, FS_COMPLETE_LOCALLY, &checked->known);
    checked->is_in_burst = passes_order(checked) && !fetches && !checked->counter &&
                           fs_joins_burst(target, &checked->known);
    checked->on_target.form.is_in_burst = is_flag && checked->is_in_burst;
    if (access->form.is_in_burst)
        checked->on_target.end = target->burst.end;
    else if (checked->counter)
        checked->on_target.end = fs_notice_end(target, kind, *checked->counter, &checked->known);
    else if (is_flag)
        checked->on_target.end = fs_own_end(target, kind, &checked->known);
    else
        checked->on_target.end =
            fetches ? checked->end_at_origin : fs_shared_end(target, kind, &checked->known);
}

// A fetch whose origin is shorter than its target only reads the rest.
static void record_on_target(const fs_checked_operation *checked) {
    const fs_osc_operation *operation = &checked->operation;
    fs_timed_access timed = {checked->on_target, &checked->known};
    size_t updated = bytes_sent(operation);
    fs_record_on_target(&timed, checked->target, checked->displacement, &operation->target,
                        updated);
    if (updated == operation->bytes) return;
    if (timed.access.form.kind == FS_ACCESS_ATOMIC) timed.access.form.op = FS_OP_NO_OP;
    fs_record_on_target(&timed, checked->target, checked->displacement, &operation->target,
                        operation->bytes);
}

// For what the standard forbids, and yet works here.
static void warn(const fs_site *site, const char *trouble, const char *remark) {
    fs_draft draft;
    if (!fs_draft_begin(&draft, FS_WARNING, site, site)) return;
    fprintf(draft.text, "%s at %s %s\n", site->action, fs_site_line(site).place, trouble);
    fs_draft_add_site(&draft, site, "is called");
    fprintf(draft.text, "  %s\n", remark);
    fs_draft_finish(&draft);
}

static bool is_result(const fs_osc_operation *operation, const fs_buffer *operand) {
    return fs_osc_fetches(operation->verb) &&
           fs_span_of_buffer(operand).low == fs_span_of_buffer(&operation->result).low;
}

static void record_operand(const fs_checked_operation *checked, const fs_timed_access *timed,
                           const fs_buffer *operand) {
    if (is_result(&checked->operation, operand))
        warn(timed->access.site, "has its result buffer for an operand too",
             "the standard wants them disjoint, and another MPI may overwrite the operand early");
    else
        fs_record_buffer(timed, operand, fs_buffer_bytes(operand));
}

static void record_at_origin(const fs_checked_operation *checked) {
    const fs_osc_operation *operation = &checked->operation;
    fs_timed_access timed = {checked->on_target, &checked->known};
    timed.access.end = checked->end_at_origin;
    timed.access.form = (fs_access_form){FS_ACCESS_READ, .is_at_origin = true,
                                         .epoch = checked->on_target.form.epoch};
    if (bytes_sent(operation) > 0) record_operand(checked, &timed, &operation->origin);
    fs_buffer comparand = fs_buffer_of_bytes(checked->comparand, operation->bytes);
    if (checked->comparand) record_operand(checked, &timed, &comparand);
    timed.access.form.kind = FS_ACCESS_WRITE;
    if (fs_osc_fetches(operation->verb))
        fs_record_buffer(&timed, &operation->result, operation->bytes);
}

// What a rank learns by seeing the operation's effect. The caller clears it.
static fs_clock clock_of_effect(const fs_checked_operation *checked, bool implies_its_end) {
    fs_clock known = fs_thread_release(checked->target->job_rank);
    fs_clock_join(&known, &checked->known);
    if (implies_its_end) fs_clock_learn(&known, checked->on_target.end);
    return known;
}

// A burst would take a round trip for each accumulate. So it deposits once, on the whole window.
static void deposit_for_burst(const fs_checked_operation *checked) {
    fs_checked_target *target = checked->target;
    fs_stamp end = target->burst.end;
    if (end == target->burst.deposited) return;
    fs_clock known = clock_of_effect(checked, false);
    fs_clock_learn(&known, end);
    fs_deposit(target, (fs_deposit_place){FS_ON_MEMORY, FS_WHOLE_WINDOW}, &known);
    fs_clock_clear(&known);
    target->burst.deposited = end;
}

static void deposit(const fs_checked_operation *checked) {
    fs_clock known = clock_of_effect(checked, checked->on_target.form.is_one_element);
    fs_deposit(checked->target, (fs_deposit_place){FS_ON_MEMORY, range_of(checked)}, &known);
    fs_clock_clear(&known);
}

// Another thread's flush would make its ends known, so it does not wait between choosing those and
// recording its accesses.
int fs_check_before_operation(fs_checked_operation *checked) {
    fs_checked_window *window = fs_checked_window_of(checked->peer->win);
    fs_checked_target *target = checked->target = fs_checked_target_at(window, checked->peer->rank);
    fs_check_take_post(target);
    FS_TRY(fs_check_join_lock_all(target));
    fs_notes_throttle(target->job_rank);
    fs_progress_poll_sources(); // a peer that waits for an answer would otherwise wake the agent
    fs_access_form form = form_on_target(checked);
    window->has_flags |= form.is_one_element && form.epoch == FS_EPOCH_PASSIVE &&
                         fs_osc_fetches(checked->operation.verb);
    fs_thread *thread = fs_thread_now();
    thread->polled_window = 0;
    fs_clock_assign(&checked->known, &thread->clock);
    fs_clock_join(&checked->known, &target->ordered);
    checked->on_target = (fs_access){0, fs_site_of_call(checked->call), window->win->name, form};
    if (checked->is_tracked && checked->on_target.form.epoch != FS_EPOCH_PASSIVE)
        warn(checked->on_target.site, "is not in a passive-target epoch, as the standard requires",
             "without the checker, this is the error MPI_ERR_RMA_SYNC");
    choose_ends(checked);
    record_on_target(checked);
    record_at_origin(checked);
    if (checked->is_in_burst)
        deposit_for_burst(checked);
    else if (passes_order(checked) && fs_access_writes(&checked->on_target))
        deposit(checked);
    return MPI_SUCCESS;
}

// ---- Its request

typedef struct {
    uint64_t window;
    int rank;
    fs_stamp ends[2];
    fs_loan *loan;
    bool fetches_order;
    fs_window_range range;
} tracked_operation;

static void complete_tracked(tracked_operation *tracked) {
    fs_checked_window *window = fs_checked_window_named(tracked->window);
    if (!window) return;
    fs_thread_now();
    if (tracked->loan) fs_loan_return(tracked->loan);
    if (tracked->fetches_order)
        fs_complete_fetch(fs_checked_target_at(window, tracked->rank), tracked->range);
    for (size_t i = 0; i < FS_LENGTH(tracked->ends); i++)
        fs_clock_learn(&fs_thread_now()->clock, tracked->ends[i]);
}

static void observe(void *state, int event) {
    tracked_operation *tracked = state;
    if (event == MPIX_REQUEST_COMPLETED) complete_tracked(tracked);
    if (event != MPIX_REQUEST_DESTROYED) return;
    if (tracked->loan) fs_loan_drop_handle(tracked->loan);
    free(tracked);
}

static tracked_operation *track(const fs_checked_operation *checked, fs_request **request) {
    bool fetches = fs_osc_fetches(checked->operation.verb);
    tracked_operation *tracked = FS_NEW(tracked_operation);
    *tracked = (tracked_operation){checked->peer->win->name,
                                   checked->peer->rank,
                                   {checked->end_at_origin, fetches ? checked->on_target.end : 0},
                                   .fetches_order = fetches && passes_order(checked),
                                   .range = range_of(checked)};
    if (*request == fs_request_finished()) *request = fs_request_create_finished();
    fs_request_add_observer(*request, (fs_request_observer){observe, tracked});
    return tracked;
}

// ---- After it is issued

static void send_notice(const fs_checked_operation *checked) {
    fs_letter notice = {clock_of_effect(checked, true)};
    fs_letter_send(checked->target, FS_MAIL_NOTICE, *checked->counter, &notice);
    fs_clock_clear(&notice.clock);
}

static void follow_up(const fs_checked_operation *checked, fs_request **request) {
    const fs_osc_operation *operation = &checked->operation;
    const fs_site *site = checked->on_target.site;
    tracked_operation *tracked = request ? track(checked, request) : NULL;
    if (checked->on_target.form.epoch >= FS_EPOCH_EVEN_FENCE)
        checked->target->window->fenced_operation = site;
    if (bytes_sent(operation) > 0 && !is_result(operation, &operation->origin))
        fs_loan_begin(checked->target, site, &operation->origin, tracked ? &tracked->loan : NULL);
    if (fs_osc_fetches(operation->verb) && passes_order(checked))
        fs_expect_fetch(checked->target, range_of(checked));
    if (checked->counter) send_notice(checked);
}

void fs_check_after_operation(fs_checked_operation *checked, int status, fs_request **request) {
    if (status == MPI_SUCCESS) follow_up(checked, request);
    fs_clock_clear(&checked->known);
}
