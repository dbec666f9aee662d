// Making, querying and freeing windows.
#include "mpi/rma/win.h"

#include "check/check.h"
#include "mpi/address.h"
#include "mpi/api.h"
#include "mpi/attribute/attribute.h"
#include "mpi/comm/comm.h"
#include "mpi/comm/group.h"
#include "mpi/info/info.h"
#include "osc/window/memcheck.h"

#include <limits.h>

typedef struct {
    int flavor;
    void *base;
    MPI_Aint size, unit;
    MPI_Info info;
    void *base_out; // of the flavors that allocate
    MPI_Win *win;
    void *return_address;
} request;

static int check_size(MPI_Aint size) {
    return size < 0 ? fs_error(MPI_ERR_SIZE, "size %td is negative", size) : MPI_SUCCESS;
}

// `too_long` is the class for a range that leaves the address space.
static int check_memory(const void *base, MPI_Aint size, int too_long) {
    if (size <= 0) return check_size(size);
    FS_TRY(fs_address_check(MPI_ERR_ARG, "base", base));
    return fs_address_check_range(too_long, base, (size_t)size);
}

static bool allocates(int flavor) {
    return flavor == MPI_WIN_FLAVOR_ALLOCATE || flavor == MPI_WIN_FLAVOR_SHARED;
}

static int check_request(const request *asked, const fs_info **info) {
    FS_TRY(fs_check_pointer(asked->win, "win"));
    if (allocates(asked->flavor)) {
        FS_TRY(fs_check_pointer(asked->base_out, "baseptr"));
        FS_TRY(check_size(asked->size));
    } else {
        FS_TRY(check_memory(asked->base, asked->size, MPI_ERR_SIZE));
    }
    if (asked->unit <= 0)
        return fs_error(MPI_ERR_DISP, "disp_unit %td is not positive", asked->unit);
    return fs_info_from(asked->info, info);
}

static int create(MPI_Comm handle, request asked) {
    fs_comm *comm;
    fs_win *win;
    FS_TRY(fs_intracomm_from(handle, &comm));
    fs_win_plan plan = {asked.flavor, asked.base, (size_t)asked.size, (size_t)asked.unit};
    plan.return_address = (uintptr_t)asked.return_address;
    plan.status = check_request(&asked, &plan.info);
    FS_TRY(fs_win_create(comm, &plan, &win));
    assert(asked.win && (asked.base_out || !allocates(asked.flavor)));
    if (allocates(asked.flavor)) *(void **)asked.base_out = win->base;
    fs_win_tell_memcheck(win);
    if (fs_check_is_on) fs_check_window_created(win);
    *asked.win = win->handle = fs_handle_create(FS_KIND_WIN, win);
    return MPI_SUCCESS;
}

#define CREATE(flavor, base, base_out)                                                             \
    FS_CALL(comm, create(comm, (request){flavor, base, size, disp_unit, info, base_out, win,       \
                                         __builtin_return_address(0)}))

FS_PROFILED(MPI_Win_create);
int PMPI_Win_create(void *base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                    MPI_Win *win) {
    return CREATE(MPI_WIN_FLAVOR_CREATE, base, NULL);
}

FS_PROFILED(MPI_Win_create_c);
int PMPI_Win_create_c(void *base, MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm,
                      MPI_Win *win) {
    return CREATE(MPI_WIN_FLAVOR_CREATE, base, NULL);
}

FS_PROFILED(MPI_Win_allocate);
int PMPI_Win_allocate(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                      MPI_Win *win) {
    return CREATE(MPI_WIN_FLAVOR_ALLOCATE, NULL, baseptr);
}

FS_PROFILED(MPI_Win_allocate_c);
int PMPI_Win_allocate_c(MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm,
                        void *baseptr, MPI_Win *win) {
    return CREATE(MPI_WIN_FLAVOR_ALLOCATE, NULL, baseptr);
}

FS_PROFILED(MPI_Win_allocate_shared);
int PMPI_Win_allocate_shared(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                             void *baseptr, MPI_Win *win) {
    return CREATE(MPI_WIN_FLAVOR_SHARED, NULL, baseptr);
}

FS_PROFILED(MPI_Win_allocate_shared_c);
int PMPI_Win_allocate_shared_c(MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm,
                               void *baseptr, MPI_Win *win) {
    return CREATE(MPI_WIN_FLAVOR_SHARED, NULL, baseptr);
}

FS_PROFILED(MPI_Win_create_dynamic);
int PMPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *win) {
    return FS_CALL(comm, create(comm, (request){MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1, info,
                                                NULL, win, __builtin_return_address(0)}));
}

