/* Farside's MPI interface: the MPI 5.0 standard ABI, version 1.0. Valid as C89 and C++98. */
#ifndef FARSIDE_MPI_H
#define FARSIDE_MPI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef intptr_t MPI_Aint;
typedef int64_t MPI_Offset;
typedef int64_t MPI_Count;
typedef int MPI_Fint;

typedef struct {
    int MPI_SOURCE;
    int MPI_TAG;
    int MPI_ERROR;
    int MPI_internal[5];
} MPI_Status;

/* TYPE(MPI_Status) of the module mpi_f08 */
typedef MPI_Status MPI_F08_status;

typedef struct MPI_ABI_Comm *MPI_Comm;
typedef struct MPI_ABI_Datatype *MPI_Datatype;
typedef struct MPI_ABI_Errhandler *MPI_Errhandler;
typedef struct MPI_ABI_File *MPI_File;
typedef struct MPI_ABI_Group *MPI_Group;
typedef struct MPI_ABI_Info *MPI_Info;
typedef struct MPI_ABI_Message *MPI_Message;
typedef struct MPI_ABI_Op *MPI_Op;
typedef struct MPI_ABI_Request *MPI_Request;
typedef struct MPI_ABI_Session *MPI_Session;
typedef struct MPI_ABI_Win *MPI_Win;
typedef struct MPI_ABI_T_enum *MPI_T_enum;
typedef struct MPI_ABI_T_cvar_handle *MPI_T_cvar_handle;
typedef struct MPI_ABI_T_pvar_handle *MPI_T_pvar_handle;
typedef struct MPI_ABI_T_pvar_session *MPI_T_pvar_session;
typedef struct MPI_ABI_T_event_instance *MPI_T_event_instance;
typedef struct MPI_ABI_T_event_registration *MPI_T_event_registration;

typedef enum MPI_T_cb_safety {
    MPI_T_CB_REQUIRE_NONE = 0,
    MPI_T_CB_REQUIRE_MPI_RESTRICTED = 3,
    MPI_T_CB_REQUIRE_THREAD_SAFE = 15,
    MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE = 63
} MPI_T_cb_safety;

typedef enum MPI_T_source_order {
    MPI_T_SOURCE_ORDERED = 1,
    MPI_T_SOURCE_UNORDERED = 2
} MPI_T_source_order;

typedef void MPI_User_function(void *, void *, int *, MPI_Datatype *);
typedef void MPI_User_function_c(void *, void *, MPI_Count *, MPI_Datatype *);
typedef int MPI_Grequest_query_function(void *, MPI_Status *);
typedef int MPI_Grequest_free_function(void *);
typedef int MPI_Grequest_cancel_function(void *, int);
typedef int MPI_Copy_function(MPI_Comm, int, void *, void *, void *, int *);
typedef int MPI_Delete_function(MPI_Comm, int, void *, void *);
typedef int MPI_Comm_copy_attr_function(MPI_Comm, int, void *, void *, void *, int *);
typedef int MPI_Comm_delete_attr_function(MPI_Comm, int, void *, void *);
typedef int MPI_Type_copy_attr_function(MPI_Datatype, int, void *, void *, void *, int *);
typedef int MPI_Type_delete_attr_function(MPI_Datatype, int, void *, void *);
typedef int MPI_Win_copy_attr_function(MPI_Win, int, void *, void *, void *, int *);
typedef int MPI_Win_delete_attr_function(MPI_Win, int, void *, void *);
typedef int MPI_Datarep_extent_function(MPI_Datatype, MPI_Aint *, void *);
typedef int MPI_Datarep_conversion_function(void *, MPI_Datatype, int, void *, MPI_Offset, void *);
typedef int MPI_Datarep_conversion_function_c(void *, MPI_Datatype, MPI_Count, void *, MPI_Offset,
                                              void *);
typedef void MPI_Comm_errhandler_function(MPI_Comm *, int *, ...);
typedef void MPI_File_errhandler_function(MPI_File *, int *, ...);
typedef void MPI_Win_errhandler_function(MPI_Win *, int *, ...);
typedef void MPI_Session_errhandler_function(MPI_Session *, int *, ...);
typedef void MPI_T_event_cb_function(MPI_T_event_instance, MPI_T_event_registration,
                                     MPI_T_cb_safety, void *);
typedef void MPI_T_event_free_cb_function(MPI_T_event_registration, MPI_T_cb_safety, void *);
typedef void MPI_T_event_dropped_cb_function(MPI_Count, MPI_T_event_registration, int,
                                             MPI_T_cb_safety, void *);
typedef MPI_Comm_errhandler_function MPI_Comm_errhandler_fn;
typedef MPI_File_errhandler_function MPI_File_errhandler_fn;
typedef MPI_Win_errhandler_function MPI_Win_errhandler_fn;
typedef MPI_Session_errhandler_function MPI_Session_errhandler_fn;

/* Versions */
#define MPI_VERSION 5
#define MPI_SUBVERSION 0
#define MPI_ABI_VERSION 1
#define MPI_ABI_SUBVERSION 0

/* Predefined operations */
#define MPI_OP_NULL ((MPI_Op)32)
#define MPI_SUM ((MPI_Op)33)
#define MPI_MIN ((MPI_Op)34)
#define MPI_MAX ((MPI_Op)35)
#define MPI_PROD ((MPI_Op)36)
#define MPI_BAND ((MPI_Op)40)
#define MPI_BOR ((MPI_Op)41)
#define MPI_BXOR ((MPI_Op)42)
#define MPI_LAND ((MPI_Op)48)
#define MPI_LOR ((MPI_Op)49)
#define MPI_LXOR ((MPI_Op)50)
#define MPI_MINLOC ((MPI_Op)56)
#define MPI_MAXLOC ((MPI_Op)57)
#define MPI_REPLACE ((MPI_Op)60)
#define MPI_NO_OP ((MPI_Op)61)

/* Predefined and null handles */
#define MPI_COMM_NULL ((MPI_Comm)256)
#define MPI_COMM_WORLD ((MPI_Comm)257)
#define MPI_COMM_SELF ((MPI_Comm)258)
#define MPI_GROUP_NULL ((MPI_Group)264)
#define MPI_GROUP_EMPTY ((MPI_Group)265)
#define MPI_WIN_NULL ((MPI_Win)272)
#define MPI_FILE_NULL ((MPI_File)280)
#define MPI_SESSION_NULL ((MPI_Session)288)
#define MPI_MESSAGE_NULL ((MPI_Message)296)
#define MPI_MESSAGE_NO_PROC ((MPI_Message)297)
#define MPI_INFO_NULL ((MPI_Info)304)
#define MPI_INFO_ENV ((MPI_Info)305)
#define MPI_ERRHANDLER_NULL ((MPI_Errhandler)320)
#define MPI_ERRORS_ARE_FATAL ((MPI_Errhandler)321)
#define MPI_ERRORS_ABORT ((MPI_Errhandler)322)
#define MPI_ERRORS_RETURN ((MPI_Errhandler)323)
#define MPI_REQUEST_NULL ((MPI_Request)384)

/* Predefined datatypes */
#define MPI_DATATYPE_NULL ((MPI_Datatype)512)
#define MPI_AINT ((MPI_Datatype)513)
#define MPI_COUNT ((MPI_Datatype)514)
#define MPI_OFFSET ((MPI_Datatype)515)
#define MPI_PACKED ((MPI_Datatype)519)
#define MPI_SHORT ((MPI_Datatype)520)
#define MPI_INT ((MPI_Datatype)521)
#define MPI_LONG ((MPI_Datatype)522)
#define MPI_LONG_LONG ((MPI_Datatype)523)
#define MPI_LONG_LONG_INT ((MPI_Datatype)523)
#define MPI_UNSIGNED_SHORT ((MPI_Datatype)524)
#define MPI_UNSIGNED ((MPI_Datatype)525)
#define MPI_UNSIGNED_LONG ((MPI_Datatype)526)
#define MPI_UNSIGNED_LONG_LONG ((MPI_Datatype)527)
#define MPI_FLOAT ((MPI_Datatype)528)
#define MPI_C_FLOAT_COMPLEX ((MPI_Datatype)530)
#define MPI_C_COMPLEX ((MPI_Datatype)530)
#define MPI_CXX_FLOAT_COMPLEX ((MPI_Datatype)531)
#define MPI_DOUBLE ((MPI_Datatype)532)
#define MPI_C_DOUBLE_COMPLEX ((MPI_Datatype)534)
#define MPI_CXX_DOUBLE_COMPLEX ((MPI_Datatype)535)
#define MPI_LOGICAL ((MPI_Datatype)536)
#define MPI_INTEGER ((MPI_Datatype)537)
#define MPI_REAL ((MPI_Datatype)538)
#define MPI_COMPLEX ((MPI_Datatype)539)
#define MPI_DOUBLE_PRECISION ((MPI_Datatype)540)
#define MPI_DOUBLE_COMPLEX ((MPI_Datatype)541)
#define MPI_CHARACTER ((MPI_Datatype)542)
#define MPI_LONG_DOUBLE ((MPI_Datatype)544)
#define MPI_C_LONG_DOUBLE_COMPLEX ((MPI_Datatype)548)
#define MPI_CXX_LONG_DOUBLE_COMPLEX ((MPI_Datatype)549)
#define MPI_FLOAT_INT ((MPI_Datatype)552)
#define MPI_DOUBLE_INT ((MPI_Datatype)553)
#define MPI_LONG_INT ((MPI_Datatype)554)
#define MPI_2INT ((MPI_Datatype)555)
#define MPI_SHORT_INT ((MPI_Datatype)556)
#define MPI_LONG_DOUBLE_INT ((MPI_Datatype)557)
#define MPI_2REAL ((MPI_Datatype)560)
#define MPI_2DOUBLE_PRECISION ((MPI_Datatype)561)
#define MPI_2INTEGER ((MPI_Datatype)562)
#define MPI_C_BOOL ((MPI_Datatype)568)
#define MPI_CXX_BOOL ((MPI_Datatype)569)
#define MPI_WCHAR ((MPI_Datatype)572)
#define MPI_INT8_T ((MPI_Datatype)576)
#define MPI_UINT8_T ((MPI_Datatype)577)
#define MPI_CHAR ((MPI_Datatype)579)
#define MPI_SIGNED_CHAR ((MPI_Datatype)580)
#define MPI_UNSIGNED_CHAR ((MPI_Datatype)581)
#define MPI_BYTE ((MPI_Datatype)583)
#define MPI_INT16_T ((MPI_Datatype)584)
#define MPI_UINT16_T ((MPI_Datatype)585)
#define MPI_INT32_T ((MPI_Datatype)592)
#define MPI_UINT32_T ((MPI_Datatype)593)
#define MPI_INT64_T ((MPI_Datatype)600)
#define MPI_UINT64_T ((MPI_Datatype)601)
#define MPI_LOGICAL1 ((MPI_Datatype)704)
#define MPI_INTEGER1 ((MPI_Datatype)705)
#define MPI_LOGICAL2 ((MPI_Datatype)712)
#define MPI_INTEGER2 ((MPI_Datatype)713)
#define MPI_REAL2 ((MPI_Datatype)714)
#define MPI_LOGICAL4 ((MPI_Datatype)720)
#define MPI_INTEGER4 ((MPI_Datatype)721)
#define MPI_REAL4 ((MPI_Datatype)722)
#define MPI_COMPLEX4 ((MPI_Datatype)723)
#define MPI_LOGICAL8 ((MPI_Datatype)728)
#define MPI_INTEGER8 ((MPI_Datatype)729)
#define MPI_REAL8 ((MPI_Datatype)730)
#define MPI_COMPLEX8 ((MPI_Datatype)731)
#define MPI_LOGICAL16 ((MPI_Datatype)736)
#define MPI_INTEGER16 ((MPI_Datatype)737)
#define MPI_REAL16 ((MPI_Datatype)738)
#define MPI_COMPLEX16 ((MPI_Datatype)739)
#define MPI_COMPLEX32 ((MPI_Datatype)747)

/* Layout of a Fortran status */
#define MPI_F_STATUS_SIZE 8
#define MPI_F_SOURCE 0
#define MPI_F_TAG 1
#define MPI_F_ERROR 2

