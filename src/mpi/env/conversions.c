// Handles as integers, and statuses in Fortran. Every handle is a small number already, and a
// status has one layout.
#include "mpi/api.h"

// The functions of these names, and not mpi.h's portable equivalents.
#undef MPI_Comm_c2f
#undef MPI_Comm_f2c
#undef MPI_Errhandler_c2f
#undef MPI_Errhandler_f2c
#undef MPI_File_c2f
#undef MPI_File_f2c
#undef MPI_Group_c2f
#undef MPI_Group_f2c
#undef MPI_Info_c2f
#undef MPI_Info_f2c
#undef MPI_Message_c2f
#undef MPI_Message_f2c
#undef MPI_Op_c2f
#undef MPI_Op_f2c
#undef MPI_Request_c2f
#undef MPI_Request_f2c
#undef MPI_Session_c2f
#undef MPI_Session_f2c
#undef MPI_Type_c2f
#undef MPI_Type_f2c
#undef MPI_Win_c2f
#undef MPI_Win_f2c

#define HANDLE_API(Object, Handle)                                                                 \
    FS_API(Object##_toint, Handle handle) { return (int)(intptr_t)handle; }                        \
    FS_API_RETURNING(Handle, Object##_fromint, int number) { return (Handle)(intptr_t)number; }    \
    FS_API(Object##_c2f, Handle handle) { return (int)(intptr_t)handle; }                          \
    FS_API_RETURNING(Handle, Object##_f2c, MPI_Fint number) { return (Handle)(intptr_t)number; }

HANDLE_API(Comm, MPI_Comm)
HANDLE_API(Errhandler, MPI_Errhandler)
HANDLE_API(File, MPI_File)
HANDLE_API(Group, MPI_Group)
HANDLE_API(Info, MPI_Info)
HANDLE_API(Message, MPI_Message)
HANDLE_API(Op, MPI_Op)
HANDLE_API(Request, MPI_Request)
HANDLE_API(Session, MPI_Session)
HANDLE_API(Type, MPI_Datatype)
HANDLE_API(Win, MPI_Win)

// The Fortran bindings set these when they are loaded. They are weak, as the MPICH interface has
// its own.
#define EXPORTED __attribute__((visibility("default"), weak))
EXPORTED MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;
EXPORTED MPI_F08_status *MPI_F08_STATUS_IGNORE, *MPI_F08_STATUSES_IGNORE;

static int check_statuses(const void *from, const void *to) {
    FS_TRY(fs_check_pointer(from, "the status to convert"));
    return fs_check_pointer(to, "the status to fill");
}

// These stay outside the engine unless they fail.
#define STATUS_API(name, From, To)                                                                 \
    FS_API(Status_##name, const From *from, To *to) { /* NOLINT(bugprone-macro-parentheses) */     \
        if (!from || !to) return FS_CALL(FS_NO_OWNER, check_statuses(from, to));                   \
        memmove(to, from, sizeof(MPI_Status));                                                     \
        return MPI_SUCCESS;                                                                        \
    }

STATUS_API(c2f, MPI_Status, MPI_Fint)
STATUS_API(c2f08, MPI_Status, MPI_F08_status)
STATUS_API(f082c, MPI_F08_status, MPI_Status)
STATUS_API(f082f, MPI_F08_status, MPI_Fint)
STATUS_API(f2c, MPI_Fint, MPI_Status)
STATUS_API(f2f08, MPI_Fint, MPI_F08_status)
