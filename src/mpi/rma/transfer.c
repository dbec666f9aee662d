// Put and get. Plain data that is mapped here is copied at once, and a small amount elsewhere takes
// the shortcut that an earlier operation left. All else goes to the slow path, fs_rma.
//
// The later stages are out of line, with their arguments where the first stage had them. So that
// stage reaches each by a jump, and saves no registers for it.
#include "mpi/rma/call.h"

typedef enum { PUT, PUT_C, RPUT, RPUT_C, GET, GET_C, RGET, RGET_C } entry_point;

static const char *const names[] = {"MPI_Put", "MPI_Put_c", "MPI_Rput", "MPI_Rput_c",
                                    "MPI_Get", "MPI_Get_c", "MPI_Rget", "MPI_Rget_c"};

FS_ALWAYS_INLINE bool is_put(entry_point entry) { return entry < GET; }

FS_ALWAYS_INLINE fs_rma_call describe(entry_point entry, fs_rma_buffer origin, int rank,
                                      MPI_Aint displacement, fs_rma_buffer target, MPI_Win win) {
    return (fs_rma_call){names[entry], is_put(entry) ? FS_OSC_PUT : FS_OSC_GET,
                         rank,         origin,
                         origin,       target,
                         displacement, MPI_REPLACE,
                         win};
}

FS_ALWAYS_INLINE int transfer_checked(entry_point entry, fs_rma_buffer origin, int rank,
                                      MPI_Aint displacement, fs_rma_buffer target, MPI_Win win) {
    fs_rma_call call = describe(entry, origin, rank, displacement, target, win);
    return fs_rma(&call);
}

// ---- Plain data, which can be taken as bytes

static int transfer_again(const void *origin, size_t bytes, entry_point entry, int rank,
                          MPI_Aint displacement, MPI_Win win);

static FS_NOINLINE int transfer_bytes(const void *origin, size_t bytes, entry_point entry, int rank,
                                      MPI_Aint displacement, MPI_Win win) {
    if (fs_rma_open_target(names[entry], win, rank, displacement))
        return transfer_again(origin, bytes, entry, rank, displacement, win);
    fs_rma_buffer both = {origin, (MPI_Count)bytes, MPI_BYTE};
    return transfer_checked(entry, both, rank, displacement, both, win);
}

FS_ALWAYS_INLINE int copy_mapped(entry_point entry, const void *origin, char *memory,
                                 size_t bytes) {
    if (is_put(entry)) fs_osc_thread.has_stored = true;
    fs_copy(is_put(entry) ? memory : (void *)origin, is_put(entry) ? origin : memory, bytes);
    return MPI_SUCCESS;
}

static FS_NOINLINE int put_mapped(const void *origin, size_t bytes, char *memory) {
    return copy_mapped(PUT, origin, memory, bytes);
}

static FS_NOINLINE int get_mapped(const void *origin, size_t bytes, char *memory) {
    return copy_mapped(GET, origin, memory, bytes);
}

FS_ALWAYS_INLINE int transfer_small(fs_osc_verb verb, const void *origin, size_t bytes,
                                    const fs_osc_target *target, entry_point entry,
                                    MPI_Aint displacement) {
    fs_fragment fragment = {(uint8_t)verb, FS_OP_REPLACE, .bytes = (uint32_t)bytes};
    fs_endpoint *endpoint;
    if (fs_osc_find_shortcut(target, verb, &endpoint) &&
        FS_LIKELY(fs_osc_try_shortcut(endpoint, displacement, fragment,
                                      verb == FS_OSC_PUT ? origin : NULL,
                                      verb == FS_OSC_PUT ? NULL : (void *)origin)))
        return MPI_SUCCESS;
    const fs_osc_peer *peer = target->peer;
    return transfer_bytes(origin, bytes, entry, peer->rank, displacement, peer->win->handle);
}

static FS_NOINLINE int get_small(const void *origin, size_t bytes, const fs_osc_target *target,
                                 entry_point entry, MPI_Aint displacement) {
    return transfer_small(FS_OSC_GET, origin, bytes, target, entry, displacement);
}

static FS_NOINLINE int put_in_own_context(const void *origin, size_t bytes,
                                          const fs_osc_target *target, entry_point entry,
                                          MPI_Aint displacement) {
    return transfer_small(FS_OSC_PUT, origin, bytes, target, entry, displacement);
}

