// Puts, gets and atomics through UCX. A sequence number counts the link's operations. UCX completes
// them in any order, and a put is complete at its target only after a flush of the endpoint.
#include "osc/component.h"

#include "core/in_flight.h"
#include "core/memcheck.h"
#include "core/wait.h"
#include "datatype/walk.h"
#include "fabric/ucx/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PENDING = 256,
    STAGING_BYTES = 64 * 1024,
    // UCX 1.13 counts some lengths in 32 bits.
    MAX_TRANSFER = 1 << 30,
};

// One call into UCX that has not finished.
typedef struct pending_call {
    fs_osc_link *link;
    uint64_t sequence;
    fs_buffer into; // if it has a type: gets the staged bytes at completion
    size_t position, bytes;
    fs_registration *registration; // of the user's buffer, or NULL
    TAILQ_ENTRY(pending_call) in_link;
    _Alignas(8) char staged[];
} pending_call;

typedef struct {
    ucp_ep_h endpoint;
    TAILQ_HEAD(, pending_call) pending;
    size_t pending_count;
    uint64_t first_unflushed_put; // 0 if there is none
} channel;

static bool is_open;

static void end_call(void *request, ucs_status_t status, void *record) {
    pending_call *done = record;
    channel *state = done->link->state;
    if (status != UCS_OK) fs_lose_peer(done->link->peer, fs_ucp.ucs_status_string(status));
    if (done->into.type) {
        fs_buffer_unpack(&done->into, done->position, done->bytes, done->staged);
        fs_datatype_release(done->into.type);
    }
    if (done->registration) fs_registration_release(done->registration);
    TAILQ_REMOVE(&state->pending, done, in_link);
    state->pending_count--;
    fs_in_flight_remove(1);
    free(done);
    if (request) fs_ucp.ucp_request_free(request);
}

static pending_call *begin_call(fs_osc_link *link, uint64_t sequence, size_t staged_bytes,
                                ucp_request_param_t *parameters) {
    channel *state = link->state;
    pending_call *made = fs_allocate(sizeof *made + staged_bytes);
    *made = (pending_call){link, sequence};
    TAILQ_INSERT_TAIL(&state->pending, made, in_link);
    state->pending_count++;
    fs_in_flight_add(1);
    *parameters = (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                        UCP_OP_ATTR_FIELD_USER_DATA,
                                        .cb.send = end_call,
                                        .user_data = made};
    return made;
}

static void deliver_to(pending_call *fetch, const fs_buffer *into, size_t position, size_t bytes) {
    fetch->into = *into;
    fetch->position = position;
    fetch->bytes = bytes;
    fs_datatype_retain(into->type);
}

// UCX makes no callback for a call that ends at once. Returns whether this one is still going.
static bool track(pending_call *call, void *request) {
    if (UCS_PTR_IS_PTR(request)) return true;
    end_call(NULL, UCS_PTR_STATUS(request), call);
    return false;
}

static void pass_registration(pending_call *call, fs_registration *registration,
                              ucp_request_param_t *parameters) {
    call->registration = fs_registration_retain(registration);
    parameters->op_attr_mask |= UCP_OP_ATTR_FIELD_MEMH;
    parameters->memh = call->registration->handle;
}

static const fs_buffer *local_side(const fs_osc_operation *operation) {
    return operation->verb == FS_OSC_PUT ? &operation->origin : &operation->result;
}

static bool needs_staging(const fs_buffer *local) {
    return !fs_buffer_is_contiguous(local) || fs_memcheck_is_on;
}

