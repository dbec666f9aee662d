#include "mpi/rma/call.h"

#include "check/calls/operation.h"
#include "check/check.h"
#include "mpi/error/errhandler.h"
#include "mpi/p2p/request.h"
#include "mpi/rma/win.h"
#include "mpi/type/datatype.h"
#include "osc/monitor/tsan.h"

static int op_from(const fs_rma_call *call, fs_op *out) {
    uintptr_t op = (uintptr_t)call->op - FS_FIRST_PREDEFINED_OP;
    if (op >= FS_OPS || !fs_op_name((unsigned)op))
        return fs_error(MPI_ERR_OP, "one-sided calls take only the predefined operations");
    if (op == FS_OP_NO_OP && call->verb == FS_OSC_ACCUMULATE)
        return fs_error(MPI_ERR_OP, "MPI_NO_OP is only for calls that fetch");
    *out = (fs_op)op;
    return MPI_SUCCESS;
}

static int check_room(const fs_buffer *into, const char *into_name, size_t bytes) {
    if (bytes <= fs_buffer_bytes(into)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_TYPE, "%zu bytes do not fit the %s count and datatype, which hold %zu",
                    bytes, into_name, fs_buffer_bytes(into));
}

// Types that compute alike, such as MPI_LONG and MPI_INT64_T, may stand for each other.
static int check_elements(const fs_buffer *buffer, const char *name, const fs_datatype *wanted) {
    const fs_datatype *basic = buffer->type->basic;
    if (basic && basic->size == wanted->size &&
        fs_arithmetic_of[basic->index] == fs_arithmetic_of[wanted->index])
        return MPI_SUCCESS;
    return fs_error(MPI_ERR_TYPE, "the %s datatype is made of %s, and the target's of %s", name,
                    basic ? fs_datatype_name(basic) : "several types", fs_datatype_name(wanted));
}

static int check_arithmetic(const fs_rma_call *call, const fs_osc_operation *operation) {
    const fs_datatype *type = operation->target.type, *basic = type->basic;
    if (call->is_single && !type->predefined)
        return fs_error(MPI_ERR_TYPE, "this call takes only a predefined datatype");
    if (!basic) return fs_error(MPI_ERR_TYPE, "the target datatype mixes several predefined types");
    if (call->verb == FS_OSC_COMPARE_SWAP && !fs_datatype_is_comparable(basic))
        return fs_error(MPI_ERR_TYPE, "%s is not an integer, logical or byte type",
                        fs_datatype_name(basic));
    if (!fs_kernel_for(operation->op, basic->index))
        return fs_error(MPI_ERR_OP, "%s is not defined on %s", fs_op_name(operation->op),
                        fs_datatype_name(basic));
    if (operation->op != FS_OP_NO_OP && fs_buffer_bytes(&operation->origin) > 0)
        FS_TRY(check_elements(&operation->origin, "origin", basic));
    if (call->verb != FS_OSC_ACCUMULATE)
        FS_TRY(check_elements(&operation->result, "result", basic));
    return MPI_SUCCESS;
}

static inline int buffer_from(const fs_rma_buffer *given, fs_buffer *out) {
    return fs_buffer_from(given->base, given->count, given->type, out);
}

// As in a send and a receive, the receiving side may be longer than the data.
static int operation_from(const fs_rma_call *call, fs_osc_operation *out) {
    out->verb = call->verb;
    out->op = FS_OP_REPLACE;
    out->notifies = false;
    bool is_atomic = fs_osc_verb_is_atomic(call->verb);
    if (is_atomic) FS_TRY(op_from(call, &out->op));
    bool sends = fs_osc_sends(call->verb, out->op);
    bool fetches = fs_osc_fetches(call->verb);
    if (sends) FS_TRY(buffer_from(&call->origin, &out->origin));
    if (fetches) FS_TRY(buffer_from(&call->result, &out->result));
    FS_TRY(fs_elements_from(call->target.count, call->target.type, &out->target));
    if (call->rank == MPI_PROC_NULL) return MPI_SUCCESS;

    out->bytes = fs_buffer_bytes(fetches ? &out->target : &out->origin);
    if (sends) FS_TRY(check_room(&out->target, "target", fs_buffer_bytes(&out->origin)));
    if (fetches)
        FS_TRY(
            check_room(&out->result, call->verb == FS_OSC_GET ? "origin" : "result", out->bytes));
    return is_atomic && out->bytes > 0 ? check_arithmetic(call, out) : MPI_SUCCESS;
}

