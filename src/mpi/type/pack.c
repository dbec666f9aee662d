// Packing into the user's own buffer, natively or as external32. The native form is the packed
// stream itself, with no header.
#include "datatype/external.h"
#include "mpi/api.h"
#include "mpi/comm/comm.h"
#include "mpi/type/datatype.h"

#include <limits.h>
#include <string.h>

// The argument that chooses the representation: a communicator, or a name.
typedef struct {
    bool external;
    MPI_Comm comm;
    const char *datarep;
} representation;

#define NATIVE(handle) ((representation){.comm = (handle)})
#define EXTERNAL(name) ((representation){.external = true, .datarep = (name)})

typedef enum { PACK, UNPACK } direction;

static int packed_bytes(representation form, const fs_buffer *data, MPI_Count *out) {
    fs_comm *comm;
    if (!form.external)
        FS_TRY(fs_comm_from(form.comm, &comm));
    else if (!form.datarep || strcmp(form.datarep, "external32") != 0)
        return fs_error(MPI_ERR_UNSUPPORTED_DATAREP, "the representation must be \"external32\"");
    // No type is larger in external32, so neither product overflows.
    *out =
        (MPI_Count)(data->count * (form.external ? data->type->external_size : data->type->size));
    return MPI_SUCCESS;
}

static int move(direction way, representation form, const void *typed, MPI_Count count,
                MPI_Datatype datatype, const void *packed, MPI_Count capacity,
                MPI_Count *position) {
    fs_buffer data;
    MPI_Count bytes;
    FS_TRY(fs_buffer_from(typed, count, datatype, &data));
    FS_TRY(packed_bytes(form, &data, &bytes));
    FS_CHECK_POINTER(position);
    if (capacity < 0 || *position < 0)
        return fs_error(capacity < 0 ? MPI_ERR_COUNT : MPI_ERR_ARG,
                        "the packed buffer's size is %lld and the position %lld",
                        (long long)capacity, (long long)*position);
    if (bytes == 0) return MPI_SUCCESS;
    FS_TRY(fs_address_check(MPI_ERR_BUFFER, "the packed buffer", packed));
    if (bytes > capacity - *position)
        return fs_error(MPI_ERR_TRUNCATE, "%lld bytes from position %lld overrun a buffer of %lld",
                        (long long)bytes, (long long)*position, (long long)capacity);

    char *here = (char *)packed + *position;
    if (form.external && way == PACK)
        fs_external_pack(&data, here);
    else if (form.external)
        fs_external_unpack(&data, here);
    else if (way == PACK)
        fs_buffer_pack(&data, 0, (size_t)bytes, here);
    else
        fs_buffer_unpack(&data, 0, (size_t)bytes, here);
    *position += bytes;
    return MPI_SUCCESS;
}

static int move_small(direction way, MPI_Comm comm, const void *typed, int count,
                      MPI_Datatype datatype, const void *packed, int capacity, int *position) {
    FS_CHECK_POINTER(position);
    MPI_Count wide = *position;
    FS_TRY(move(way, NATIVE(comm), typed, count, datatype, packed, capacity, &wide));
    *position = (int)wide;
    return MPI_SUCCESS;
}

static int measure(representation form, MPI_Count count, MPI_Datatype datatype, MPI_Count *size) {
    fs_buffer data;
    FS_TRY(fs_elements_from(count, datatype, &data));
    FS_CHECK_POINTER(size);
    return packed_bytes(form, &data, size);
}

static int measure_small(MPI_Comm comm, int count, MPI_Datatype datatype, int *size) {
    MPI_Count bytes;
    FS_TRY(measure(NATIVE(comm), count, datatype, &bytes));
    FS_CHECK_POINTER(size);
    *size = bytes > INT_MAX ? MPI_UNDEFINED : (int)bytes;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Pack);
int PMPI_Pack(const void *inbuf, int incount, MPI_Datatype datatype, void *outbuf, int outsize,
              int *position, MPI_Comm comm) {
    return FS_CALL(comm,
                   move_small(PACK, comm, inbuf, incount, datatype, outbuf, outsize, position));
}