// Moves the start of a block, and returns how much. Scattered local data is staged.
static size_t move(fs_osc_link *link, ucp_rkey_h key, const fs_osc_operation *operation,
                   fs_registration *registration, uintptr_t address, size_t position,
                   size_t bytes) {
    channel *state = link->state;
    FS_WAIT_TO_TAKE(state->pending_count < MAX_PENDING);
    bool is_put = operation->verb == FS_OSC_PUT;
    const fs_buffer *buffer = local_side(operation);
    bool is_staged = needs_staging(buffer);
    bytes = FS_MIN(bytes, is_staged ? STAGING_BYTES : MAX_TRANSFER);
    ucp_request_param_t parameters;
    pending_call *call = begin_call(link, ++link->last, is_staged ? bytes : 0, &parameters);
    char *local = is_staged ? call->staged : fs_buffer_start(buffer) + position;
    if (is_staged && is_put) fs_buffer_pack(buffer, position, bytes, local);
    if (registration) pass_registration(call, registration, &parameters);
    fs_memcheck_define(local, bytes);
    void *request;
    if (is_put) {
        if (!state->first_unflushed_put) state->first_unflushed_put = link->last;
        request = fs_ucp.ucp_put_nbx(state->endpoint, local, bytes, address, key, &parameters);
    } else {
        if (is_staged) deliver_to(call, buffer, position, bytes);
        request = fs_ucp.ucp_get_nbx(state->endpoint, local, bytes, address, key, &parameters);
    }
    if (track(call, request) && !(is_put && is_staged)) link->last_local = link->last;
    return bytes;
}

// The buffer is in flight before the lock goes, or another thread might move its pages meanwhile.
static int issue(fs_osc_link *link, uintptr_t imported, const fs_osc_operation *operation) {
    const fs_buffer *local = local_side(operation);
    fs_in_flight_add(1);
    fs_registration *registration =
        needs_staging(local) ? NULL : fs_ucx_borrow(fs_buffer_start(local), operation->bytes);
    for (fs_block_walk walk = {&operation->target, operation->bytes}; fs_block_walk_next(&walk);)
        for (size_t moved = 0; moved < walk.length;)
            moved += move(link, (ucp_rkey_h)imported, operation, registration, walk.address + moved,
                          walk.position + moved, walk.length - moved);
    if (registration) fs_registration_release(registration);
    fs_in_flight_remove(1);
    return MPI_SUCCESS;
}

// Each atomic fetches, so that it has taken effect when it ends.
static void issue_atomic(fs_osc_link *link, uintptr_t imported, const fs_osc_atomic *word) {
    channel *state = link->state;
    FS_WAIT_TO_TAKE(state->pending_count < MAX_PENDING);
    ucp_request_param_t parameters;
    pending_call *call = begin_call(link, ++link->last, 2 * sizeof(uint64_t), &parameters);
    // In a compare-and-swap the operand is the comparand, and the reply starts as the new value.
    bool adds = word->kind == FS_OSC_WORD_ADD;
    uint64_t reply_and_operand[] = {word->operand, adds ? word->operand : word->comparand};
    memcpy(call->staged, reply_and_operand, sizeof reply_and_operand);
    if (word->result) {
        fs_buffer result = fs_buffer_of_bytes(word->result, sizeof(uint64_t));
        deliver_to(call, &result, 0, sizeof(uint64_t));
        link->last_local = link->last;
    }
    if (word->kind == FS_OSC_WORD_READ) {
        track(call, fs_ucp.ucp_get_nbx(state->endpoint, call->staged, sizeof(uint64_t),
                                       word->address, (ucp_rkey_h)imported, &parameters));
        return;
    }
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER;
    parameters.datatype = ucp_dt_make_contig(sizeof(uint64_t));
    parameters.reply_buffer = call->staged;
    track(call,
          fs_ucp.ucp_atomic_op_nbx(state->endpoint, adds ? UCP_ATOMIC_OP_ADD : UCP_ATOMIC_OP_CSWAP,
                                   call->staged + sizeof(uint64_t), 1, word->address,
                                   (ucp_rkey_h)imported, &parameters));
}

static bool needs_flush(const channel *state, uint64_t sequence) {
    return state->first_unflushed_put && state->first_unflushed_put <= sequence;
}

// The flush is listed under the first sequence number that it completes.
static void flush(fs_osc_link *link, uint64_t sequence) {
    channel *state = link->state;
    if (!needs_flush(state, sequence)) return;
    ucp_request_param_t parameters;
    pending_call *call = begin_call(link, state->first_unflushed_put, 0, &parameters);
    state->first_unflushed_put = 0;
    track(call, fs_ucp.ucp_ep_flush_nbx(state->endpoint, &parameters));
}