// FARSIDE_BLOCKING_GET is for programs that read a get's buffer before they unlock, which only
// mapped memory forgives.
static bool must_block(const fs_win *win, const fs_rma_call *call) {
    return call->verb == FS_OSC_GET && !call->is_tracked && win->sync.locked_peers &&
           fs_setting_enabled(FS_SETTING_BLOCKING_GET);
}

static int issue_late(fs_osc_peer *peer, const fs_rma_call *call, fs_osc_operation *operation) {
    fs_request *request;
    FS_TRY(
        fs_hostile_delay(peer, call->displacement, operation, call->is_tracked ? &request : NULL));
    if (call->is_tracked) *call->request = fs_request_handle(request, call->win);
    return MPI_SUCCESS;
}

// An accumulate that cannot be put off must not overtake those that were.
static int issue_earlier_accumulates(fs_osc_peer *peer, const fs_rma_call *call) {
    return fs_osc_verb_is_atomic(call->verb) ? fs_peer_issue_delayed(peer, FS_COMPLETE_REMOTELY)
                                             : MPI_SUCCESS;
}

// A notified operation is never put off, since its target may be waiting for it.
static int issue(fs_osc_peer *peer, const fs_rma_call *call, fs_osc_operation *operation) {
    if (FS_UNLIKELY(fs_tsan_is_on)) fs_osc_tell_tsan_operation(operation);
    if (FS_UNLIKELY(fs_osc_is_hostile)) {
        if (!call->counter && !must_block(peer->win, call))
            return issue_late(peer, call, operation);
        FS_TRY(issue_earlier_accumulates(peer, call));
    }
    fs_endpoint *pending = NULL;
    FS_TRY(call->counter ? fs_osc_issue_notifying(peer, call->displacement, operation,
                                                  (unsigned)*call->counter)
                         : fs_osc_issue(peer, call->displacement, operation, &pending));
    if (call->is_tracked)
        *call->request = fs_request_handle(fs_win_track(peer->win, pending), call->win);
    return must_block(peer->win, call) ? fs_peer_flush(peer, FS_COMPLETE_LOCALLY) : MPI_SUCCESS;
}

// Every route copies an operand as small as this before the call returns.
static int compare_and_swap(fs_osc_peer *peer, const fs_rma_call *call,
                            fs_osc_operation *operation) {
    char operands[2 * sizeof(max_align_t)];
    FS_TRY(fs_address_check(MPI_ERR_BUFFER, "compare_addr", call->comparand));
    memcpy(operands, call->origin.base, operation->bytes);
    memcpy(operands + operation->bytes, call->comparand, operation->bytes);
    operation->origin = fs_buffer_of_bytes(operands, 2 * operation->bytes);
    return issue(peer, call, operation);
}

// An origin shorter than the target leaves the rest unchanged, yet all of it is fetched. The whole
// is read first, and then the part that changes is read again with its update.
static int fetch_with_short_origin(fs_osc_peer *peer, const fs_rma_call *call,
                                   fs_osc_operation *operation) {
    fs_osc_operation whole = *operation;
    whole.op = FS_OP_NO_OP;
    fs_endpoint *pending = NULL;
    FS_TRY(issue_earlier_accumulates(peer, call));
    FS_TRY(fs_osc_issue(peer, call->displacement, &whole, &pending));
    // A request follows only the second part, which may finish first by another route.
    if (pending && call->is_tracked) FS_TRY(fs_peer_complete(peer, FS_COMPLETE_LOCALLY));
    operation->bytes = fs_buffer_bytes(&operation->origin);
    return issue(peer, call, operation);
}

