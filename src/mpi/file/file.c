// Opening, closing, changing and querying files.
#include "mpi/file/file.h"

#include "mpi/attribute/attribute.h"
#include "mpi/comm/comm.h"
#include "mpi/comm/group.h"
#include "mpi/info/info.h"
#include "mpi/p2p/request.h"

static int check_opening(const char *filename, MPI_Info info, const MPI_File *fh, const char **path,
                         const fs_info **hints) {
    FS_TRY(fs_file_path_from(filename, path));
    FS_CHECK_POINTER(fh);
    return fs_info_from(info, hints);
}

static int open_file(MPI_Comm handle, const char *filename, int amode, MPI_Info info,
                     MPI_File *fh) {
    fs_comm *comm;
    fs_file *file;
    const char *path = NULL;
    const fs_info *hints = NULL;
    if (fh) *fh = MPI_FILE_NULL;
    FS_TRY(fs_intracomm_from(handle, &comm));
    int status = check_opening(filename, info, fh, &path, &hints);
    FS_TRY(fs_file_open(comm, status, path, amode, hints, &file));
    assert(fh);
    *fh = fs_handle_create(FS_KIND_FILE, file);
    fs_errhandler_inherit(MPI_FILE_NULL, *fh);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_File_open);
int PMPI_File_open(MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh) {
    return FS_CALL(MPI_FILE_NULL, open_file(comm, filename, amode, info, fh));
}

// If the sync fails the file stays open, so that its own error handler hears of that.
static int close_file(fs_file *file, MPI_File *fh) {
    assert(fh);
    FS_TRY(fs_file_prepare_close(file));
    FS_TRY(fs_attributes_clear(*fh));
    fs_handle_destroy(*fh);
    *fh = MPI_FILE_NULL;
    return fs_blame(MPI_FILE_NULL, fs_file_close(file));
}

FS_PROFILED(MPI_File_close);
int PMPI_File_close(MPI_File *fh) {
    MPI_File handle = fh ? *fh : MPI_FILE_NULL;
    return FS_FILE_CALL(handle, close_file(file, fh));
}

static int delete_file(const char *filename, MPI_Info info) {
    const char *path;
    const fs_info *hints;
    FS_TRY(fs_file_path_from(filename, &path));
    FS_TRY(fs_info_from(info, &hints));
    return fs_file_delete(path);
}

FS_PROFILED(MPI_File_delete);
int PMPI_File_delete(const char *filename, MPI_Info info) {
    return FS_CALL(MPI_FILE_NULL, delete_file(filename, info));
}

FS_PROFILED(MPI_File_sync);
int PMPI_File_sync(MPI_File fh) { return FS_FILE_CALL(fh, fs_file_sync(file)); }

FS_PROFILED(MPI_File_set_size);
int PMPI_File_set_size(MPI_File fh, MPI_Offset size) {
    return FS_FILE_CALL(fh, fs_file_resize(file, size, false));
}

FS_PROFILED(MPI_File_preallocate);
int PMPI_File_preallocate(MPI_File fh, MPI_Offset size) {
    return FS_FILE_CALL(fh, fs_file_resize(file, size, true));
}

static int get_size(const fs_file *file, MPI_Offset *size) {
    FS_CHECK_POINTER(size);
    return fs_fbtl_size(&file->bytes, size);
}

FS_PROFILED(MPI_File_get_size);
int PMPI_File_get_size(MPI_File fh, MPI_Offset *size) {
    return FS_FILE_CALL(fh, get_size(file, size));
}

static int get_group(const fs_file *file, MPI_Group *group) {
    FS_CHECK_POINTER(group);
    *group = fs_group_handle(fs_group_retain(file->comm->group));
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_File_get_group);
int PMPI_File_get_group(MPI_File fh, MPI_Group *group) {
    return FS_FILE_CALL(fh, get_group(file, group));
}

static int give(int value, int *out, const char *name) {
    FS_TRY(fs_check_pointer(out, name));
    *out = value;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_File_get_amode);
int PMPI_File_get_amode(MPI_File fh, int *amode) {
    return FS_FILE_CALL(fh, give(file->mode, amode, "amode"));
}

FS_PROFILED(MPI_File_get_atomicity);
int PMPI_File_get_atomicity(MPI_File fh, int *flag) {
    return FS_FILE_CALL(fh, give(file->is_atomic, flag, "flag"));
}

FS_PROFILED(MPI_File_set_atomicity);
int PMPI_File_set_atomicity(MPI_File fh, int flag) {
    return FS_FILE_CALL(fh, fs_file_set_atomicity(file, flag != 0));
}

static int set_info(fs_file *file, MPI_Info info) {
    const fs_info *hints = NULL;
    int status = fs_info_from(info, &hints);
    FS_TRY(fs_file_set_hints(file, hints));
    return status;
}

FS_PROFILED(MPI_File_set_info);
int PMPI_File_set_info(MPI_File fh, MPI_Info info) {
    return FS_FILE_CALL(fh, set_info(file, info));
}

static int get_info(const fs_file *file, MPI_Info *info_used) {
    FS_CHECK_POINTER(info_used);
    *info_used = fs_info_handle(fs_file_hints_used(file));
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_File_get_info);
int PMPI_File_get_info(MPI_File fh, MPI_Info *info_used) {
    return FS_FILE_CALL(fh, get_info(file, info_used));
}