static bool is_complete(fs_osc_link *link, uint64_t sequence) {
    const channel *state = link->state;
    const pending_call *each;
    TAILQ_FOREACH (each, &state->pending, in_link)
        if (each->sequence <= sequence) return false;
    return !needs_flush(state, sequence);
}

static int expose(void *base, size_t bytes, void **exposure) {
    fs_registration *memory;
    FS_TRY(fs_ucx_register(base, bytes, &memory));
    *exposure = memory;
    return MPI_SUCCESS;
}

static void withdraw(void *exposure) { fs_registry_drop(exposure, 0); }

// A key is the worker's address, after its length, and then the remote key.
static void pack_key(void *exposure, fs_osc_key *key) {
    void *remote_key;
    size_t bytes;
    uint32_t address_bytes = (uint32_t)fs_ucx.address_bytes,
             lead = sizeof address_bytes + address_bytes;
    if (fs_ucp.ucp_rkey_pack(fs_ucx.context, ((fs_registration *)exposure)->handle, &remote_key,
                             &bytes) != UCS_OK ||
        bytes > sizeof key->packed - lead)
        fs_fatal("UCX cannot pack a window's key; choose fewer devices with UCX_NET_DEVICES");
    memcpy(key->packed, &address_bytes, sizeof address_bytes);
    memcpy(key->packed + sizeof address_bytes, fs_ucx.address, address_bytes);
    memcpy(key->packed + lead, remote_key, bytes);
    key->bytes = lead + (uint32_t)bytes;
    fs_ucp.ucp_rkey_buffer_release(remote_key);
}

static int import(fs_osc_link *link, const fs_osc_key *key, uintptr_t *imported) {
    uint32_t address_bytes;
    memcpy(&address_bytes, key->packed, sizeof address_bytes);
    if (address_bytes > FS_UCX_ADDRESS_MAX)
        return fs_error(MPI_ERR_OTHER, "rank %d sent a malformed key", link->peer);
    const char *address = key->packed + sizeof address_bytes;
    ucp_ep_h endpoint;
    ucp_rkey_h remote_key;
    FS_TRY(fs_ucx_connect(link->peer, address, &endpoint));
    FS_TRY(fs_ucx_check(fs_ucp.ucp_ep_rkey_unpack(endpoint, address + address_bytes, &remote_key),
                        "unpack a key"));
    if (!link->state) {
        channel *state = link->state = FS_NEW(channel);
        state->endpoint = endpoint;
        TAILQ_INIT(&state->pending);
    }
    *imported = (uintptr_t)remote_key;
    return MPI_SUCCESS;
}

static void forget(uintptr_t imported) { fs_ucp.ucp_rkey_destroy((ucp_rkey_h)imported); }

static void close_link(fs_osc_link *link) { free(link->state); }

static int query(const void *subject) {
    return fs_osc_needs_network(subject, "ucx") ? fs_ucx_priority(subject) : FS_CANNOT_RUN;
}

static int open_ucx(const fs_osc_subject *subject) {
    if (!is_open) FS_TRY(fs_ucx_open(fs_text_matches(subject->asked_for, "ucx")));
    is_open = true;
    return MPI_SUCCESS;
}

// Importing a key starts a connection, and an epoch without operations never waits for it.
static int settle(void) { return is_open ? fs_ucx_settle() : MPI_SUCCESS; }

static void close_ucx(void) {
    if (is_open) fs_ucx_close();
    is_open = false;
}

const fs_osc_component fs_osc_ucx = {
    .base = {"ucx", "RMA through UCX", query},
    .capabilities = {.crosses_nodes = true,
                     .uses_keys = true,
                     .has_atomics = true,
                     .least_block_bytes = 256},
    .expose = expose,
    .withdraw = withdraw,
    .pack_key = pack_key,
    .import = import,
    .forget = forget,
    .issue_atomic = issue_atomic,
    .issue = issue,
    .flush = flush,
    .is_complete = is_complete,
    .open = open_ucx,
    .close_link = close_link,
    .settle = settle,
    .close = close_ucx,
};