static int issue_any(fs_osc_peer *peer, const fs_rma_call *call, fs_osc_operation *operation) {
    if (call->verb == FS_OSC_COMPARE_SWAP) return compare_and_swap(peer, call, operation);
    if (call->verb == FS_OSC_FETCH && operation->op != FS_OP_NO_OP &&
        fs_buffer_bytes(&operation->origin) < operation->bytes)
        return fetch_with_short_origin(peer, call, operation);
    return issue(peer, call, operation);
}

static FS_NOINLINE int issue_checked(fs_osc_peer *peer, const fs_rma_call *call,
                                     fs_osc_operation *operation) {
    if (operation->bytes > 0)
        FS_TRY(fs_osc_check_range(peer, call->displacement, operation, &(fs_span){0}));
    if (call->verb == FS_OSC_COMPARE_SWAP)
        FS_TRY(fs_address_check(MPI_ERR_BUFFER, "compare_addr", call->comparand));
    fs_checked_operation checked = {call->name,      peer,          call->displacement, *operation,
                                    call->comparand, call->counter, call->is_tracked};
    FS_TRY(fs_check_before_operation(&checked));
    int status = issue_any(peer, call, operation);
    if (status != MPI_SUCCESS || !call->is_tracked) {
        fs_check_after_operation(&checked, status, NULL);
        return status;
    }
    fs_request *request = fs_handle_find(FS_KIND_REQUEST, *call->request);
    fs_handle_destroy(*call->request);
    fs_check_after_operation(&checked, status, &request);
    *call->request = fs_request_handle(request, call->win);
    return MPI_SUCCESS;
}

// Another thread may free a derived type while this one waits, for room or for a lock.
static int issue_holding_types(fs_osc_peer *peer, const fs_rma_call *call,
                               fs_osc_operation *operation) {
    enum { BUFFERS = 3 };
    fs_datatype *target = operation->target.type;
    fs_datatype *types[BUFFERS] = {
        target, fs_osc_sends(call->verb, operation->op) ? operation->origin.type : target,
        fs_osc_fetches(call->verb) ? operation->result.type : target};
    for (size_t i = 0; i < BUFFERS; i++) fs_datatype_retain(types[i]);
    int status = fs_peer_admit(peer);
    if (status == MPI_SUCCESS)
        status = FS_UNLIKELY(fs_check_is_on) ? issue_checked(peer, call, operation)
                                             : issue_any(peer, call, operation);
    for (size_t i = 0; i < BUFFERS; i++) fs_datatype_release(types[i]);
    return status;
}