static int free_window(MPI_Win *handle) {
    fs_win *win;
    FS_TRY(fs_check_pointer(handle, "win"));
    FS_TRY(fs_win_from(*handle, &win));
    FS_TRY(fs_win_check_idle(win));
    FS_TRY(fs_check_is_on ? fs_checked_quiesce(win) : fs_win_quiesce(win));
    fs_win_tell_memcheck(win);
    FS_TRY(fs_attributes_clear(*handle)); // a delete callback may free the window's memory
    if (fs_check_is_on) fs_check_window_freed(win);
    fs_win_destroy(win);
    fs_handle_destroy(*handle);
    *handle = MPI_WIN_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Win_free);
int PMPI_Win_free(MPI_Win *win) {
    MPI_Win owner = win ? *win : MPI_WIN_NULL;
    return FS_RMA_CALL("MPI_Win_free", FS_SYNC_FREE, owner, free_window(win));
}

static int attach(MPI_Win handle, void *base, MPI_Aint size) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    FS_TRY(check_memory(base, size, MPI_ERR_RMA_ATTACH));
    FS_TRY(fs_win_attach(win, base, (size_t)size));
    if (fs_check_is_on) fs_check_attached(base, (size_t)size);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Win_attach);
int PMPI_Win_attach(MPI_Win win, void *base, MPI_Aint size) {
    return FS_CALL(win, attach(win, base, size));
}

static int detach(MPI_Win handle, const void *base) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    return fs_win_detach(win, base);
}

FS_PROFILED(MPI_Win_detach);
int PMPI_Win_detach(MPI_Win win, const void *base) { return FS_CALL(win, detach(win, base)); }

// The unit goes to whichever of the two pointers the caller has.
static int shared_query(MPI_Win handle, int rank, MPI_Aint *size, int *unit, MPI_Aint *large_unit,
                        void *baseptr) {
    fs_win *win;
    size_t bytes, disp_unit;
    FS_TRY(fs_win_from(handle, &win));
    FS_TRY(fs_win_check_rank(win, rank));
    FS_CHECK_POINTER(size);
    FS_CHECK_POINTER(baseptr);
    if (!unit) FS_TRY(fs_check_pointer(large_unit, "disp_unit"));
    FS_TRY(fs_win_shared_query(win, rank, baseptr, &bytes, &disp_unit));
    if (fs_check_is_on) fs_check_queried(win, rank);
    *size = (MPI_Aint)bytes;
    if (unit)
        *unit = disp_unit > INT_MAX ? MPI_UNDEFINED : (int)disp_unit;
    else
        *large_unit = (MPI_Aint)disp_unit;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Win_shared_query);
int PMPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *disp_unit, void *baseptr) {
    return FS_CALL(win, shared_query(win, rank, size, disp_unit, NULL, baseptr));
}

FS_PROFILED(MPI_Win_shared_query_c);
int PMPI_Win_shared_query_c(MPI_Win win, int rank, MPI_Aint *size, MPI_Aint *disp_unit,
                            void *baseptr) {
    return FS_CALL(win, shared_query(win, rank, size, NULL, disp_unit, baseptr));
}

static int get_group(MPI_Win handle, MPI_Group *group) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    FS_CHECK_POINTER(group);
    *group = fs_group_handle(fs_group_retain(win->comm->group));
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Win_get_group);
int PMPI_Win_get_group(MPI_Win win, MPI_Group *group) {
    return FS_CALL(win, get_group(win, group));
}

static int set_info(MPI_Win handle, MPI_Info info_handle) {
    fs_win *win;
    const fs_info *info;
    FS_TRY(fs_win_from(handle, &win));
    FS_TRY(fs_info_from(info_handle, &info));
    fs_win_set_hints(win, info, false);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Win_set_info);
int PMPI_Win_set_info(MPI_Win win, MPI_Info info) { return FS_CALL(win, set_info(win, info)); }

static int get_info(MPI_Win handle, MPI_Info *info_used) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    FS_CHECK_POINTER(info_used);
    *info_used = fs_info_handle(fs_win_hints(win));
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Win_get_info);
int PMPI_Win_get_info(MPI_Win win, MPI_Info *info_used) {
    return FS_CALL(win, get_info(win, info_used));
}

bool fs_win_builtin_attribute(MPI_Win handle, int key, void **value) {
    static int model = MPI_WIN_UNIFIED;
    fs_win *win = fs_handle_find(FS_KIND_WIN, handle);
    switch (key) {
    case MPI_WIN_BASE: *value = win->base; return true;
    case MPI_WIN_SIZE: *value = &win->size_attribute; return true;
    case MPI_WIN_DISP_UNIT: *value = &win->unit_attribute; return true;
    case MPI_WIN_CREATE_FLAVOR: *value = &win->flavor; return true;
    case MPI_WIN_MODEL: *value = &model; return true;
    default: return false;
    }
}