static FS_NOINLINE int leave_and_put(const void *origin, size_t bytes, const fs_osc_target *target,
                                     entry_point entry, MPI_Aint displacement) {
    fs_engine_leave();
    return put_in_own_context(origin, bytes, target, entry, displacement);
}

// The thread that has the engine to itself needs no search for its endpoint.
static FS_NOINLINE int put_small(const void *origin, size_t bytes, const fs_osc_target *target,
                                 entry_point entry, MPI_Aint displacement) {
    if (!fs_engine_seems_reserved())
        return put_in_own_context(origin, bytes, target, entry, displacement);
    if (!fs_engine_enter_reserved() ||
        !fs_osc_try_main_put(&target->peer->endpoints.main, displacement, origin, bytes))
        return leave_and_put(origin, bytes, target, entry, displacement);
    fs_engine_leave();
    return MPI_SUCCESS;
}

FS_ALWAYS_INLINE int transfer_plain(entry_point entry, const void *origin, size_t bytes, int rank,
                                    MPI_Aint displacement, MPI_Win win) {
    fs_osc_target *target;
    char *memory;
    if (!fs_rma_find_target(win, rank, &target))
        return transfer_bytes(origin, bytes, entry, rank, displacement, win);
    if (fs_osc_find_mapped(target, displacement, bytes, &memory)) {
        if (FS_LIKELY(bytes == 8)) return copy_mapped(entry, origin, memory, 8);
        if (bytes < FS_OSC_LARGE_BYTES)
            return (is_put(entry) ? put_mapped : get_mapped)(origin, bytes, memory);
    } else if (fs_osc_may_take_shortcut(target, bytes)) {
        return (is_put(entry) ? put_small : get_small)(origin, bytes, target, entry, displacement);
    }
    return transfer_bytes(origin, bytes, entry, rank, displacement, win);
}

static int transfer_again(const void *origin, size_t bytes, entry_point entry, int rank,
                          MPI_Aint displacement, MPI_Win win) {
    return transfer_plain(entry, origin, bytes, rank, displacement, win);
}

// ---- The calls

static FS_NOINLINE int put_checked(const void *origin, int count, MPI_Datatype type, int rank,
                                   MPI_Aint displacement, int target_count,
                                   MPI_Datatype target_type, MPI_Win win) {
    return transfer_checked(PUT, (fs_rma_buffer){origin, count, type}, rank, displacement,
                            (fs_rma_buffer){NULL, target_count, target_type}, win);
}

// With both sides alike, the first stage has two arguments fewer to keep, and saves no register.
static FS_NOINLINE int put_alike(const void *origin, int count, MPI_Datatype type, int rank,
                                 MPI_Aint displacement, MPI_Win win) {
    return put_checked(origin, count, type, rank, displacement, count, type, win);
}

FS_PROFILED(MPI_Put);
int PMPI_Put(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
             int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
             MPI_Win win) {
    size_t bytes;
    if (origin_datatype != target_datatype || origin_count != target_count)
        return put_checked(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                           target_count, target_datatype, win);
    if (fs_rma_plain_bytes(origin_addr, origin_count, origin_datatype, origin_count,
                           origin_datatype, &bytes))
        return transfer_plain(PUT, origin_addr, bytes, target_rank, target_disp, win);
    return put_alike(origin_addr, origin_count, origin_datatype, target_rank, target_disp, win);
}

static FS_NOINLINE int put_c_checked(const void *origin, MPI_Count count, MPI_Datatype type,
                                     int rank, MPI_Aint displacement, MPI_Count target_count,
                                     MPI_Datatype target_type, MPI_Win win) {
    return transfer_checked(PUT_C, (fs_rma_buffer){origin, count, type}, rank, displacement,
                            (fs_rma_buffer){NULL, target_count, target_type}, win);
}

FS_PROFILED(MPI_Put_c);
int PMPI_Put_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
               int target_rank, MPI_Aint target_disp, MPI_Count target_count,
               MPI_Datatype target_datatype, MPI_Win win) {
    size_t bytes;
    if (fs_rma_plain_bytes(origin_addr, origin_count, origin_datatype, target_count,
                           target_datatype, &bytes))
        return transfer_plain(PUT_C, origin_addr, bytes, target_rank, target_disp, win);
    return put_c_checked(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                         target_count, target_datatype, win);
}