/* Error classes */
#define MPI_SUCCESS 0
#define MPI_ERR_BUFFER 1
#define MPI_ERR_COUNT 2
#define MPI_ERR_TYPE 3
#define MPI_ERR_TAG 4
#define MPI_ERR_COMM 5
#define MPI_ERR_RANK 6
#define MPI_ERR_REQUEST 7
#define MPI_ERR_ROOT 8
#define MPI_ERR_GROUP 9
#define MPI_ERR_OP 10
#define MPI_ERR_TOPOLOGY 11
#define MPI_ERR_DIMS 12
#define MPI_ERR_ARG 13
#define MPI_ERR_UNKNOWN 14
#define MPI_ERR_TRUNCATE 15
#define MPI_ERR_OTHER 16
#define MPI_ERR_INTERN 17
#define MPI_ERR_PENDING 18
#define MPI_ERR_IN_STATUS 19
#define MPI_ERR_ACCESS 20
#define MPI_ERR_AMODE 21
#define MPI_ERR_ASSERT 22
#define MPI_ERR_BAD_FILE 23
#define MPI_ERR_BASE 24
#define MPI_ERR_CONVERSION 25
#define MPI_ERR_DISP 26
#define MPI_ERR_DUP_DATAREP 27
#define MPI_ERR_FILE_EXISTS 28
#define MPI_ERR_FILE_IN_USE 29
#define MPI_ERR_FILE 30
#define MPI_ERR_INFO_KEY 31
#define MPI_ERR_INFO_NOKEY 32
#define MPI_ERR_INFO_VALUE 33
#define MPI_ERR_INFO 34
#define MPI_ERR_IO 35
#define MPI_ERR_KEYVAL 36
#define MPI_ERR_LOCKTYPE 37
#define MPI_ERR_NAME 38
#define MPI_ERR_NO_MEM 39
#define MPI_ERR_NOT_SAME 40
#define MPI_ERR_NO_SPACE 41
#define MPI_ERR_NO_SUCH_FILE 42
#define MPI_ERR_PORT 43
#define MPI_ERR_QUOTA 44
#define MPI_ERR_READ_ONLY 45
#define MPI_ERR_RMA_ATTACH 46
#define MPI_ERR_RMA_CONFLICT 47
#define MPI_ERR_RMA_RANGE 48
#define MPI_ERR_RMA_SHARED 49
#define MPI_ERR_RMA_SYNC 50
#define MPI_ERR_SERVICE 51
#define MPI_ERR_SIZE 52
#define MPI_ERR_SPAWN 53
#define MPI_ERR_UNSUPPORTED_DATAREP 54
#define MPI_ERR_UNSUPPORTED_OPERATION 55
#define MPI_ERR_WIN 56
#define MPI_ERR_RMA_FLAVOR 57
#define MPI_ERR_PROC_ABORTED 58
#define MPI_ERR_VALUE_TOO_LARGE 59
#define MPI_ERR_SESSION 60
#define MPI_ERR_ERRHANDLER 61
#define MPI_ERR_ABI 62
#define MPI_T_ERR_CANNOT_INIT 1001
#define MPI_T_ERR_NOT_ACCESSIBLE 1002
#define MPI_T_ERR_NOT_INITIALIZED 1003
#define MPI_T_ERR_NOT_SUPPORTED 1004
#define MPI_T_ERR_MEMORY 1005
#define MPI_T_ERR_INVALID 1006
#define MPI_T_ERR_INVALID_INDEX 1007
#define MPI_T_ERR_INVALID_ITEM 1008
#define MPI_T_ERR_INVALID_SESSION 1009
#define MPI_T_ERR_INVALID_HANDLE 1010
#define MPI_T_ERR_INVALID_NAME 1011
#define MPI_T_ERR_OUT_OF_HANDLES 1012
#define MPI_T_ERR_OUT_OF_SESSIONS 1013
#define MPI_T_ERR_CVAR_SET_NOT_NOW 1014
#define MPI_T_ERR_CVAR_SET_NEVER 1015
#define MPI_T_ERR_PVAR_NO_WRITE 1016
#define MPI_T_ERR_PVAR_NO_STARTSTOP 1017
#define MPI_T_ERR_PVAR_NO_ATOMIC 1018
#define MPI_ERR_LASTCODE 16383

/* Sentinel addresses */
#define MPI_BOTTOM ((void *)0)
#define MPI_IN_PLACE ((void *)1)
#define MPI_BUFFER_AUTOMATIC ((void *)2)
#define MPI_ARGV_NULL ((char **)0)
#define MPI_ARGVS_NULL ((char ***)0)
#define MPI_ERRCODES_IGNORE ((int *)0)
#define MPI_STATUS_IGNORE ((MPI_Status *)0)
#define MPI_STATUSES_IGNORE ((MPI_Status *)0)
/* Weights are declared as pointers: given these for an array, GCC warns of reading beyond it. */
#define MPI_UNWEIGHTED ((int *)10)
#define MPI_WEIGHTS_EMPTY ((int *)11)

/* Sizes */
#define MPI_MAX_DATAREP_STRING 128
#define MPI_MAX_ERROR_STRING 512
#define MPI_MAX_INFO_KEY 256
#define MPI_MAX_INFO_VAL 1024
#define MPI_MAX_LIBRARY_VERSION_STRING 8192
#define MPI_MAX_OBJECT_NAME 128
#define MPI_MAX_PORT_NAME 1024
#define MPI_MAX_PROCESSOR_NAME 256
#define MPI_MAX_STRINGTAG_LEN 1024
#define MPI_MAX_PSET_NAME_LEN 1024
#define MPI_BSEND_OVERHEAD 512

/* File modes */
#define MPI_MODE_APPEND 1
#define MPI_MODE_CREATE 2
#define MPI_MODE_DELETE_ON_CLOSE 4
#define MPI_MODE_EXCL 8
#define MPI_MODE_RDONLY 16
#define MPI_MODE_RDWR 32
#define MPI_MODE_SEQUENTIAL 64
#define MPI_MODE_UNIQUE_OPEN 128
#define MPI_MODE_WRONLY 256

/* Window assertions */
#define MPI_MODE_NOCHECK 1024
#define MPI_MODE_NOPRECEDE 2048
#define MPI_MODE_NOPUT 4096
#define MPI_MODE_NOSTORE 8192
#define MPI_MODE_NOSUCCEED 16384

/* Wildcards and special ranks */
#define MPI_ANY_SOURCE (-1)
#define MPI_ANY_TAG (-2)
#define MPI_PROC_NULL (-3)
#define MPI_ROOT (-4)
#define MPI_UNDEFINED (-32766)

/* Thread levels */
#define MPI_THREAD_SINGLE 0
#define MPI_THREAD_FUNNELED 1024
#define MPI_THREAD_SERIALIZED 2048
#define MPI_THREAD_MULTIPLE 4096

/* Datatype constructors */
#define MPI_ORDER_C 12
#define MPI_ORDER_FORTRAN 15
#define MPI_DISTRIBUTE_NONE 16
#define MPI_DISTRIBUTE_BLOCK 17
#define MPI_DISTRIBUTE_CYCLIC 18
#define MPI_DISTRIBUTE_DFLT_DARG 19
#define MPI_COMBINER_NAMED 101
#define MPI_COMBINER_DUP 102
#define MPI_COMBINER_CONTIGUOUS 103
#define MPI_COMBINER_VECTOR 104
#define MPI_COMBINER_HVECTOR 105
#define MPI_COMBINER_INDEXED 106
#define MPI_COMBINER_HINDEXED 107
#define MPI_COMBINER_INDEXED_BLOCK 108
#define MPI_COMBINER_HINDEXED_BLOCK 109
#define MPI_COMBINER_STRUCT 110
#define MPI_COMBINER_SUBARRAY 111
#define MPI_COMBINER_DARRAY 112
#define MPI_COMBINER_F90_REAL 113
#define MPI_COMBINER_F90_COMPLEX 114
#define MPI_COMBINER_F90_INTEGER 115
#define MPI_COMBINER_RESIZED 116
#define MPI_COMBINER_VALUE_INDEX 117
#define MPI_TYPECLASS_INTEGER 192
#define MPI_TYPECLASS_REAL 193
#define MPI_TYPECLASS_COMPLEX 194

/* Communicators and topologies */
#define MPI_IDENT 201
#define MPI_CONGRUENT 202
#define MPI_SIMILAR 203
#define MPI_UNEQUAL 204
#define MPI_CART 211
#define MPI_GRAPH 212
#define MPI_DIST_GRAPH 213
#define MPI_COMM_TYPE_SHARED 221
#define MPI_COMM_TYPE_HW_UNGUIDED 222
#define MPI_COMM_TYPE_HW_GUIDED 223
#define MPI_COMM_TYPE_RESOURCE_GUIDED 224

/* Windows */
#define MPI_LOCK_EXCLUSIVE 301
#define MPI_LOCK_SHARED 302
#define MPI_WIN_FLAVOR_CREATE 311
#define MPI_WIN_FLAVOR_ALLOCATE 312
#define MPI_WIN_FLAVOR_DYNAMIC 313
#define MPI_WIN_FLAVOR_SHARED 314
#define MPI_WIN_UNIFIED 321
#define MPI_WIN_SEPARATE 322

/* File positions */
#define MPI_SEEK_CUR 401
#define MPI_SEEK_END 402
#define MPI_SEEK_SET 403
#define MPI_DISPLACEMENT_CURRENT ((MPI_Offset)-1)

/* Attribute keys */
#define MPI_KEYVAL_INVALID 0
#define MPI_TAG_UB 501
#define MPI_IO 502
#define MPI_HOST 503
#define MPI_WTIME_IS_GLOBAL 504
#define MPI_APPNUM 505
#define MPI_LASTUSEDCODE 506
#define MPI_UNIVERSE_SIZE 507
#define MPI_WIN_BASE 601
#define MPI_WIN_DISP_UNIT 602
#define MPI_WIN_SIZE 603
#define MPI_WIN_CREATE_FLAVOR 604
#define MPI_WIN_MODEL 605

/* Predefined callbacks */
#define MPI_NULL_COPY_FN ((MPI_Copy_function *)0)
#define MPI_DUP_FN ((MPI_Copy_function *)1)
#define MPI_NULL_DELETE_FN ((MPI_Delete_function *)0)
#define MPI_COMM_NULL_COPY_FN ((MPI_Comm_copy_attr_function *)0)
#define MPI_COMM_DUP_FN ((MPI_Comm_copy_attr_function *)1)
#define MPI_COMM_NULL_DELETE_FN ((MPI_Comm_delete_attr_function *)0)
#define MPI_TYPE_NULL_COPY_FN ((MPI_Type_copy_attr_function *)0)
#define MPI_TYPE_DUP_FN ((MPI_Type_copy_attr_function *)1)
#define MPI_TYPE_NULL_DELETE_FN ((MPI_Type_delete_attr_function *)0)
#define MPI_WIN_NULL_COPY_FN ((MPI_Win_copy_attr_function *)0)
#define MPI_WIN_DUP_FN ((MPI_Win_copy_attr_function *)1)
#define MPI_WIN_NULL_DELETE_FN ((MPI_Win_delete_attr_function *)0)
#define MPI_CONVERSION_FN_NULL ((MPI_Datarep_conversion_function *)0)
#define MPI_CONVERSION_FN_NULL_C ((MPI_Datarep_conversion_function_c *)0)

