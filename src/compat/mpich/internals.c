// What MPICH's libraries export for its own headers, bindings and tools.
#include "compat/fortran/fortran.h"
#include "compat/raise.h"

// What MPI_COMM_DUP_FN and its kin expand to.
static int duplicate(FS_UNUSED int object, FS_UNUSED int key, FS_UNUSED void *extra_state,
                     void *value, void **copy, int *keep) {
    *copy = value;
    *keep = true;
    return MPI_SUCCESS;
}
FS_EXPORT_AS(MPIR_Dup_fn, duplicate);

// ---- Errors. A code is its own class here, and the objects are MPICH's private structures.

static int create_code(FS_UNUSED int earlier, FS_UNUSED int is_fatal, FS_UNUSED const char *call,
                       FS_UNUSED int line, int error_class) {
    return error_class;
}
FS_EXPORT_AS(MPIR_Err_create_code, create_code);

static int return_error(FS_UNUSED void *object, const char *call, int code) {
    return fs_raise(FS_WITHOUT_OWNER, fs_inward(FS_FAMILY_ERROR, code), call,
                    "a library that was built for MPICH reports this");
}
FS_EXPORT_AS(MPIR_Err_return_comm, return_error);
FS_EXPORT_AS(MPIR_Err_return_comm_create_from_group, return_error);
FS_EXPORT_AS(MPIR_Err_return_group, return_error);
FS_EXPORT_AS(MPIR_Err_return_session, return_error);
FS_EXPORT_AS(MPIR_Err_return_session_init, return_error);
FS_EXPORT_AS(MPIR_Err_return_win, return_error);

// ---- The hooks of MPICH's Fortran library, which this layer replaces, and of its tool interface

#define REFUSED(symbol)                                                                            \
    static int refuse_##symbol(void) { return fs_refuse(FS_WITHOUT_OWNER, #symbol); }              \
    FS_EXPORT_AS(symbol, refuse_##symbol)

REFUSED(MPII_Comm_get_attr);
REFUSED(MPII_Comm_set_attr);
REFUSED(MPII_Grequest_set_lang_f77);
REFUSED(MPII_Type_get_attr);
REFUSED(MPII_Type_set_attr);
REFUSED(MPII_Win_get_attr);
REFUSED(MPII_Win_set_attr);
REFUSED(QMPI_Get_calling_address);
REFUSED(QMPI_Get_function);
REFUSED(QMPI_Get_tool_storage);
REFUSED(QMPI_Register_function);
REFUSED(QMPI_Register_tool_name);
REFUSED(QMPI_Register_tool_storage);

// ---- Profilers that wrap the Fortran entry points recognise sentinels by these, which need no
// setting up here.

static void are_ready(void) {}
FS_EXPORT_AS(mpirinitc_, are_ready);
FS_EXPORT_AS(mpirinitf_, are_ready);

FS_VISIBLE int MPIR_F_NeedInit = false, MPIR_fortran_false = false, MPIR_fortran_true = true;
extern FS_VISIBLE char mpiprivc_[];
FS_EXPORT_POINTER(MPIR_F_MPI_BOTTOM, &mpipriv1_[0]);
FS_EXPORT_POINTER(MPIR_F_MPI_IN_PLACE, &mpipriv1_[1]);
FS_EXPORT_POINTER(MPIR_F_MPI_BUFFER_AUTOMATIC, mpifcmba_);
FS_EXPORT_POINTER(MPIR_F_MPI_UNWEIGHTED, mpifcmb5_);
FS_EXPORT_POINTER(MPIR_F_MPI_WEIGHTS_EMPTY, mpifcmb9_);
FS_EXPORT_POINTER(MPIR_C_MPI_UNWEIGHTED, MPI_UNWEIGHTED);
FS_EXPORT_POINTER(MPIR_C_MPI_WEIGHTS_EMPTY, MPI_WEIGHTS_EMPTY);
FS_EXPORT_POINTER(MPI_F_ERRCODES_IGNORE, &mpipriv2_[FS_MPICH_STATUS_INTS]);
FS_EXPORT_POINTER(MPI_F_ARGVS_NULL, &mpiprivc_[0]);
FS_EXPORT_POINTER(MPI_F_ARGV_NULL, &mpiprivc_[1]);

// ---- What mpichversion prints. A program's copy has the size of MPICH's text, so these are short.

#define VERSION_TEXT(name, text) FS_VISIBLE const char MPII_Version_##name[] = text
VERSION_TEXT(string, FS_VERSION);
VERSION_TEXT(device, "Farside");
VERSION_TEXT(ABI, "");
VERSION_TEXT(CC, "");
VERSION_TEXT(CXX, "");
VERSION_TEXT(F77, "");
VERSION_TEXT(FC, "");
VERSION_TEXT(configure, "");
VERSION_TEXT(custom, "");
VERSION_TEXT(date, "");
