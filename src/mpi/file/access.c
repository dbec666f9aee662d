// The data access routines. They differ in direction, place, coordination and completion, so each
// is one line of the table at the end.
#include "mpi/file/file.h"

#include "mpi/p2p/request.h"
#include "mpi/type/datatype.h"

typedef struct {
    fs_file_routine routine;
    MPI_Offset offset;
    const void *buffer;
    MPI_Count count;
    MPI_Datatype type;
} arguments;

static fs_file_call call_from(const arguments *given) {
    fs_file_call call = {given->routine, given->offset, fs_buffer_of_bytes(NULL, 0)};
    call.status = fs_buffer_from(given->buffer, given->count, given->type, &call.data);
    return call;
}

static int block(fs_file *file, const arguments *given, MPI_Status *status) {
    fs_file_call call = call_from(given);
    return fs_file_access(file, &call, status);
}

static int start(fs_file *file, const arguments *given, MPI_File fh, MPI_Request *request) {
    fs_file_call call = call_from(given);
    fs_request *started;
    if (call.status == MPI_SUCCESS) call.status = fs_check_pointer(request, "request");
    FS_TRY(fs_file_start(file, &call, &started));
    assert(request);
    *request = fs_request_handle(started, fh);
    return MPI_SUCCESS;
}

static int begin(fs_file *file, const arguments *given) {
    fs_file_call call = call_from(given);
    return fs_file_begin_split(file, &call);
}

// NOLINTBEGIN(bugprone-macro-parentheses): these take types and parts of names
// clang-format off

// A routine is `verb` (read or write), `place` (OFFSET, OWN_POINTER or SHARED_POINTER) and whether
// it is collective.
#define BUFFER_read void *
#define BUFFER_write const void *
#define WRITES_read false
#define WRITES_write true
#define BEFORE_OFFSET MPI_File fh, MPI_Offset offset
#define BEFORE_OWN_POINTER MPI_File fh
#define BEFORE_SHARED_POINTER MPI_File fh
#define AT_OFFSET offset
#define AT_OWN_POINTER 0
#define AT_SHARED_POINTER 0

#define ROUTINE(verb, place, collective) {WRITES_##verb, collective, FS_AT_##place}
#define PARAMETERS(Count, verb, place, collective)                                                 \
    BEFORE_##place, BUFFER_##verb buf, Count count, MPI_Datatype datatype
#define ARGUMENTS(verb, place, collective)                                                         \
    (&(arguments){ROUTINE(verb, place, collective), AT_##place, buf, count, datatype})

#define BLOCKING(name, Count, ...)                                                                 \
    FS_API(name, PARAMETERS(Count, __VA_ARGS__), MPI_Status *status) {                             \
        return FS_FILE_CALL(fh, block(file, ARGUMENTS(__VA_ARGS__), status));                      \
    }
#define NONBLOCKING(name, Count, ...)                                                              \
    FS_API(name, PARAMETERS(Count, __VA_ARGS__), MPI_Request *request) {                           \
        return FS_FILE_CALL(fh, start(file, ARGUMENTS(__VA_ARGS__), fh, request));                 \
    }
#define BEGIN(name, Count, ...)                                                                    \
    FS_API(name, PARAMETERS(Count, __VA_ARGS__)) {                                                 \
        return FS_FILE_CALL(fh, begin(file, ARGUMENTS(__VA_ARGS__)));                              \
    }
#define BOTH_COUNTS(FORM, name, ...) FORM(name, int, __VA_ARGS__) FORM(name##_c, MPI_Count, __VA_ARGS__)

#define WITH_REQUEST(verb, suffix, place, collective)                                              \
    BOTH_COUNTS(BLOCKING, File_##verb##suffix, verb, place, collective)                            \
    BOTH_COUNTS(NONBLOCKING, File_i##verb##suffix, verb, place, collective)
#define SPLIT(verb, suffix, place)                                                                 \
    BOTH_COUNTS(BEGIN, File_##verb##suffix##_begin, verb, place, true)                             \
    FS_API(File_##verb##suffix##_end, MPI_File fh, FS_UNUSED BUFFER_##verb buf,                    \
           MPI_Status *status) {                                                                   \
        fs_file_routine routine = ROUTINE(verb, place, true);                                      \
        return FS_FILE_CALL(fh, fs_file_end_split(file, routine, status));                         \
    }

#define ROUTINES(verb)                                                                             \
    WITH_REQUEST(verb, _at, OFFSET, false)                                                         \
    WITH_REQUEST(verb, , OWN_POINTER, false)                                                       \
    WITH_REQUEST(verb, _shared, SHARED_POINTER, false)                                             \
    WITH_REQUEST(verb, _at_all, OFFSET, true)                                                      \
    WITH_REQUEST(verb, _all, OWN_POINTER, true)                                                    \
    BOTH_COUNTS(BLOCKING, File_##verb##_ordered, verb, SHARED_POINTER, true)                       \
    SPLIT(verb, _at_all, OFFSET)                                                                   \
    SPLIT(verb, _all, OWN_POINTER)                                                                 \
    SPLIT(verb, _ordered, SHARED_POINTER)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

ROUTINES(read)
ROUTINES(write)
