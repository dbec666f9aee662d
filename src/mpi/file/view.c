// Views, and the pointers into them.
#include "mpi/file/file.h"

#include "mpi/info/info.h"
#include "mpi/text.h"
#include "mpi/type/datatype.h"

static int committed_from(MPI_Datatype handle, fs_datatype **out) {
    fs_buffer one;
    FS_TRY(fs_elements_from(1, handle, &one));
    *out = one.type;
    return MPI_SUCCESS;
}

static int view_from(MPI_Datatype etype, MPI_Datatype filetype, const char *datarep,
                     fs_view *view) {
    FS_TRY(committed_from(etype, &view->etype));
    FS_TRY(committed_from(filetype, &view->filetype));
    FS_CHECK_POINTER(datarep);
    return fs_datarep_from(datarep, &view->datarep);
}

static int set_view(fs_file *file, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype,
                    const char *datarep, MPI_Info info) {
    fs_view view = {disp};
    const fs_info *hints = NULL;
    int status = fs_info_from(info, &hints);
    if (status == MPI_SUCCESS) status = view_from(etype, filetype, datarep, &view);
    FS_TRY(fs_file_set_view(file, status, view));
    return fs_file_set_hints(file, hints);
}

FS_PROFILED(MPI_File_set_view);
int PMPI_File_set_view(MPI_File fh, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype,
                       const char *datarep, MPI_Info info) {
    return FS_FILE_CALL(fh, set_view(file, disp, etype, filetype, datarep, info));
}

static int get_view(const fs_view *view, MPI_Offset *disp, MPI_Datatype *etype,
                    MPI_Datatype *filetype, char *datarep) {
    FS_CHECK_POINTER(disp);
    FS_CHECK_POINTER(etype);
    FS_CHECK_POINTER(filetype);
    FS_CHECK_POINTER(datarep);
    *disp = view->displacement;
    *etype = fs_datatype_handle(view->etype);
    *filetype = fs_datatype_handle(view->filetype);
    fs_string_store(fs_datarep_name(view->datarep), datarep, MPI_MAX_DATAREP_STRING);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_File_get_view);
int PMPI_File_get_view(MPI_File fh, MPI_Offset *disp, MPI_Datatype *etype, MPI_Datatype *filetype,
                       char *datarep) {
    return FS_FILE_CALL(fh, get_view(&file->view, disp, etype, filetype, datarep));
}

static int get_type_extent(const fs_view *view, MPI_Datatype datatype, int64_t *extent) {
    fs_datatype *type, *layout;
    FS_TRY(fs_datatype_from(datatype, &type));
    FS_CHECK_POINTER(extent);
    FS_TRY(fs_datarep_layout(view->datarep, type, &layout));
    *extent = layout->extent;
    fs_datatype_release(layout);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_File_get_type_extent);
int PMPI_File_get_type_extent(MPI_File fh, MPI_Datatype datatype, MPI_Aint *extent) {
    return FS_FILE_CALL(fh, get_type_extent(&file->view, datatype, extent));
}

FS_PROFILED(MPI_File_get_type_extent_c);
int PMPI_File_get_type_extent_c(MPI_File fh, MPI_Datatype datatype, MPI_Count *extent) {
    return FS_FILE_CALL(fh, get_type_extent(&file->view, datatype, extent));
}

static int get_byte_offset(const fs_view *view, MPI_Offset offset, MPI_Offset *disp) {
    FS_CHECK_POINTER(disp);
    return fs_view_byte_offset(view, offset, disp);
}

FS_PROFILED(MPI_File_get_byte_offset);
int PMPI_File_get_byte_offset(MPI_File fh, MPI_Offset offset, MPI_Offset *disp) {
    return FS_FILE_CALL(fh, get_byte_offset(&file->view, offset, disp));
}

FS_PROFILED(MPI_File_seek);
int PMPI_File_seek(MPI_File fh, MPI_Offset offset, int whence) {
    return FS_FILE_CALL(fh, fs_file_seek(file, offset, whence));
}

FS_PROFILED(MPI_File_seek_shared);
int PMPI_File_seek_shared(MPI_File fh, MPI_Offset offset, int whence) {
    return FS_FILE_CALL(fh, fs_file_seek_shared(file, offset, whence));
}

static int get_position(fs_file *file, bool shared, MPI_Offset *offset) {
    FS_CHECK_POINTER(offset);
    FS_TRY(fs_file_check_seekable(file));
    if (shared) return fs_file_claim_shared(file, 0, offset);
    *offset = file->pointer;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_File_get_position);
int PMPI_File_get_position(MPI_File fh, MPI_Offset *offset) {
    return FS_FILE_CALL(fh, get_position(file, false, offset));
}

FS_PROFILED(MPI_File_get_position_shared);
int PMPI_File_get_position_shared(MPI_File fh, MPI_Offset *offset) {
    return FS_FILE_CALL(fh, get_position(file, true, offset));
}