/* Tool interface */
#define MPI_T_ENUM_NULL ((MPI_T_enum)0)
#define MPI_T_CVAR_HANDLE_NULL ((MPI_T_cvar_handle)0)
#define MPI_T_PVAR_SESSION_NULL ((MPI_T_pvar_session)0)
#define MPI_T_PVAR_HANDLE_NULL ((MPI_T_pvar_handle)0)
#define MPI_T_PVAR_ALL_HANDLES ((MPI_T_pvar_handle)1)
#define MPI_T_VERBOSITY_USER_BASIC 9
#define MPI_T_VERBOSITY_USER_DETAIL 10
#define MPI_T_VERBOSITY_USER_ALL 12
#define MPI_T_VERBOSITY_TUNER_BASIC 17
#define MPI_T_VERBOSITY_TUNER_DETAIL 18
#define MPI_T_VERBOSITY_TUNER_ALL 20
#define MPI_T_VERBOSITY_MPIDEV_BASIC 33
#define MPI_T_VERBOSITY_MPIDEV_DETAIL 34
#define MPI_T_VERBOSITY_MPIDEV_ALL 36
#define MPI_T_BIND_NO_OBJECT 1
#define MPI_T_BIND_MPI_COMM 2
#define MPI_T_BIND_MPI_DATATYPE 3
#define MPI_T_BIND_MPI_ERRHANDLER 4
#define MPI_T_BIND_MPI_FILE 5
#define MPI_T_BIND_MPI_GROUP 6
#define MPI_T_BIND_MPI_OP 7
#define MPI_T_BIND_MPI_REQUEST 8
#define MPI_T_BIND_MPI_WIN 9
#define MPI_T_BIND_MPI_MESSAGE 10
#define MPI_T_BIND_MPI_INFO 11
#define MPI_T_BIND_MPI_SESSION 12
#define MPI_T_SCOPE_CONSTANT 1
#define MPI_T_SCOPE_READONLY 2
#define MPI_T_SCOPE_LOCAL 3
#define MPI_T_SCOPE_GROUP 4
#define MPI_T_SCOPE_GROUP_EQ 5
#define MPI_T_SCOPE_ALL 6
#define MPI_T_SCOPE_ALL_EQ 7
#define MPI_T_PVAR_CLASS_STATE 1
#define MPI_T_PVAR_CLASS_LEVEL 2
#define MPI_T_PVAR_CLASS_SIZE 3
#define MPI_T_PVAR_CLASS_PERCENTAGE 4
#define MPI_T_PVAR_CLASS_HIGHWATERMARK 5
#define MPI_T_PVAR_CLASS_LOWWATERMARK 6
#define MPI_T_PVAR_CLASS_COUNTER 7
#define MPI_T_PVAR_CLASS_AGGREGATE 8
#define MPI_T_PVAR_CLASS_TIMER 9
#define MPI_T_PVAR_CLASS_GENERIC 10

/* Every function has a second name, PMPI_, for profiling libraries that replace the first. */
#define FARSIDE_FUNCTION(result, name, parameters)                                                 \
    result MPI_##name parameters;                                                                  \
    result PMPI_##name parameters

FARSIDE_FUNCTION(int, Abi_get_fortran_booleans,
                 (int logical_size, void *logical_true, void *logical_false, int *is_set));
FARSIDE_FUNCTION(int, Abi_get_fortran_info, (MPI_Info * info));
FARSIDE_FUNCTION(int, Abi_get_info, (MPI_Info * info));
FARSIDE_FUNCTION(int, Abi_get_version, (int *abi_major, int *abi_minor));
FARSIDE_FUNCTION(int, Abi_set_fortran_booleans,
                 (int logical_size, void *logical_true, void *logical_false));
FARSIDE_FUNCTION(int, Abi_set_fortran_info, (MPI_Info info));
FARSIDE_FUNCTION(int, Abort, (MPI_Comm comm, int errorcode));
FARSIDE_FUNCTION(int, Accumulate,
                 (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, int target_count,
                  MPI_Datatype target_datatype, MPI_Op op, MPI_Win win));
FARSIDE_FUNCTION(int, Accumulate_c,
                 (const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                  MPI_Datatype target_datatype, MPI_Op op, MPI_Win win));
FARSIDE_FUNCTION(int, Add_error_class, (int *errorclass));
FARSIDE_FUNCTION(int, Add_error_code, (int errorclass, int *errorcode));
FARSIDE_FUNCTION(int, Add_error_string, (int errorcode, const char *string));
FARSIDE_FUNCTION(MPI_Aint, Aint_add, (MPI_Aint base, MPI_Aint disp));
FARSIDE_FUNCTION(MPI_Aint, Aint_diff, (MPI_Aint addr1, MPI_Aint addr2));
FARSIDE_FUNCTION(int, Allgather,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Allgather_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Allgather_init,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Allgather_init_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Allgatherv,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const int recvcounts[], const int displs[], MPI_Datatype recvtype,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Allgatherv_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Allgatherv_init,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm,
                  MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Allgatherv_init_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
                  MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Alloc_mem, (MPI_Aint size, MPI_Info info, void *baseptr));