static FS_NOINLINE int get_checked(void *origin, int count, MPI_Datatype type, int rank,
                                   MPI_Aint displacement, int target_count,
                                   MPI_Datatype target_type, MPI_Win win) {
    return transfer_checked(GET, (fs_rma_buffer){origin, count, type}, rank, displacement,
                            (fs_rma_buffer){NULL, target_count, target_type}, win);
}

FS_PROFILED(MPI_Get);
int PMPI_Get(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
             MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win) {
    size_t bytes;
    if (fs_rma_plain_bytes(origin_addr, origin_count, origin_datatype, target_count,
                           target_datatype, &bytes))
        return transfer_plain(GET, origin_addr, bytes, target_rank, target_disp, win);
    return get_checked(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                       target_count, target_datatype, win);
}

static FS_NOINLINE int get_c_checked(void *origin, MPI_Count count, MPI_Datatype type, int rank,
                                     MPI_Aint displacement, MPI_Count target_count,
                                     MPI_Datatype target_type, MPI_Win win) {
    return transfer_checked(GET_C, (fs_rma_buffer){origin, count, type}, rank, displacement,
                            (fs_rma_buffer){NULL, target_count, target_type}, win);
}

FS_PROFILED(MPI_Get_c);
int PMPI_Get_c(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
               int target_rank, MPI_Aint target_disp, MPI_Count target_count,
               MPI_Datatype target_datatype, MPI_Win win) {
    size_t bytes;
    if (fs_rma_plain_bytes(origin_addr, origin_count, origin_datatype, target_count,
                           target_datatype, &bytes))
        return transfer_plain(GET_C, origin_addr, bytes, target_rank, target_disp, win);
    return get_c_checked(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                         target_count, target_datatype, win);
}

// ---- Those that give a request

FS_ALWAYS_INLINE int transfer_tracked(entry_point entry, fs_rma_buffer origin, int rank,
                                      MPI_Aint displacement, fs_rma_buffer remote, MPI_Win win,
                                      MPI_Request *request) {
    fs_osc_target *target;
    size_t bytes;
    char *memory;
    if (fs_rma_plain_bytes(origin.base, origin.count, origin.type, remote.count, remote.type,
                           &bytes) &&
        request && fs_rma_find_target(win, rank, &target) && fs_osc_may_finish_at_once(target) &&
        bytes < FS_OSC_LARGE_BYTES && fs_osc_find_mapped(target, displacement, bytes, &memory)) {
        copy_mapped(entry, origin.base, memory, bytes);
        return fs_rma_give_finished(win, request);
    }
    fs_rma_call call = describe(entry, origin, rank, displacement, remote, win);
    call.is_tracked = true;
    call.request = request;
    return fs_rma(&call);
}

FS_PROFILED(MPI_Rput);
int PMPI_Rput(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
              int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
              MPI_Win win, MPI_Request *request) {
    return transfer_tracked(RPUT, (fs_rma_buffer){origin_addr, origin_count, origin_datatype},
                            target_rank, target_disp,
                            (fs_rma_buffer){NULL, target_count, target_datatype}, win, request);
}

FS_PROFILED(MPI_Rput_c);
int PMPI_Rput_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request) {
    return transfer_tracked(RPUT_C, (fs_rma_buffer){origin_addr, origin_count, origin_datatype},
                            target_rank, target_disp,
                            (fs_rma_buffer){NULL, target_count, target_datatype}, win, request);
}

FS_PROFILED(MPI_Rget);
int PMPI_Rget(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
              MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win,
              MPI_Request *request) {
    return transfer_tracked(RGET, (fs_rma_buffer){origin_addr, origin_count, origin_datatype},
                            target_rank, target_disp,
                            (fs_rma_buffer){NULL, target_count, target_datatype}, win, request);
}

FS_PROFILED(MPI_Rget_c);
int PMPI_Rget_c(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request) {
    return transfer_tracked(RGET_C, (fs_rma_buffer){origin_addr, origin_count, origin_datatype},
                            target_rank, target_disp,
                            (fs_rma_buffer){NULL, target_count, target_datatype}, win, request);
}
