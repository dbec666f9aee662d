#include "mpi/rma.h"

#include "mpi/p2p/request.h"
#include "mpi/type/datatype.h"
#include "mpi/win.h"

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
    if (call->single && !type->predefined)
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

static int issue(fs_win *win, const fs_rma_call *call, fs_osc_operation *operation) {
    if (call->counter)
        return fs_win_issue_notifying(win, call->rank, call->displacement, operation,
                                      (unsigned)*call->counter);
    if (!call->tracked) return fs_win_issue(win, call->rank, call->displacement, operation);
    fs_request *request;
    FS_TRY(fs_win_issue_tracked(win, call->rank, call->displacement, operation, &request));
    *call->request = fs_request_handle(request, call->win);
    return MPI_SUCCESS;
}

// Every route copies an operand as small as this before the call returns.
static int compare_and_swap(fs_win *win, const fs_rma_call *call, fs_osc_operation *operation) {
    char operands[2 * sizeof(max_align_t)];
    FS_TRY(fs_address_check(MPI_ERR_BUFFER, "compare_addr", call->comparand));
    memcpy(operands, call->origin.base, operation->bytes);
    memcpy(operands + operation->bytes, call->comparand, operation->bytes);
    operation->origin = fs_buffer_of_bytes(operands, 2 * operation->bytes);
    return issue(win, call, operation);
}

// An origin shorter than the target leaves the rest unchanged, yet all of it is fetched. The whole
// is read first, and then the part that changes is read again with its update.
static int fetch_with_short_origin(fs_win *win, const fs_rma_call *call,
                                   fs_osc_operation *operation) {
    fs_osc_operation whole = *operation;
    whole.op = FS_OP_NO_OP;
    FS_TRY(fs_win_issue(win, call->rank, call->displacement, &whole));
    operation->bytes = fs_buffer_bytes(&operation->origin);
    return issue(win, call, operation);
}

static int issue_any(fs_win *win, const fs_rma_call *call, fs_osc_operation *operation) {
    if (call->verb == FS_OSC_COMPARE_SWAP) return compare_and_swap(win, call, operation);
    if (call->verb == FS_OSC_FETCH && operation->op != FS_OP_NO_OP &&
        fs_buffer_bytes(&operation->origin) < operation->bytes)
        return fetch_with_short_origin(win, call, operation);
    return issue(win, call, operation);
}

// Another thread may free a derived type while this one waits, for room or for a lock.
static int issue_holding_types(fs_win *win, const fs_rma_call *call, fs_osc_operation *operation) {
    enum { BUFFERS = 3 };
    fs_datatype *target = operation->target.type;
    fs_datatype *types[BUFFERS] = {
        target, fs_osc_sends(call->verb, operation->op) ? operation->origin.type : target,
        fs_osc_fetches(call->verb) ? operation->result.type : target};
    for (size_t i = 0; i < BUFFERS; i++)
        if (!types[i]->predefined) fs_datatype_retain(types[i]);
    int status = issue_any(win, call, operation);
    for (size_t i = 0; i < BUFFERS; i++)
        if (!types[i]->predefined) fs_datatype_release(types[i]);
    return status;
}

static int check_and_issue(const fs_rma_call *call) {
    fs_win *win;
    fs_osc_operation operation;
    FS_TRY(fs_win_from(call->win, &win));
    FS_TRY(fs_win_check_rank(win, call->rank));
    if (call->tracked) FS_TRY(fs_check_pointer(call->request, "request"));
    if (call->counter) FS_TRY(fs_rma_check_counter(*call->counter));
    FS_TRY(operation_from(call, &operation));
    if (call->rank == MPI_PROC_NULL) {
        if (call->tracked) *call->request = fs_request_handle(fs_request_finished(), call->win);
        return MPI_SUCCESS;
    }
    if (call->displacement < 0 && win->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return fs_error(MPI_ERR_DISP, "displacement %td on target rank %d is negative",
                        call->displacement, call->rank);
    return issue_holding_types(win, call, &operation);
}

int fs_rma(const fs_rma_call *call) {
    return FS_CALL_AS(call->name, call->win,
                      fs_rma_try_derived(call) ? MPI_SUCCESS : check_and_issue(call));
}