FARSIDE_FUNCTION(int, Allreduce,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Allreduce_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm));
FARSIDE_FUNCTION(int, Allreduce_init,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Allreduce_init_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Alltoall,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Alltoall_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Alltoall_init,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Alltoall_init_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Alltoallv,
                 (const void *sendbuf, const int sendcounts[], const int sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                  MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Alltoallv_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Alltoallv_init,
                 (const void *sendbuf, const int sendcounts[], const int sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                  MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Alltoallv_init_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Alltoallw,
                 (const void *sendbuf, const int sendcounts[], const int sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                  const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm));
FARSIDE_FUNCTION(int, Alltoallw_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm));
FARSIDE_FUNCTION(int, Alltoallw_init,
                 (const void *sendbuf, const int sendcounts[], const int sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                  const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Alltoallw_init_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                  MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Attr_delete, (MPI_Comm comm, int keyval));
FARSIDE_FUNCTION(int, Attr_get, (MPI_Comm comm, int keyval, void *attribute_val, int *flag));
FARSIDE_FUNCTION(int, Attr_put, (MPI_Comm comm, int keyval, void *attribute_val));
FARSIDE_FUNCTION(int, Barrier, (MPI_Comm comm));
FARSIDE_FUNCTION(int, Barrier_init, (MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Bcast,
                 (void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Bcast_c,
                 (void *buffer, MPI_Count count, MPI_Datatype datatype, int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Bcast_init,
                 (void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm,
                  MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Bcast_init_c,
                 (void *buffer, MPI_Count count, MPI_Datatype datatype, int root, MPI_Comm comm,
                  MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Bsend,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Bsend_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Bsend_init,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Bsend_init_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Buffer_attach, (void *buffer, int size));
FARSIDE_FUNCTION(int, Buffer_attach_c, (void *buffer, MPI_Count size));
FARSIDE_FUNCTION(int, Buffer_detach, (void *buffer_addr, int *size));
FARSIDE_FUNCTION(int, Buffer_detach_c, (void *buffer_addr, MPI_Count *size));
FARSIDE_FUNCTION(int, Buffer_flush, (void));
FARSIDE_FUNCTION(int, Buffer_iflush, (MPI_Request * request));
FARSIDE_FUNCTION(int, Cancel, (MPI_Request * request));
FARSIDE_FUNCTION(int, Cart_coords, (MPI_Comm comm, int rank, int maxdims, int coords[]));
FARSIDE_FUNCTION(int, Cart_create,
                 (MPI_Comm comm_old, int ndims, const int dims[], const int periods[], int reorder,
                  MPI_Comm *comm_cart));
FARSIDE_FUNCTION(int, Cart_get,
                 (MPI_Comm comm, int maxdims, int dims[], int periods[], int coords[]));
FARSIDE_FUNCTION(int, Cart_map,
                 (MPI_Comm comm, int ndims, const int dims[], const int periods[], int *newrank));
FARSIDE_FUNCTION(int, Cart_rank, (MPI_Comm comm, const int coords[], int *rank));
FARSIDE_FUNCTION(int, Cart_shift,
                 (MPI_Comm comm, int direction, int disp, int *rank_source, int *rank_dest));
FARSIDE_FUNCTION(int, Cart_sub, (MPI_Comm comm, const int remain_dims[], MPI_Comm *newcomm));
FARSIDE_FUNCTION(int, Cartdim_get, (MPI_Comm comm, int *ndims));
FARSIDE_FUNCTION(int, Close_port, (const char *port_name));
FARSIDE_FUNCTION(int, Comm_accept,
                 (const char *port_name, MPI_Info info, int root, MPI_Comm comm,
                  MPI_Comm *newcomm));
FARSIDE_FUNCTION(int, Comm_attach_buffer, (MPI_Comm comm, void *buffer, int size));
FARSIDE_FUNCTION(int, Comm_attach_buffer_c, (MPI_Comm comm, void *buffer, MPI_Count size));
FARSIDE_FUNCTION(int, Comm_call_errhandler, (MPI_Comm comm, int errorcode));
FARSIDE_FUNCTION(int, Comm_compare, (MPI_Comm comm1, MPI_Comm comm2, int *result));
FARSIDE_FUNCTION(int, Comm_connect,
                 (const char *port_name, MPI_Info info, int root, MPI_Comm comm,
                  MPI_Comm *newcomm));
FARSIDE_FUNCTION(int, Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm));
FARSIDE_FUNCTION(int, Comm_create_errhandler,
                 (MPI_Comm_errhandler_function * comm_errhandler_fn, MPI_Errhandler *errhandler));
FARSIDE_FUNCTION(int, Comm_create_from_group,
                 (MPI_Group group, const char *stringtag, MPI_Info info, MPI_Errhandler errhandler,
                  MPI_Comm *newcomm));
FARSIDE_FUNCTION(int, Comm_create_group,
                 (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *newcomm));
FARSIDE_FUNCTION(int, Comm_create_keyval,
                 (MPI_Comm_copy_attr_function * comm_copy_attr_fn,
                  MPI_Comm_delete_attr_function *comm_delete_attr_fn, int *comm_keyval,
                  void *extra_state));
FARSIDE_FUNCTION(int, Comm_delete_attr, (MPI_Comm comm, int comm_keyval));
FARSIDE_FUNCTION(int, Comm_detach_buffer, (MPI_Comm comm, void *buffer_addr, int *size));
FARSIDE_FUNCTION(int, Comm_detach_buffer_c, (MPI_Comm comm, void *buffer_addr, MPI_Count *size));
FARSIDE_FUNCTION(int, Comm_disconnect, (MPI_Comm * comm));
FARSIDE_FUNCTION(int, Comm_dup, (MPI_Comm comm, MPI_Comm *newcomm));
FARSIDE_FUNCTION(int, Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm));
FARSIDE_FUNCTION(int, Comm_flush_buffer, (MPI_Comm comm));
FARSIDE_FUNCTION(int, Comm_free, (MPI_Comm * comm));
FARSIDE_FUNCTION(int, Comm_free_keyval, (int *comm_keyval));
FARSIDE_FUNCTION(MPI_Comm, Comm_fromint, (int comm));
FARSIDE_FUNCTION(int, Comm_get_attr,
                 (MPI_Comm comm, int comm_keyval, void *attribute_val, int *flag));
FARSIDE_FUNCTION(int, Comm_get_errhandler, (MPI_Comm comm, MPI_Errhandler *errhandler));
FARSIDE_FUNCTION(int, Comm_get_info, (MPI_Comm comm, MPI_Info *info_used));
FARSIDE_FUNCTION(int, Comm_get_name, (MPI_Comm comm, char *comm_name, int *resultlen));
FARSIDE_FUNCTION(int, Comm_get_parent, (MPI_Comm * parent));
FARSIDE_FUNCTION(int, Comm_group, (MPI_Comm comm, MPI_Group *group));
FARSIDE_FUNCTION(int, Comm_idup, (MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request));
FARSIDE_FUNCTION(int, Comm_idup_with_info,
                 (MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm, MPI_Request *request));
FARSIDE_FUNCTION(int, Comm_iflush_buffer, (MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Comm_join, (int fd, MPI_Comm *intercomm));
FARSIDE_FUNCTION(int, Comm_rank, (MPI_Comm comm, int *rank));
FARSIDE_FUNCTION(int, Comm_remote_group, (MPI_Comm comm, MPI_Group *group));
FARSIDE_FUNCTION(int, Comm_remote_size, (MPI_Comm comm, int *size));
FARSIDE_FUNCTION(int, Comm_set_attr, (MPI_Comm comm, int comm_keyval, void *attribute_val));
FARSIDE_FUNCTION(int, Comm_set_errhandler, (MPI_Comm comm, MPI_Errhandler errhandler));
FARSIDE_FUNCTION(int, Comm_set_info, (MPI_Comm comm, MPI_Info info));
FARSIDE_FUNCTION(int, Comm_set_name, (MPI_Comm comm, const char *comm_name));
FARSIDE_FUNCTION(int, Comm_size, (MPI_Comm comm, int *size));
FARSIDE_FUNCTION(int, Comm_spawn,
                 (const char *command, char *argv[], int maxprocs, MPI_Info info, int root,
                  MPI_Comm comm, MPI_Comm *intercomm, int array_of_errcodes[]));
FARSIDE_FUNCTION(int, Comm_spawn_multiple,
                 (int count, char *array_of_commands[], char **array_of_argv[],
                  const int array_of_maxprocs[], const MPI_Info array_of_info[], int root,
                  MPI_Comm comm, MPI_Comm *intercomm, int array_of_errcodes[]));
FARSIDE_FUNCTION(int, Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm *newcomm));
FARSIDE_FUNCTION(int, Comm_split_type,
                 (MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm));
FARSIDE_FUNCTION(int, Comm_test_inter, (MPI_Comm comm, int *flag));
FARSIDE_FUNCTION(int, Comm_toint, (MPI_Comm comm));
FARSIDE_FUNCTION(int, Compare_and_swap,
                 (const void *origin_addr, const void *compare_addr, void *result_addr,
                  MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win));
FARSIDE_FUNCTION(int, Dims_create, (int nnodes, int ndims, int dims[]));
FARSIDE_FUNCTION(int, Dist_graph_create,
                 (MPI_Comm comm_old, int n, const int sources[], const int degrees[],
                  const int destinations[], const int *weights, MPI_Info info, int reorder,
                  MPI_Comm *comm_dist_graph));
FARSIDE_FUNCTION(int, Dist_graph_create_adjacent,
                 (MPI_Comm comm_old, int indegree, const int sources[], const int *sourceweights,
                  int outdegree, const int destinations[], const int *destweights, MPI_Info info,
                  int reorder, MPI_Comm *comm_dist_graph));
FARSIDE_FUNCTION(int, Dist_graph_neighbors,
                 (MPI_Comm comm, int maxindegree, int sources[], int *sourceweights,
                  int maxoutdegree, int destinations[], int *destweights));
FARSIDE_FUNCTION(int, Dist_graph_neighbors_count,
                 (MPI_Comm comm, int *indegree, int *outdegree, int *weighted));
FARSIDE_FUNCTION(int, Errhandler_free, (MPI_Errhandler * errhandler));
FARSIDE_FUNCTION(MPI_Errhandler, Errhandler_fromint, (int errhandler));
FARSIDE_FUNCTION(int, Errhandler_toint, (MPI_Errhandler errhandler));
FARSIDE_FUNCTION(int, Error_class, (int errorcode, int *errorclass));
FARSIDE_FUNCTION(int, Error_string, (int errorcode, char *string, int *resultlen));
FARSIDE_FUNCTION(int, Exscan,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Exscan_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm));
FARSIDE_FUNCTION(int, Exscan_init,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Exscan_init_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Fetch_and_op,
                 (const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                  int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win));
FARSIDE_FUNCTION(int, File_call_errhandler, (MPI_File fh, int errorcode));
FARSIDE_FUNCTION(int, File_close, (MPI_File * fh));
FARSIDE_FUNCTION(int, File_create_errhandler,
                 (MPI_File_errhandler_function * file_errhandler_fn, MPI_Errhandler *errhandler));
FARSIDE_FUNCTION(int, File_delete, (const char *filename, MPI_Info info));
FARSIDE_FUNCTION(MPI_File, File_fromint, (int file));
FARSIDE_FUNCTION(int, File_get_amode, (MPI_File fh, int *amode));
FARSIDE_FUNCTION(int, File_get_atomicity, (MPI_File fh, int *flag));
FARSIDE_FUNCTION(int, File_get_byte_offset, (MPI_File fh, MPI_Offset offset, MPI_Offset *disp));
FARSIDE_FUNCTION(int, File_get_errhandler, (MPI_File file, MPI_Errhandler *errhandler));
FARSIDE_FUNCTION(int, File_get_group, (MPI_File fh, MPI_Group *group));
FARSIDE_FUNCTION(int, File_get_info, (MPI_File fh, MPI_Info *info_used));
FARSIDE_FUNCTION(int, File_get_position, (MPI_File fh, MPI_Offset *offset));
FARSIDE_FUNCTION(int, File_get_position_shared, (MPI_File fh, MPI_Offset *offset));
FARSIDE_FUNCTION(int, File_get_size, (MPI_File fh, MPI_Offset *size));
FARSIDE_FUNCTION(int, File_get_type_extent, (MPI_File fh, MPI_Datatype datatype, MPI_Aint *extent));
FARSIDE_FUNCTION(int, File_get_type_extent_c,
                 (MPI_File fh, MPI_Datatype datatype, MPI_Count *extent));
FARSIDE_FUNCTION(int, File_get_view,
                 (MPI_File fh, MPI_Offset *disp, MPI_Datatype *etype, MPI_Datatype *filetype,
                  char *datarep));
FARSIDE_FUNCTION(int, File_iread,
                 (MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Request *request));
FARSIDE_FUNCTION(int, File_iread_all,
                 (MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Request *request));
FARSIDE_FUNCTION(int, File_iread_all_c,
                 (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iread_at,
                 (MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iread_at_all,
                 (MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iread_at_all_c,
                 (MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iread_at_c,
                 (MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iread_c,
                 (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iread_shared,
                 (MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Request *request));
FARSIDE_FUNCTION(int, File_iread_shared_c,
                 (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iwrite,
                 (MPI_File fh, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iwrite_all,
                 (MPI_File fh, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iwrite_all_c,
                 (MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iwrite_at,
                 (MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iwrite_at_all,
                 (MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iwrite_at_all_c,
                 (MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                  MPI_Datatype datatype, MPI_Request *request));
FARSIDE_FUNCTION(int, File_iwrite_at_c,
                 (MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                  MPI_Datatype datatype, MPI_Request *request));
FARSIDE_FUNCTION(int, File_iwrite_c,
                 (MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iwrite_shared,
                 (MPI_File fh, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_iwrite_shared_c,
                 (MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, File_open,
                 (MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh));
FARSIDE_FUNCTION(int, File_preallocate, (MPI_File fh, MPI_Offset size));
FARSIDE_FUNCTION(int, File_read,
                 (MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_all,
                 (MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_all_begin,
                 (MPI_File fh, void *buf, int count, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_read_all_begin_c,
                 (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_read_all_c,
                 (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_all_end, (MPI_File fh, void *buf, MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_at,
                 (MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_at_all,
                 (MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_at_all_begin,
                 (MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_read_at_all_begin_c,
                 (MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count,
                  MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_read_at_all_c,
                 (MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_at_all_end, (MPI_File fh, void *buf, MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_at_c,
                 (MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_c,
                 (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_ordered,
                 (MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_ordered_begin,
                 (MPI_File fh, void *buf, int count, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_read_ordered_begin_c,
                 (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_read_ordered_c,
                 (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_ordered_end, (MPI_File fh, void *buf, MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_shared,
                 (MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Status *status));
FARSIDE_FUNCTION(int, File_read_shared_c,
                 (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_seek, (MPI_File fh, MPI_Offset offset, int whence));
FARSIDE_FUNCTION(int, File_seek_shared, (MPI_File fh, MPI_Offset offset, int whence));
FARSIDE_FUNCTION(int, File_set_atomicity, (MPI_File fh, int flag));
FARSIDE_FUNCTION(int, File_set_errhandler, (MPI_File file, MPI_Errhandler errhandler));
FARSIDE_FUNCTION(int, File_set_info, (MPI_File fh, MPI_Info info));
FARSIDE_FUNCTION(int, File_set_size, (MPI_File fh, MPI_Offset size));
FARSIDE_FUNCTION(int, File_set_view,
                 (MPI_File fh, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype,
                  const char *datarep, MPI_Info info));
FARSIDE_FUNCTION(int, File_sync, (MPI_File fh));
FARSIDE_FUNCTION(int, File_toint, (MPI_File file));
FARSIDE_FUNCTION(int, File_write,
                 (MPI_File fh, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_all,
                 (MPI_File fh, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_all_begin,
                 (MPI_File fh, const void *buf, int count, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_write_all_begin_c,
                 (MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_write_all_c,
                 (MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_all_end, (MPI_File fh, const void *buf, MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_at,
                 (MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_at_all,
                 (MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_at_all_begin,
                 (MPI_File fh, MPI_Offset offset, const void *buf, int count,
                  MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_write_at_all_begin_c,
                 (MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                  MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_write_at_all_c,
                 (MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                  MPI_Datatype datatype, MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_at_all_end, (MPI_File fh, const void *buf, MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_at_c,
                 (MPI_File fh, MPI_Offset offset, const void *buf, MPI_Count count,
                  MPI_Datatype datatype, MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_c,
                 (MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_ordered,
                 (MPI_File fh, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_ordered_begin,
                 (MPI_File fh, const void *buf, int count, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_write_ordered_begin_c,
                 (MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, File_write_ordered_c,
                 (MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_ordered_end, (MPI_File fh, const void *buf, MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_shared,
                 (MPI_File fh, const void *buf, int count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, File_write_shared_c,
                 (MPI_File fh, const void *buf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, Finalize, (void));
FARSIDE_FUNCTION(int, Finalized, (int *flag));
FARSIDE_FUNCTION(int, Free_mem, (void *base));
FARSIDE_FUNCTION(int, Gather,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Gather_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Gather_init,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Gather_init_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                  MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Gatherv,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Gatherv_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
                  int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Gatherv_init,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                  MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Gatherv_init_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
                  int root, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Get,
                 (void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, int target_count,
                  MPI_Datatype target_datatype, MPI_Win win));
FARSIDE_FUNCTION(int, Get_accumulate,
                 (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                  void *result_addr, int result_count, MPI_Datatype result_datatype,
                  int target_rank, MPI_Aint target_disp, int target_count,
                  MPI_Datatype target_datatype, MPI_Op op, MPI_Win win));
FARSIDE_FUNCTION(int, Get_accumulate_c,
                 (const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                  void *result_addr, MPI_Count result_count, MPI_Datatype result_datatype,
                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                  MPI_Datatype target_datatype, MPI_Op op, MPI_Win win));
FARSIDE_FUNCTION(int, Get_address, (const void *location, MPI_Aint *address));
FARSIDE_FUNCTION(int, Get_c,
                 (void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                  MPI_Datatype target_datatype, MPI_Win win));
FARSIDE_FUNCTION(int, Get_count, (const MPI_Status *status, MPI_Datatype datatype, int *count));
FARSIDE_FUNCTION(int, Get_count_c,
                 (const MPI_Status *status, MPI_Datatype datatype, MPI_Count *count));
FARSIDE_FUNCTION(int, Get_elements, (const MPI_Status *status, MPI_Datatype datatype, int *count));
FARSIDE_FUNCTION(int, Get_elements_c,
                 (const MPI_Status *status, MPI_Datatype datatype, MPI_Count *count));
FARSIDE_FUNCTION(int, Get_elements_x,
                 (const MPI_Status *status, MPI_Datatype datatype, MPI_Count *count));
FARSIDE_FUNCTION(int, Get_hw_resource_info, (MPI_Info * hw_info));
FARSIDE_FUNCTION(int, Get_library_version, (char *version, int *resultlen));
FARSIDE_FUNCTION(int, Get_processor_name, (char *name, int *resultlen));
FARSIDE_FUNCTION(int, Get_version, (int *version, int *subversion));
FARSIDE_FUNCTION(int, Graph_create,
                 (MPI_Comm comm_old, int nnodes, const int index[], const int edges[], int reorder,
                  MPI_Comm *comm_graph));
FARSIDE_FUNCTION(int, Graph_get,
                 (MPI_Comm comm, int maxindex, int maxedges, int index[], int edges[]));
FARSIDE_FUNCTION(int, Graph_map,
                 (MPI_Comm comm, int nnodes, const int index[], const int edges[], int *newrank));
FARSIDE_FUNCTION(int, Graph_neighbors,
                 (MPI_Comm comm, int rank, int maxneighbors, int neighbors[]));
FARSIDE_FUNCTION(int, Graph_neighbors_count, (MPI_Comm comm, int rank, int *nneighbors));
FARSIDE_FUNCTION(int, Graphdims_get, (MPI_Comm comm, int *nnodes, int *nedges));
FARSIDE_FUNCTION(int, Grequest_complete, (MPI_Request request));
FARSIDE_FUNCTION(int, Grequest_start,
                 (MPI_Grequest_query_function * query_fn, MPI_Grequest_free_function *free_fn,
                  MPI_Grequest_cancel_function *cancel_fn, void *extra_state,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Group_compare, (MPI_Group group1, MPI_Group group2, int *result));
FARSIDE_FUNCTION(int, Group_difference, (MPI_Group group1, MPI_Group group2, MPI_Group *newgroup));
FARSIDE_FUNCTION(int, Group_excl, (MPI_Group group, int n, const int ranks[], MPI_Group *newgroup));
FARSIDE_FUNCTION(int, Group_free, (MPI_Group * group));
FARSIDE_FUNCTION(int, Group_from_session_pset,
                 (MPI_Session session, const char *pset_name, MPI_Group *newgroup));
FARSIDE_FUNCTION(MPI_Group, Group_fromint, (int group));
FARSIDE_FUNCTION(int, Group_incl, (MPI_Group group, int n, const int ranks[], MPI_Group *newgroup));
FARSIDE_FUNCTION(int, Group_intersection,
                 (MPI_Group group1, MPI_Group group2, MPI_Group *newgroup));
FARSIDE_FUNCTION(int, Group_range_excl,
                 (MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup));
FARSIDE_FUNCTION(int, Group_range_incl,
                 (MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup));
FARSIDE_FUNCTION(int, Group_rank, (MPI_Group group, int *rank));
FARSIDE_FUNCTION(int, Group_size, (MPI_Group group, int *size));
FARSIDE_FUNCTION(int, Group_toint, (MPI_Group group));
FARSIDE_FUNCTION(int, Group_translate_ranks,
                 (MPI_Group group1, int n, const int ranks1[], MPI_Group group2, int ranks2[]));
FARSIDE_FUNCTION(int, Group_union, (MPI_Group group1, MPI_Group group2, MPI_Group *newgroup));
FARSIDE_FUNCTION(int, Iallgather,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Iallgather_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Iallgatherv,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Iallgatherv_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Iallreduce,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Iallreduce_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ialltoall,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ialltoall_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ialltoallv,
                 (const void *sendbuf, const int sendcounts[], const int sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                  MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ialltoallv_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Ialltoallw,
                 (const void *sendbuf, const int sendcounts[], const int sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                  const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Ialltoallw_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Ibarrier, (MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ibcast,
                 (void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Ibcast_c,
                 (void *buffer, MPI_Count count, MPI_Datatype datatype, int root, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Ibsend,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ibsend_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Iexscan,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Iexscan_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Igather,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Igather_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Igatherv,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Igatherv_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
                  int root, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Improbe,
                 (int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, Imrecv,
                 (void *buf, int count, MPI_Datatype datatype, MPI_Message *message,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Imrecv_c,
                 (void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Ineighbor_allgather,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ineighbor_allgather_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ineighbor_allgatherv,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Ineighbor_allgatherv_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ineighbor_alltoall,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ineighbor_alltoall_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ineighbor_alltoallv,
                 (const void *sendbuf, const int sendcounts[], const int sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                  MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ineighbor_alltoallv_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Ineighbor_alltoallw,
                 (const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                  const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Ineighbor_alltoallw_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Info_create, (MPI_Info * info));
FARSIDE_FUNCTION(int, Info_create_env, (int argc, char *argv[], MPI_Info *info));
FARSIDE_FUNCTION(int, Info_delete, (MPI_Info info, const char *key));
FARSIDE_FUNCTION(int, Info_dup, (MPI_Info info, MPI_Info *newinfo));
FARSIDE_FUNCTION(int, Info_free, (MPI_Info * info));
FARSIDE_FUNCTION(MPI_Info, Info_fromint, (int info));
FARSIDE_FUNCTION(int, Info_get,
                 (MPI_Info info, const char *key, int valuelen, char *value, int *flag));
FARSIDE_FUNCTION(int, Info_get_nkeys, (MPI_Info info, int *nkeys));
FARSIDE_FUNCTION(int, Info_get_nthkey, (MPI_Info info, int n, char *key));
FARSIDE_FUNCTION(int, Info_get_string,
                 (MPI_Info info, const char *key, int *buflen, char *value, int *flag));
FARSIDE_FUNCTION(int, Info_get_valuelen,
                 (MPI_Info info, const char *key, int *valuelen, int *flag));
FARSIDE_FUNCTION(int, Info_set, (MPI_Info info, const char *key, const char *value));
FARSIDE_FUNCTION(int, Info_toint, (MPI_Info info));
FARSIDE_FUNCTION(int, Init, (int *argc, char ***argv));
FARSIDE_FUNCTION(int, Init_thread, (int *argc, char ***argv, int required, int *provided));
FARSIDE_FUNCTION(int, Initialized, (int *flag));
FARSIDE_FUNCTION(int, Intercomm_create,
                 (MPI_Comm local_comm, int local_leader, MPI_Comm peer_comm, int remote_leader,
                  int tag, MPI_Comm *newintercomm));
FARSIDE_FUNCTION(int, Intercomm_create_from_groups,
                 (MPI_Group local_group, int local_leader, MPI_Group remote_group,
                  int remote_leader, const char *stringtag, MPI_Info info,
                  MPI_Errhandler errhandler, MPI_Comm *newintercomm));
FARSIDE_FUNCTION(int, Intercomm_merge, (MPI_Comm intercomm, int high, MPI_Comm *newintracomm));
FARSIDE_FUNCTION(int, Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status));
FARSIDE_FUNCTION(int, Irecv,
                 (void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Irecv_c,
                 (void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ireduce,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  int root, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ireduce_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, int root, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ireduce_scatter,
                 (const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ireduce_scatter_block,
                 (const void *sendbuf, void *recvbuf, int recvcount, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ireduce_scatter_block_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count recvcount, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ireduce_scatter_c,
                 (const void *sendbuf, void *recvbuf, const MPI_Count recvcounts[],
                  MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Irsend,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Irsend_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Is_thread_main, (int *flag));
FARSIDE_FUNCTION(int, Iscan,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Iscan_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Iscatter,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Iscatter_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Iscatterv,
                 (const void *sendbuf, const int sendcounts[], const int displs[],
                  MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype,
                  int root, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Iscatterv_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint displs[],
                  MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int root, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Isend,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Isend_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Isendrecv,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                  void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Isendrecv_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, int dest,
                  int sendtag, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int source, int recvtag, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Isendrecv_replace,
                 (void *buf, int count, MPI_Datatype datatype, int dest, int sendtag, int source,
                  int recvtag, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Isendrecv_replace_c,
                 (void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int sendtag,
                  int source, int recvtag, MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Issend,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Issend_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Keyval_create,
                 (MPI_Copy_function * copy_fn, MPI_Delete_function *delete_fn, int *keyval,
                  void *extra_state));
FARSIDE_FUNCTION(int, Keyval_free, (int *keyval));
FARSIDE_FUNCTION(int, Lookup_name, (const char *service_name, MPI_Info info, char *port_name));
FARSIDE_FUNCTION(MPI_Message, Message_fromint, (int message));
FARSIDE_FUNCTION(int, Message_toint, (MPI_Message message));
FARSIDE_FUNCTION(int, Mprobe,
                 (int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status));
FARSIDE_FUNCTION(int, Mrecv,
                 (void *buf, int count, MPI_Datatype datatype, MPI_Message *message,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, Mrecv_c,
                 (void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, Neighbor_allgather,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Neighbor_allgather_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Neighbor_allgather_init,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Neighbor_allgather_init_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Neighbor_allgatherv,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const int recvcounts[], const int displs[], MPI_Datatype recvtype,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Neighbor_allgatherv_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Neighbor_allgatherv_init,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm,
                  MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Neighbor_allgatherv_init_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype,
                  MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Neighbor_alltoall,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Neighbor_alltoall_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Neighbor_alltoall_init,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Neighbor_alltoall_init_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Neighbor_alltoallv,
                 (const void *sendbuf, const int sendcounts[], const int sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                  MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Neighbor_alltoallv_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Neighbor_alltoallv_init,
                 (const void *sendbuf, const int sendcounts[], const int sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                  MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Neighbor_alltoallv_init_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Neighbor_alltoallw,
                 (const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                  const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm));
FARSIDE_FUNCTION(int, Neighbor_alltoallw_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm));
FARSIDE_FUNCTION(int, Neighbor_alltoallw_init,
                 (const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                  const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                  MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Neighbor_alltoallw_init_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const MPI_Count recvcounts[],
                  const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                  MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Op_commutative, (MPI_Op op, int *commute));
FARSIDE_FUNCTION(int, Op_create, (MPI_User_function * user_fn, int commute, MPI_Op *op));
FARSIDE_FUNCTION(int, Op_create_c, (MPI_User_function_c * user_fn, int commute, MPI_Op *op));
FARSIDE_FUNCTION(int, Op_free, (MPI_Op * op));
FARSIDE_FUNCTION(MPI_Op, Op_fromint, (int op));
FARSIDE_FUNCTION(int, Op_toint, (MPI_Op op));
FARSIDE_FUNCTION(int, Open_port, (MPI_Info info, char *port_name));
FARSIDE_FUNCTION(int, Pack,
                 (const void *inbuf, int incount, MPI_Datatype datatype, void *outbuf, int outsize,
                  int *position, MPI_Comm comm));
FARSIDE_FUNCTION(int, Pack_c,
                 (const void *inbuf, MPI_Count incount, MPI_Datatype datatype, void *outbuf,
                  MPI_Count outsize, MPI_Count *position, MPI_Comm comm));
FARSIDE_FUNCTION(int, Pack_external,
                 (const char *datarep, const void *inbuf, int incount, MPI_Datatype datatype,
                  void *outbuf, MPI_Aint outsize, MPI_Aint *position));
FARSIDE_FUNCTION(int, Pack_external_c,
                 (const char *datarep, const void *inbuf, MPI_Count incount, MPI_Datatype datatype,
                  void *outbuf, MPI_Count outsize, MPI_Count *position));
FARSIDE_FUNCTION(int, Pack_external_size,
                 (const char *datarep, int incount, MPI_Datatype datatype, MPI_Aint *size));
FARSIDE_FUNCTION(int, Pack_external_size_c,
                 (const char *datarep, MPI_Count incount, MPI_Datatype datatype, MPI_Count *size));
FARSIDE_FUNCTION(int, Pack_size, (int incount, MPI_Datatype datatype, MPI_Comm comm, int *size));
FARSIDE_FUNCTION(int, Pack_size_c,
                 (MPI_Count incount, MPI_Datatype datatype, MPI_Comm comm, MPI_Count *size));
FARSIDE_FUNCTION(int, Parrived, (MPI_Request request, int partition, int *flag));
FARSIDE_FUNCTION(int, Pcontrol, (const int level, ...));
FARSIDE_FUNCTION(int, Pready, (int partition, MPI_Request request));
FARSIDE_FUNCTION(int, Pready_list,
                 (int length, const int array_of_partitions[], MPI_Request request));
FARSIDE_FUNCTION(int, Pready_range, (int partition_low, int partition_high, MPI_Request request));
FARSIDE_FUNCTION(int, Precv_init,
                 (void *buf, int partitions, int count, MPI_Datatype datatype, int source, int tag,
                  MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Precv_init_c,
                 (void *buf, int partitions, MPI_Count count, MPI_Datatype datatype, int source,
                  int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Probe, (int source, int tag, MPI_Comm comm, MPI_Status *status));
FARSIDE_FUNCTION(int, Psend_init,
                 (const void *buf, int partitions, int count, MPI_Datatype datatype, int dest,
                  int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Psend_init_c,
                 (const void *buf, int partitions, MPI_Count count, MPI_Datatype datatype, int dest,
                  int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Publish_name,
                 (const char *service_name, MPI_Info info, const char *port_name));
FARSIDE_FUNCTION(int, Put,
                 (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, int target_count,
                  MPI_Datatype target_datatype, MPI_Win win));
FARSIDE_FUNCTION(int, Put_c,
                 (const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                  MPI_Datatype target_datatype, MPI_Win win));
FARSIDE_FUNCTION(int, Query_thread, (int *provided));
FARSIDE_FUNCTION(int, Raccumulate,
                 (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, int target_count,
                  MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request));
FARSIDE_FUNCTION(int, Raccumulate_c,
                 (const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                  MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request));
FARSIDE_FUNCTION(int, Recv,
                 (void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, Recv_c,
                 (void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                  MPI_Comm comm, MPI_Status *status));
FARSIDE_FUNCTION(int, Recv_init,
                 (void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Recv_init_c,
                 (void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Reduce,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Reduce_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Reduce_init,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  int root, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Reduce_init_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, int root, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Reduce_local,
                 (const void *inbuf, void *inoutbuf, int count, MPI_Datatype datatype, MPI_Op op));
FARSIDE_FUNCTION(int, Reduce_local_c,
                 (const void *inbuf, void *inoutbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op));
FARSIDE_FUNCTION(int, Reduce_scatter,
                 (const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm));
FARSIDE_FUNCTION(int, Reduce_scatter_block,
                 (const void *sendbuf, void *recvbuf, int recvcount, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm));
FARSIDE_FUNCTION(int, Reduce_scatter_block_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count recvcount, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm));
FARSIDE_FUNCTION(int, Reduce_scatter_block_init,
                 (const void *sendbuf, void *recvbuf, int recvcount, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Reduce_scatter_block_init_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count recvcount, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Reduce_scatter_c,
                 (const void *sendbuf, void *recvbuf, const MPI_Count recvcounts[],
                  MPI_Datatype datatype, MPI_Op op, MPI_Comm comm));
FARSIDE_FUNCTION(int, Reduce_scatter_init,
                 (const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Reduce_scatter_init_c,
                 (const void *sendbuf, void *recvbuf, const MPI_Count recvcounts[],
                  MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Register_datarep,
                 (const char *datarep, MPI_Datarep_conversion_function *read_conversion_fn,
                  MPI_Datarep_conversion_function *write_conversion_fn,
                  MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state));
FARSIDE_FUNCTION(int, Register_datarep_c,
                 (const char *datarep, MPI_Datarep_conversion_function_c *read_conversion_fn,
                  MPI_Datarep_conversion_function_c *write_conversion_fn,
                  MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state));
FARSIDE_FUNCTION(int, Remove_error_class, (int errorclass));
FARSIDE_FUNCTION(int, Remove_error_code, (int errorcode));
FARSIDE_FUNCTION(int, Remove_error_string, (int errorcode));
FARSIDE_FUNCTION(int, Request_free, (MPI_Request * request));
FARSIDE_FUNCTION(MPI_Request, Request_fromint, (int request));
FARSIDE_FUNCTION(int, Request_get_status, (MPI_Request request, int *flag, MPI_Status *status));
FARSIDE_FUNCTION(int, Request_get_status_all,
                 (int count, const MPI_Request array_of_requests[], int *flag,
                  MPI_Status *array_of_statuses));
FARSIDE_FUNCTION(int, Request_get_status_any,
                 (int count, const MPI_Request array_of_requests[], int *index, int *flag,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, Request_get_status_some,
                 (int incount, const MPI_Request array_of_requests[], int *outcount,
                  int array_of_indices[], MPI_Status *array_of_statuses));
FARSIDE_FUNCTION(int, Request_toint, (MPI_Request request));
FARSIDE_FUNCTION(int, Rget,
                 (void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, int target_count,
                  MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request));
FARSIDE_FUNCTION(int, Rget_accumulate,
                 (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                  void *result_addr, int result_count, MPI_Datatype result_datatype,
                  int target_rank, MPI_Aint target_disp, int target_count,
                  MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request));
FARSIDE_FUNCTION(int, Rget_accumulate_c,
                 (const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                  void *result_addr, MPI_Count result_count, MPI_Datatype result_datatype,
                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                  MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request));
FARSIDE_FUNCTION(int, Rget_c,
                 (void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                  MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request));
FARSIDE_FUNCTION(int, Rput,
                 (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, int target_count,
                  MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request));
FARSIDE_FUNCTION(int, Rput_c,
                 (const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                  MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request));
FARSIDE_FUNCTION(int, Rsend,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Rsend_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Rsend_init,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Rsend_init_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Scan,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Scan_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm));
FARSIDE_FUNCTION(int, Scan_init,
                 (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Scan_init_c,
                 (const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Scatter,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Scatter_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Scatter_init,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request));
FARSIDE_FUNCTION(int, Scatter_init_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                  MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Scatterv,
                 (const void *sendbuf, const int sendcounts[], const int displs[],
                  MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype,
                  int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Scatterv_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint displs[],
                  MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int root, MPI_Comm comm));
FARSIDE_FUNCTION(int, Scatterv_init,
                 (const void *sendbuf, const int sendcounts[], const int displs[],
                  MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype,
                  int root, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Scatterv_init_c,
                 (const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint displs[],
                  MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int root, MPI_Comm comm, MPI_Info info, MPI_Request *request));
FARSIDE_FUNCTION(int, Send,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Send_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Send_init,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Send_init_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Sendrecv,
                 (const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                  void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                  MPI_Comm comm, MPI_Status *status));
FARSIDE_FUNCTION(int, Sendrecv_c,
                 (const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, int dest,
                  int sendtag, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int source, int recvtag, MPI_Comm comm, MPI_Status *status));
FARSIDE_FUNCTION(int, Sendrecv_replace,
                 (void *buf, int count, MPI_Datatype datatype, int dest, int sendtag, int source,
                  int recvtag, MPI_Comm comm, MPI_Status *status));
FARSIDE_FUNCTION(int, Sendrecv_replace_c,
                 (void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int sendtag,
                  int source, int recvtag, MPI_Comm comm, MPI_Status *status));
FARSIDE_FUNCTION(int, Session_attach_buffer, (MPI_Session session, void *buffer, int size));
FARSIDE_FUNCTION(int, Session_attach_buffer_c, (MPI_Session session, void *buffer, MPI_Count size));
FARSIDE_FUNCTION(int, Session_call_errhandler, (MPI_Session session, int errorcode));
FARSIDE_FUNCTION(int, Session_create_errhandler,
                 (MPI_Session_errhandler_function * session_errhandler_fn,
                  MPI_Errhandler *errhandler));
FARSIDE_FUNCTION(int, Session_detach_buffer, (MPI_Session session, void *buffer_addr, int *size));
FARSIDE_FUNCTION(int, Session_detach_buffer_c,
                 (MPI_Session session, void *buffer_addr, MPI_Count *size));
FARSIDE_FUNCTION(int, Session_finalize, (MPI_Session * session));
FARSIDE_FUNCTION(int, Session_flush_buffer, (MPI_Session session));
FARSIDE_FUNCTION(MPI_Session, Session_fromint, (int session));
FARSIDE_FUNCTION(int, Session_get_errhandler, (MPI_Session session, MPI_Errhandler *errhandler));
FARSIDE_FUNCTION(int, Session_get_info, (MPI_Session session, MPI_Info *info_used));
FARSIDE_FUNCTION(int, Session_get_nth_pset,
                 (MPI_Session session, MPI_Info info, int n, int *pset_len, char *pset_name));
FARSIDE_FUNCTION(int, Session_get_num_psets,
                 (MPI_Session session, MPI_Info info, int *npset_names));
FARSIDE_FUNCTION(int, Session_get_pset_info,
                 (MPI_Session session, const char *pset_name, MPI_Info *info));
FARSIDE_FUNCTION(int, Session_iflush_buffer, (MPI_Session session, MPI_Request *request));
FARSIDE_FUNCTION(int, Session_init,
                 (MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session));
FARSIDE_FUNCTION(int, Session_set_errhandler, (MPI_Session session, MPI_Errhandler errhandler));
FARSIDE_FUNCTION(int, Session_toint, (MPI_Session session));
FARSIDE_FUNCTION(int, Ssend,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Ssend_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm));
FARSIDE_FUNCTION(int, Ssend_init,
                 (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Ssend_init_c,
                 (const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request));
FARSIDE_FUNCTION(int, Start, (MPI_Request * request));
FARSIDE_FUNCTION(int, Startall, (int count, MPI_Request array_of_requests[]));
FARSIDE_FUNCTION(int, Status_get_error, (const MPI_Status *status, int *error));
FARSIDE_FUNCTION(int, Status_get_source, (const MPI_Status *status, int *source));
FARSIDE_FUNCTION(int, Status_get_tag, (const MPI_Status *status, int *tag));
FARSIDE_FUNCTION(int, Status_set_cancelled, (MPI_Status * status, int flag));
FARSIDE_FUNCTION(int, Status_set_elements, (MPI_Status * status, MPI_Datatype datatype, int count));
FARSIDE_FUNCTION(int, Status_set_elements_c,
                 (MPI_Status * status, MPI_Datatype datatype, MPI_Count count));
FARSIDE_FUNCTION(int, Status_set_elements_x,
                 (MPI_Status * status, MPI_Datatype datatype, MPI_Count count));
FARSIDE_FUNCTION(int, Status_set_error, (MPI_Status * status, int error));
FARSIDE_FUNCTION(int, Status_set_source, (MPI_Status * status, int source));
FARSIDE_FUNCTION(int, Status_set_tag, (MPI_Status * status, int tag));
FARSIDE_FUNCTION(int, T_category_changed, (int *update_number));
FARSIDE_FUNCTION(int, T_category_get_categories, (int cat_index, int len, int indices[]));
FARSIDE_FUNCTION(int, T_category_get_cvars, (int cat_index, int len, int indices[]));
FARSIDE_FUNCTION(int, T_category_get_events, (int cat_index, int len, int indices[]));
FARSIDE_FUNCTION(int, T_category_get_index, (const char *name, int *cat_index));
FARSIDE_FUNCTION(int, T_category_get_info,
                 (int cat_index, char *name, int *name_len, char *desc, int *desc_len,
                  int *num_cvars, int *num_pvars, int *num_categories));
FARSIDE_FUNCTION(int, T_category_get_num, (int *num_cat));
FARSIDE_FUNCTION(int, T_category_get_num_events, (int cat_index, int *num_events));
FARSIDE_FUNCTION(int, T_category_get_pvars, (int cat_index, int len, int indices[]));
FARSIDE_FUNCTION(int, T_cvar_get_index, (const char *name, int *cvar_index));
FARSIDE_FUNCTION(int, T_cvar_get_info,
                 (int cvar_index, char *name, int *name_len, int *verbosity, MPI_Datatype *datatype,
                  MPI_T_enum *enumtype, char *desc, int *desc_len, int *bind, int *scope));
FARSIDE_FUNCTION(int, T_cvar_get_num, (int *num_cvar));
FARSIDE_FUNCTION(int, T_cvar_handle_alloc,
                 (int cvar_index, void *obj_handle, MPI_T_cvar_handle *handle, int *count));
FARSIDE_FUNCTION(int, T_cvar_handle_free, (MPI_T_cvar_handle * handle));
FARSIDE_FUNCTION(int, T_cvar_read, (MPI_T_cvar_handle handle, void *buf));
FARSIDE_FUNCTION(int, T_cvar_write, (MPI_T_cvar_handle handle, const void *buf));
FARSIDE_FUNCTION(int, T_enum_get_info, (MPI_T_enum enumtype, int *num, char *name, int *name_len));
FARSIDE_FUNCTION(int, T_enum_get_item,
                 (MPI_T_enum enumtype, int index, int *value, char *name, int *name_len));
FARSIDE_FUNCTION(int, T_event_callback_get_info,
                 (MPI_T_event_registration event_registration, MPI_T_cb_safety cb_safety,
                  MPI_Info *info_used));
FARSIDE_FUNCTION(int, T_event_callback_set_info,
                 (MPI_T_event_registration event_registration, MPI_T_cb_safety cb_safety,
                  MPI_Info info));
FARSIDE_FUNCTION(int, T_event_copy, (MPI_T_event_instance event_instance, void *buffer));
FARSIDE_FUNCTION(int, T_event_get_index, (const char *name, int *event_index));
FARSIDE_FUNCTION(int, T_event_get_info,
                 (int event_index, char *name, int *name_len, int *verbosity,
                  MPI_Datatype array_of_datatypes[], MPI_Aint array_of_displacements[],
                  int *num_elements, MPI_T_enum *enumtype, MPI_Info *info, char *desc,
                  int *desc_len, int *bind));
FARSIDE_FUNCTION(int, T_event_get_num, (int *num_events));
FARSIDE_FUNCTION(int, T_event_get_source, (MPI_T_event_instance event_instance, int *source_index));
FARSIDE_FUNCTION(int, T_event_get_timestamp,
                 (MPI_T_event_instance event_instance, MPI_Count *event_timestamp));
FARSIDE_FUNCTION(int, T_event_handle_alloc,
                 (int event_index, void *obj_handle, MPI_Info info,
                  MPI_T_event_registration *event_registration));
FARSIDE_FUNCTION(int, T_event_handle_free,
                 (MPI_T_event_registration event_registration, void *user_data,
                  MPI_T_event_free_cb_function free_cb_function));
FARSIDE_FUNCTION(int, T_event_handle_get_info,
                 (MPI_T_event_registration event_registration, MPI_Info *info_used));
FARSIDE_FUNCTION(int, T_event_handle_set_info,
                 (MPI_T_event_registration event_registration, MPI_Info info));
FARSIDE_FUNCTION(int, T_event_read,
                 (MPI_T_event_instance event_instance, int element_index, void *buffer));
FARSIDE_FUNCTION(int, T_event_register_callback,
                 (MPI_T_event_registration event_registration, MPI_T_cb_safety cb_safety,
                  MPI_Info info, void *user_data, MPI_T_event_cb_function event_cb_function));
FARSIDE_FUNCTION(int, T_event_set_dropped_handler,
                 (MPI_T_event_registration event_registration,
                  MPI_T_event_dropped_cb_function dropped_cb_function));
FARSIDE_FUNCTION(int, T_finalize, (void));
FARSIDE_FUNCTION(int, T_init_thread, (int required, int *provided));
FARSIDE_FUNCTION(int, T_pvar_get_index, (const char *name, int var_class, int *pvar_index));
FARSIDE_FUNCTION(int, T_pvar_get_info,
                 (int pvar_index, char *name, int *name_len, int *verbosity, int *var_class,
                  MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                  int *bind, int *readonly, int *continuous, int *atomic));
FARSIDE_FUNCTION(int, T_pvar_get_num, (int *num_pvar));
FARSIDE_FUNCTION(int, T_pvar_handle_alloc,
                 (MPI_T_pvar_session session, int pvar_index, void *obj_handle,
                  MPI_T_pvar_handle *handle, int *count));
FARSIDE_FUNCTION(int, T_pvar_handle_free, (MPI_T_pvar_session session, MPI_T_pvar_handle *handle));
FARSIDE_FUNCTION(int, T_pvar_read,
                 (MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf));
FARSIDE_FUNCTION(int, T_pvar_readreset,
                 (MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf));
FARSIDE_FUNCTION(int, T_pvar_reset, (MPI_T_pvar_session session, MPI_T_pvar_handle handle));
FARSIDE_FUNCTION(int, T_pvar_session_create, (MPI_T_pvar_session * session));
FARSIDE_FUNCTION(int, T_pvar_session_free, (MPI_T_pvar_session * session));
FARSIDE_FUNCTION(int, T_pvar_start, (MPI_T_pvar_session session, MPI_T_pvar_handle handle));
FARSIDE_FUNCTION(int, T_pvar_stop, (MPI_T_pvar_session session, MPI_T_pvar_handle handle));
FARSIDE_FUNCTION(int, T_pvar_write,
                 (MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void *buf));
FARSIDE_FUNCTION(int, T_source_get_info,
                 (int source_index, char *name, int *name_len, char *desc, int *desc_len,
                  MPI_T_source_order *ordering, MPI_Count *ticks_per_second, MPI_Count *max_ticks,
                  MPI_Info *info));
FARSIDE_FUNCTION(int, T_source_get_num, (int *num_sources));
FARSIDE_FUNCTION(int, T_source_get_timestamp, (int source_index, MPI_Count *timestamp));
FARSIDE_FUNCTION(int, Test, (MPI_Request * request, int *flag, MPI_Status *status));
FARSIDE_FUNCTION(int, Test_cancelled, (const MPI_Status *status, int *flag));
FARSIDE_FUNCTION(int, Testall,
                 (int count, MPI_Request array_of_requests[], int *flag,
                  MPI_Status *array_of_statuses));
FARSIDE_FUNCTION(int, Testany,
                 (int count, MPI_Request array_of_requests[], int *index, int *flag,
                  MPI_Status *status));
FARSIDE_FUNCTION(int, Testsome,
                 (int incount, MPI_Request array_of_requests[], int *outcount,
                  int array_of_indices[], MPI_Status *array_of_statuses));
FARSIDE_FUNCTION(int, Topo_test, (MPI_Comm comm, int *status));
FARSIDE_FUNCTION(int, Type_commit, (MPI_Datatype * datatype));
FARSIDE_FUNCTION(int, Type_contiguous, (int count, MPI_Datatype oldtype, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_contiguous_c,
                 (MPI_Count count, MPI_Datatype oldtype, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_darray,
                 (int size, int rank, int ndims, const int array_of_gsizes[],
                  const int array_of_distribs[], const int array_of_dargs[],
                  const int array_of_psizes[], int order, MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_darray_c,
                 (int size, int rank, int ndims, const MPI_Count array_of_gsizes[],
                  const int array_of_distribs[], const int array_of_dargs[],
                  const int array_of_psizes[], int order, MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_f90_complex, (int p, int r, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_f90_integer, (int r, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_f90_real, (int p, int r, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_hindexed,
                 (int count, const int array_of_blocklengths[],
                  const MPI_Aint array_of_displacements[], MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_hindexed_block,
                 (int count, int blocklength, const MPI_Aint array_of_displacements[],
                  MPI_Datatype oldtype, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_hindexed_block_c,
                 (MPI_Count count, MPI_Count blocklength, const MPI_Count array_of_displacements[],
                  MPI_Datatype oldtype, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_hindexed_c,
                 (MPI_Count count, const MPI_Count array_of_blocklengths[],
                  const MPI_Count array_of_displacements[], MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_hvector,
                 (int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_hvector_c,
                 (MPI_Count count, MPI_Count blocklength, MPI_Count stride, MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_indexed_block,
                 (int count, int blocklength, const int array_of_displacements[],
                  MPI_Datatype oldtype, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_indexed_block_c,
                 (MPI_Count count, MPI_Count blocklength, const MPI_Count array_of_displacements[],
                  MPI_Datatype oldtype, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_keyval,
                 (MPI_Type_copy_attr_function * type_copy_attr_fn,
                  MPI_Type_delete_attr_function *type_delete_attr_fn, int *type_keyval,
                  void *extra_state));
FARSIDE_FUNCTION(int, Type_create_resized,
                 (MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_resized_c,
                 (MPI_Datatype oldtype, MPI_Count lb, MPI_Count extent, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_struct,
                 (int count, const int array_of_blocklengths[],
                  const MPI_Aint array_of_displacements[], const MPI_Datatype array_of_types[],
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_struct_c,
                 (MPI_Count count, const MPI_Count array_of_blocklengths[],
                  const MPI_Count array_of_displacements[], const MPI_Datatype array_of_types[],
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_subarray,
                 (int ndims, const int array_of_sizes[], const int array_of_subsizes[],
                  const int array_of_starts[], int order, MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_create_subarray_c,
                 (int ndims, const MPI_Count array_of_sizes[], const MPI_Count array_of_subsizes[],
                  const MPI_Count array_of_starts[], int order, MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_delete_attr, (MPI_Datatype datatype, int type_keyval));
FARSIDE_FUNCTION(int, Type_dup, (MPI_Datatype oldtype, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_free, (MPI_Datatype * datatype));
FARSIDE_FUNCTION(int, Type_free_keyval, (int *type_keyval));
FARSIDE_FUNCTION(MPI_Datatype, Type_fromint, (int datatype));
FARSIDE_FUNCTION(int, Type_get_attr,
                 (MPI_Datatype datatype, int type_keyval, void *attribute_val, int *flag));
FARSIDE_FUNCTION(int, Type_get_contents,
                 (MPI_Datatype datatype, int max_integers, int max_addresses, int max_datatypes,
                  int array_of_integers[], MPI_Aint array_of_addresses[],
                  MPI_Datatype array_of_datatypes[]));
FARSIDE_FUNCTION(int, Type_get_contents_c,
                 (MPI_Datatype datatype, MPI_Count max_integers, MPI_Count max_addresses,
                  MPI_Count max_large_counts, MPI_Count max_datatypes, int array_of_integers[],
                  MPI_Aint array_of_addresses[], MPI_Count array_of_large_counts[],
                  MPI_Datatype array_of_datatypes[]));
FARSIDE_FUNCTION(int, Type_get_envelope,
                 (MPI_Datatype datatype, int *num_integers, int *num_addresses, int *num_datatypes,
                  int *combiner));
FARSIDE_FUNCTION(int, Type_get_envelope_c,
                 (MPI_Datatype datatype, MPI_Count *num_integers, MPI_Count *num_addresses,
                  MPI_Count *num_large_counts, MPI_Count *num_datatypes, int *combiner));
FARSIDE_FUNCTION(int, Type_get_extent, (MPI_Datatype datatype, MPI_Aint *lb, MPI_Aint *extent));
FARSIDE_FUNCTION(int, Type_get_extent_c, (MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent));
FARSIDE_FUNCTION(int, Type_get_extent_x, (MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent));
FARSIDE_FUNCTION(int, Type_get_name, (MPI_Datatype datatype, char *type_name, int *resultlen));
FARSIDE_FUNCTION(int, Type_get_true_extent,
                 (MPI_Datatype datatype, MPI_Aint *true_lb, MPI_Aint *true_extent));
FARSIDE_FUNCTION(int, Type_get_true_extent_c,
                 (MPI_Datatype datatype, MPI_Count *true_lb, MPI_Count *true_extent));
FARSIDE_FUNCTION(int, Type_get_true_extent_x,
                 (MPI_Datatype datatype, MPI_Count *true_lb, MPI_Count *true_extent));
FARSIDE_FUNCTION(int, Type_get_value_index,
                 (MPI_Datatype value_type, MPI_Datatype index_type, MPI_Datatype *pair_type));
FARSIDE_FUNCTION(int, Type_indexed,
                 (int count, const int array_of_blocklengths[], const int array_of_displacements[],
                  MPI_Datatype oldtype, MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_indexed_c,
                 (MPI_Count count, const MPI_Count array_of_blocklengths[],
                  const MPI_Count array_of_displacements[], MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_match_size, (int typeclass, int size, MPI_Datatype *datatype));
FARSIDE_FUNCTION(int, Type_set_attr, (MPI_Datatype datatype, int type_keyval, void *attribute_val));
FARSIDE_FUNCTION(int, Type_set_name, (MPI_Datatype datatype, const char *type_name));
FARSIDE_FUNCTION(int, Type_size, (MPI_Datatype datatype, int *size));
FARSIDE_FUNCTION(int, Type_size_c, (MPI_Datatype datatype, MPI_Count *size));
FARSIDE_FUNCTION(int, Type_size_x, (MPI_Datatype datatype, MPI_Count *size));
FARSIDE_FUNCTION(int, Type_toint, (MPI_Datatype datatype));
FARSIDE_FUNCTION(int, Type_vector,
                 (int count, int blocklength, int stride, MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Type_vector_c,
                 (MPI_Count count, MPI_Count blocklength, MPI_Count stride, MPI_Datatype oldtype,
                  MPI_Datatype *newtype));
FARSIDE_FUNCTION(int, Unpack,
                 (const void *inbuf, int insize, int *position, void *outbuf, int outcount,
                  MPI_Datatype datatype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Unpack_c,
                 (const void *inbuf, MPI_Count insize, MPI_Count *position, void *outbuf,
                  MPI_Count outcount, MPI_Datatype datatype, MPI_Comm comm));
FARSIDE_FUNCTION(int, Unpack_external,
                 (const char datarep[], const void *inbuf, MPI_Aint insize, MPI_Aint *position,
                  void *outbuf, int outcount, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, Unpack_external_c,
                 (const char datarep[], const void *inbuf, MPI_Count insize, MPI_Count *position,
                  void *outbuf, MPI_Count outcount, MPI_Datatype datatype));
FARSIDE_FUNCTION(int, Unpublish_name,
                 (const char *service_name, MPI_Info info, const char *port_name));
FARSIDE_FUNCTION(int, Wait, (MPI_Request * request, MPI_Status *status));
FARSIDE_FUNCTION(int, Waitall,
                 (int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses));
FARSIDE_FUNCTION(int, Waitany,
                 (int count, MPI_Request array_of_requests[], int *index, MPI_Status *status));
FARSIDE_FUNCTION(int, Waitsome,
                 (int incount, MPI_Request array_of_requests[], int *outcount,
                  int array_of_indices[], MPI_Status *array_of_statuses));
FARSIDE_FUNCTION(int, Win_allocate,
                 (MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                  MPI_Win *win));
FARSIDE_FUNCTION(int, Win_allocate_c,
                 (MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                  MPI_Win *win));
FARSIDE_FUNCTION(int, Win_allocate_shared,
                 (MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                  MPI_Win *win));
FARSIDE_FUNCTION(int, Win_allocate_shared_c,
                 (MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                  MPI_Win *win));
FARSIDE_FUNCTION(int, Win_attach, (MPI_Win win, void *base, MPI_Aint size));
FARSIDE_FUNCTION(int, Win_call_errhandler, (MPI_Win win, int errorcode));
FARSIDE_FUNCTION(int, Win_complete, (MPI_Win win));
FARSIDE_FUNCTION(int, Win_create,
                 (void *base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                  MPI_Win *win));
FARSIDE_FUNCTION(int, Win_create_c,
                 (void *base, MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm,
                  MPI_Win *win));
FARSIDE_FUNCTION(int, Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win *win));
FARSIDE_FUNCTION(int, Win_create_errhandler,
                 (MPI_Win_errhandler_function * win_errhandler_fn, MPI_Errhandler *errhandler));
FARSIDE_FUNCTION(int, Win_create_keyval,
                 (MPI_Win_copy_attr_function * win_copy_attr_fn,
                  MPI_Win_delete_attr_function *win_delete_attr_fn, int *win_keyval,
                  void *extra_state));
FARSIDE_FUNCTION(int, Win_delete_attr, (MPI_Win win, int win_keyval));
FARSIDE_FUNCTION(int, Win_detach, (MPI_Win win, const void *base));
FARSIDE_FUNCTION(int, Win_fence, (int assert, MPI_Win win));
FARSIDE_FUNCTION(int, Win_flush, (int rank, MPI_Win win));
FARSIDE_FUNCTION(int, Win_flush_all, (MPI_Win win));
FARSIDE_FUNCTION(int, Win_flush_local, (int rank, MPI_Win win));
FARSIDE_FUNCTION(int, Win_flush_local_all, (MPI_Win win));
FARSIDE_FUNCTION(int, Win_free, (MPI_Win * win));
FARSIDE_FUNCTION(int, Win_free_keyval, (int *win_keyval));
FARSIDE_FUNCTION(MPI_Win, Win_fromint, (int win));
FARSIDE_FUNCTION(int, Win_get_attr, (MPI_Win win, int win_keyval, void *attribute_val, int *flag));
FARSIDE_FUNCTION(int, Win_get_errhandler, (MPI_Win win, MPI_Errhandler *errhandler));
FARSIDE_FUNCTION(int, Win_get_group, (MPI_Win win, MPI_Group *group));
FARSIDE_FUNCTION(int, Win_get_info, (MPI_Win win, MPI_Info *info_used));
FARSIDE_FUNCTION(int, Win_get_name, (MPI_Win win, char *win_name, int *resultlen));
FARSIDE_FUNCTION(int, Win_lock, (int lock_type, int rank, int assert, MPI_Win win));
FARSIDE_FUNCTION(int, Win_lock_all, (int assert, MPI_Win win));
FARSIDE_FUNCTION(int, Win_post, (MPI_Group group, int assert, MPI_Win win));
FARSIDE_FUNCTION(int, Win_set_attr, (MPI_Win win, int win_keyval, void *attribute_val));
FARSIDE_FUNCTION(int, Win_set_errhandler, (MPI_Win win, MPI_Errhandler errhandler));
FARSIDE_FUNCTION(int, Win_set_info, (MPI_Win win, MPI_Info info));
FARSIDE_FUNCTION(int, Win_set_name, (MPI_Win win, const char *win_name));
FARSIDE_FUNCTION(int, Win_shared_query,
                 (MPI_Win win, int rank, MPI_Aint *size, int *disp_unit, void *baseptr));
FARSIDE_FUNCTION(int, Win_shared_query_c,
                 (MPI_Win win, int rank, MPI_Aint *size, MPI_Aint *disp_unit, void *baseptr));
FARSIDE_FUNCTION(int, Win_start, (MPI_Group group, int assert, MPI_Win win));
FARSIDE_FUNCTION(int, Win_sync, (MPI_Win win));
FARSIDE_FUNCTION(int, Win_test, (MPI_Win win, int *flag));
FARSIDE_FUNCTION(int, Win_toint, (MPI_Win win));
FARSIDE_FUNCTION(int, Win_unlock, (int rank, MPI_Win win));
FARSIDE_FUNCTION(int, Win_unlock_all, (MPI_Win win));
FARSIDE_FUNCTION(int, Win_wait, (MPI_Win win));
FARSIDE_FUNCTION(double, Wtick, (void));
FARSIDE_FUNCTION(double, Wtime, (void));

/* ---- What the standard ABI leaves out. A program that uses it runs only on Farside. */

/* Conversions, for C libraries that have Fortran callers */
FARSIDE_FUNCTION(MPI_Fint, Comm_c2f, (MPI_Comm comm));
FARSIDE_FUNCTION(MPI_Comm, Comm_f2c, (MPI_Fint comm));
FARSIDE_FUNCTION(MPI_Fint, Errhandler_c2f, (MPI_Errhandler errhandler));
FARSIDE_FUNCTION(MPI_Errhandler, Errhandler_f2c, (MPI_Fint errhandler));
FARSIDE_FUNCTION(MPI_Fint, File_c2f, (MPI_File file));
FARSIDE_FUNCTION(MPI_File, File_f2c, (MPI_Fint file));
FARSIDE_FUNCTION(MPI_Fint, Group_c2f, (MPI_Group group));
FARSIDE_FUNCTION(MPI_Group, Group_f2c, (MPI_Fint group));
FARSIDE_FUNCTION(MPI_Fint, Info_c2f, (MPI_Info info));
FARSIDE_FUNCTION(MPI_Info, Info_f2c, (MPI_Fint info));
FARSIDE_FUNCTION(MPI_Fint, Message_c2f, (MPI_Message message));
FARSIDE_FUNCTION(MPI_Message, Message_f2c, (MPI_Fint message));
FARSIDE_FUNCTION(MPI_Fint, Op_c2f, (MPI_Op op));
FARSIDE_FUNCTION(MPI_Op, Op_f2c, (MPI_Fint op));
FARSIDE_FUNCTION(MPI_Fint, Request_c2f, (MPI_Request request));
FARSIDE_FUNCTION(MPI_Request, Request_f2c, (MPI_Fint request));
FARSIDE_FUNCTION(MPI_Fint, Session_c2f, (MPI_Session session));
FARSIDE_FUNCTION(MPI_Session, Session_f2c, (MPI_Fint session));
FARSIDE_FUNCTION(MPI_Fint, Type_c2f, (MPI_Datatype datatype));
FARSIDE_FUNCTION(MPI_Datatype, Type_f2c, (MPI_Fint datatype));
FARSIDE_FUNCTION(MPI_Fint, Win_c2f, (MPI_Win win));
FARSIDE_FUNCTION(MPI_Win, Win_f2c, (MPI_Fint win));
FARSIDE_FUNCTION(int, Status_c2f, (const MPI_Status *c_status, MPI_Fint *f_status));
FARSIDE_FUNCTION(int, Status_c2f08, (const MPI_Status *c_status, MPI_F08_status *f08_status));
FARSIDE_FUNCTION(int, Status_f082c, (const MPI_F08_status *f08_status, MPI_Status *c_status));
FARSIDE_FUNCTION(int, Status_f082f, (const MPI_F08_status *f08_status, MPI_Fint *f_status));
FARSIDE_FUNCTION(int, Status_f2c, (const MPI_Fint *f_status, MPI_Status *c_status));
FARSIDE_FUNCTION(int, Status_f2f08, (const MPI_Fint *f_status, MPI_F08_status *f08_status));

#undef FARSIDE_FUNCTION

/* What Fortran passes for its constants of these names. They are null in a program without it. */
extern MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;
extern MPI_F08_status *MPI_F08_STATUS_IGNORE, *MPI_F08_STATUSES_IGNORE;

/* The handles' conversions have equivalents in the ABI, and a program is portable with those. */
#define MPI_Comm_c2f MPI_Comm_toint
#define MPI_Comm_f2c MPI_Comm_fromint
#define MPI_Errhandler_c2f MPI_Errhandler_toint
#define MPI_Errhandler_f2c MPI_Errhandler_fromint
#define MPI_File_c2f MPI_File_toint
#define MPI_File_f2c MPI_File_fromint
#define MPI_Group_c2f MPI_Group_toint
#define MPI_Group_f2c MPI_Group_fromint
#define MPI_Info_c2f MPI_Info_toint
#define MPI_Info_f2c MPI_Info_fromint
#define MPI_Message_c2f MPI_Message_toint
#define MPI_Message_f2c MPI_Message_fromint
#define MPI_Op_c2f MPI_Op_toint
#define MPI_Op_f2c MPI_Op_fromint
#define MPI_Request_c2f MPI_Request_toint
#define MPI_Request_f2c MPI_Request_fromint
#define MPI_Session_c2f MPI_Session_toint
#define MPI_Session_f2c MPI_Session_fromint
#define MPI_Type_c2f MPI_Type_toint
#define MPI_Type_f2c MPI_Type_fromint
#define MPI_Win_c2f MPI_Win_toint
#define MPI_Win_f2c MPI_Win_fromint

/* The names that MPI 3.0 removed. Their use gives a warning, unless this macro is defined. */
#if defined(__GNUC__) && !defined(FARSIDE_NO_DEPRECATION_WARNINGS)
#define FARSIDE_REPLACED_BY(name) __attribute__((__deprecated__("removed in MPI 3.0; use " #name)))
#else
#define FARSIDE_REPLACED_BY(name)
#endif
#define FARSIDE_REMOVED(name, replacement, parameters)                                             \
    int MPI_##name parameters FARSIDE_REPLACED_BY(MPI_##replacement);                              \
    int PMPI_##name parameters FARSIDE_REPLACED_BY(PMPI_##replacement)

typedef MPI_Comm_errhandler_function
    MPI_Handler_function FARSIDE_REPLACED_BY(MPI_Comm_errhandler_function);
typedef MPI_Datatype FARSIDE_MPI_LB_or_MPI_UB FARSIDE_REPLACED_BY(MPI_Type_create_resized);
#define MPI_LB ((FARSIDE_MPI_LB_or_MPI_UB)516)
#define MPI_UB ((FARSIDE_MPI_LB_or_MPI_UB)517)

/* No datatype has these combiners, but old code lists them among the others. */
#define MPI_COMBINER_HVECTOR_INTEGER 125
#define MPI_COMBINER_HINDEXED_INTEGER 126
#define MPI_COMBINER_STRUCT_INTEGER 127

FARSIDE_REMOVED(Address, Get_address, (void *location, MPI_Aint *address));
FARSIDE_REMOVED(Errhandler_create, Comm_create_errhandler,
                (MPI_Comm_errhandler_function * handler_fn, MPI_Errhandler *errhandler));
FARSIDE_REMOVED(Errhandler_get, Comm_get_errhandler, (MPI_Comm comm, MPI_Errhandler *errhandler));
FARSIDE_REMOVED(Errhandler_set, Comm_set_errhandler, (MPI_Comm comm, MPI_Errhandler errhandler));
FARSIDE_REMOVED(Type_extent, Type_get_extent, (MPI_Datatype datatype, MPI_Aint *extent));
FARSIDE_REMOVED(Type_hindexed, Type_create_hindexed,
                (int count, int array_of_blocklengths[], MPI_Aint array_of_displacements[],
                 MPI_Datatype oldtype, MPI_Datatype *newtype));
FARSIDE_REMOVED(Type_hvector, Type_create_hvector,
                (int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype,
                 MPI_Datatype *newtype));
FARSIDE_REMOVED(Type_lb, Type_get_extent, (MPI_Datatype datatype, MPI_Aint *displacement));
FARSIDE_REMOVED(Type_struct, Type_create_struct,
                (int count, int array_of_blocklengths[], MPI_Aint array_of_displacements[],
                 MPI_Datatype array_of_types[], MPI_Datatype *newtype));
FARSIDE_REMOVED(Type_ub, Type_get_extent, (MPI_Datatype datatype, MPI_Aint *displacement));

#undef FARSIDE_REMOVED
#undef FARSIDE_REPLACED_BY

#ifdef __cplusplus
}
#endif

#endif