FS_PROFILED(MPI_Unpack);
int PMPI_Unpack(const void *inbuf, int insize, int *position, void *outbuf, int outcount,
                MPI_Datatype datatype, MPI_Comm comm) {
    return FS_CALL(comm,
                   move_small(UNPACK, comm, outbuf, outcount, datatype, inbuf, insize, position));
}

FS_PROFILED(MPI_Pack_size);
int PMPI_Pack_size(int incount, MPI_Datatype datatype, MPI_Comm comm, int *size) {
    return FS_CALL(comm, measure_small(comm, incount, datatype, size));
}

FS_PROFILED(MPI_Pack_c);
int PMPI_Pack_c(const void *inbuf, MPI_Count incount, MPI_Datatype datatype, void *outbuf,
                MPI_Count outsize, MPI_Count *position, MPI_Comm comm) {
    return FS_CALL(comm,
                   move(PACK, NATIVE(comm), inbuf, incount, datatype, outbuf, outsize, position));
}

FS_PROFILED(MPI_Unpack_c);
int PMPI_Unpack_c(const void *inbuf, MPI_Count insize, MPI_Count *position, void *outbuf,
                  MPI_Count outcount, MPI_Datatype datatype, MPI_Comm comm) {
    return FS_CALL(comm,
                   move(UNPACK, NATIVE(comm), outbuf, outcount, datatype, inbuf, insize, position));
}

FS_PROFILED(MPI_Pack_size_c);
int PMPI_Pack_size_c(MPI_Count incount, MPI_Datatype datatype, MPI_Comm comm, MPI_Count *size) {
    return FS_CALL(comm, measure(NATIVE(comm), incount, datatype, size));
}

FS_PROFILED(MPI_Pack_external);
int PMPI_Pack_external(const char *datarep, const void *inbuf, int incount, MPI_Datatype datatype,
                       void *outbuf, MPI_Aint outsize, MPI_Aint *position) {
    return FS_CALL(FS_NO_OWNER, move(PACK, EXTERNAL(datarep), inbuf, incount, datatype, outbuf,
                                     outsize, position));
}

FS_PROFILED(MPI_Unpack_external);
int PMPI_Unpack_external(const char datarep[], const void *inbuf, MPI_Aint insize,
                         MPI_Aint *position, void *outbuf, int outcount, MPI_Datatype datatype) {
    return FS_CALL(FS_NO_OWNER, move(UNPACK, EXTERNAL(datarep), outbuf, outcount, datatype, inbuf,
                                     insize, position));
}

FS_PROFILED(MPI_Pack_external_size);
int PMPI_Pack_external_size(const char *datarep, int incount, MPI_Datatype datatype,
                            MPI_Aint *size) {
    return FS_CALL(FS_NO_OWNER, measure(EXTERNAL(datarep), incount, datatype, size));
}

FS_PROFILED(MPI_Pack_external_c);
int PMPI_Pack_external_c(const char *datarep, const void *inbuf, MPI_Count incount,
                         MPI_Datatype datatype, void *outbuf, MPI_Count outsize,
                         MPI_Count *position) {
    return FS_CALL(FS_NO_OWNER, move(PACK, EXTERNAL(datarep), inbuf, incount, datatype, outbuf,
                                     outsize, position));
}

FS_PROFILED(MPI_Unpack_external_c);
int PMPI_Unpack_external_c(const char datarep[], const void *inbuf, MPI_Count insize,
                           MPI_Count *position, void *outbuf, MPI_Count outcount,
                           MPI_Datatype datatype) {
    return FS_CALL(FS_NO_OWNER, move(UNPACK, EXTERNAL(datarep), outbuf, outcount, datatype, inbuf,
                                     insize, position));
}

FS_PROFILED(MPI_Pack_external_size_c);
int PMPI_Pack_external_size_c(const char *datarep, MPI_Count incount, MPI_Datatype datatype,
                              MPI_Count *size) {
    return FS_CALL(FS_NO_OWNER, measure(EXTERNAL(datarep), incount, datatype, size));
}