static int check_and_issue(const fs_rma_call *call) {
    fs_win *win;
    fs_osc_operation operation;
    FS_TRY(fs_win_from(call->win, &win));
    FS_TRY(fs_win_check_rank(win, call->rank));
    if (call->is_tracked) FS_TRY(fs_check_pointer(call->request, "request"));
    if (call->counter) FS_TRY(fs_rma_check_counter(*call->counter));
    FS_TRY(operation_from(call, &operation));
    if (call->rank == MPI_PROC_NULL) {
        if (call->is_tracked) *call->request = fs_request_handle(fs_request_finished(), call->win);
        return MPI_SUCCESS;
    }
    if (call->displacement < 0 && win->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return fs_error(MPI_ERR_DISP, "displacement %td on target rank %d is negative",
                        call->displacement, call->rank);
    // Rather than end a job that another MPI would run, the checker warns and goes on.
    if (call->is_tracked && !(fs_check_is_on && fs_errors_end_job(call->win)))
        FS_TRY(fs_win_check_locked(win, call->rank));
    return issue_holding_types(fs_peer_at(win, call->rank), call, &operation);
}

// Whether the elements are valid, and neither none nor so many that the target's help might pay.
FS_ALWAYS_INLINE bool find_elements(const fs_rma_buffer *given, fs_buffer *out) {
    fs_datatype *type = fs_datatype_find(given->type);
    *out = (fs_buffer){(uintptr_t)given->base, (size_t)given->count, type};
    return type && type->committed && out->count - 1 < FS_OSC_LARGE_BYTES &&
           type->size - 1 < FS_OSC_LARGE_BYTES && fs_buffer_bytes(out) < FS_OSC_LARGE_BYTES;
}

// With so few elements, nothing that follows from these bounds can overflow.
static bool has_ordinary_span(const fs_datatype *type) {
    return ((size_t)type->true_lb | (size_t)type->true_extent | (size_t)type->extent) <= UINT32_MAX;
}

// Whether an origin or a result buffer is ordinary, and has just what the target has.
FS_ALWAYS_INLINE bool find_counterpart(const fs_rma_buffer *given, const fs_rma_buffer *target,
                                       const fs_osc_operation *operation, fs_buffer *out) {
    if (given->type == target->type && given->count == target->count)
        *out = (fs_buffer){(uintptr_t)given->base, (size_t)given->count, operation->target.type};
    else if (!find_elements(given, out) || fs_buffer_bytes(out) != operation->bytes ||
             (fs_osc_verb_is_atomic(operation->verb) &&
              out->type->basic != operation->target.type->basic))
        return false;
    return fs_address_is_ordinary(given->base) && has_ordinary_span(out->type);
}

static bool find_arithmetic(const fs_rma_call *call, fs_osc_operation *operation) {
    const fs_datatype *element = operation->target.type->basic;
    return element && op_from(call, &operation->op) == MPI_SUCCESS &&
           fs_kernel_for(operation->op, element->index);
}

static int try_to_open(fs_osc_peer *peer, bool *has_opened) {
    *has_opened = peer && !peer->sync.is_open && fs_peer_open(peer) == MPI_SUCCESS;
    return MPI_SUCCESS;
}

bool fs_rma_open_target(const char *name, MPI_Win win, int rank, MPI_Aint displacement) {
    fs_osc_target *target;
    bool has_opened;
    if (!fs_rma_find_target(win, rank, &target) || fs_osc_is_open(target) || displacement < 0 ||
        fs_wait_observer)
        return false;
    FS_RMA_CALL(name, FS_SYNC_OPERATION, win, try_to_open(target->peer, &has_opened));
    return has_opened;
}

// Opening may wait, and only the slow path holds derived types meanwhile.
static bool open_target_for(const fs_rma_call *call, const fs_osc_operation *operation) {
    return operation->target.type->predefined &&
           (!fs_osc_sends(call->verb, operation->op) || operation->origin.type->predefined) &&
           (!fs_osc_fetches(call->verb) || operation->result.type->predefined) &&
           fs_rma_open_target(call->name, call->win, call->rank, call->displacement);
}

// An operation of derived types on mapped memory, with nothing unusual about it, needs neither the
// engine lock nor most of the checks.
static bool try_mapped(const fs_rma_call *call) {
    fs_osc_target *target;
    fs_osc_operation operation;
    if (call->is_single || call->counter || !fs_rma_find_target(call->win, call->rank, &target) ||
        (fs_osc_is_open(target) && !fs_osc_mapped_end(&target->open_bytes)) ||
        (call->is_tracked && !(call->request && fs_osc_may_finish_at_once(target))) ||
        !find_elements(&call->target, &operation.target))
        return false;
    operation.verb = call->verb;
    operation.op = FS_OP_REPLACE;
    operation.bytes = fs_buffer_bytes(&operation.target);
    return (!fs_osc_verb_is_atomic(call->verb) || find_arithmetic(call, &operation)) &&
           (!fs_osc_sends(call->verb, operation.op) ||
            find_counterpart(&call->origin, &call->target, &operation, &operation.origin)) &&
           (!fs_osc_fetches(call->verb) ||
            find_counterpart(&call->result, &call->target, &operation, &operation.result)) &&
           (fs_osc_is_open(target) || open_target_for(call, &operation)) &&
           fs_osc_try_mapped(target, call->displacement, &operation);
}

int fs_rma(const fs_rma_call *call) {
    if (try_mapped(call))
        return call->is_tracked ? fs_rma_give_finished(call->win, call->request) : MPI_SUCCESS;
    return FS_RMA_CALL(call->name, FS_SYNC_OPERATION, call->win, check_and_issue(call));
}
