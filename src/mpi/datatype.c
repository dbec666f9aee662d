#include "mpi/datatype.h"

#include "core/error.h"

// No process has memory in its first page, so data there was not meant as an absolute address.
enum { LOWEST_ADDRESS = 4096 };

int fs_datatype_from(MPI_Datatype handle, fs_datatype **out) {
    fs_datatype *type = fs_datatype_find(handle);
    if (!type) {
        fs_handle_invalid(FS_KIND_DATATYPE, handle);
        return MPI_ERR_TYPE;
    }
    *out = type;
    return MPI_SUCCESS;
}

int fs_elements_from_any(MPI_Count count, MPI_Datatype handle, fs_buffer *out) {
    if (count < 0) return fs_error(MPI_ERR_COUNT, "the count, %lld, is negative", (long long)count);
    fs_datatype *type;
    FS_TRY(fs_datatype_from(handle, &type));
    if (!type->committed)
        return fs_error(MPI_ERR_TYPE, "the datatype was not committed with MPI_Type_commit");

    ptrdiff_t bytes, low, high, span;
    if (__builtin_mul_overflow(count, type->size, &bytes) ||
        (bytes && (!fs_datatype_span(type, (size_t)count, &low, &high) ||
                   __builtin_sub_overflow(high, low, &span))))
        return fs_error(MPI_ERR_COUNT, "%lld elements of size %zu and extent %td overflow 63 bits",
                        (long long)count, type->size, type->extent);
    *out = (fs_buffer){0, (size_t)count, type};
    return MPI_SUCCESS;
}

int fs_buffer_from_any(const void *base, MPI_Count count, MPI_Datatype handle, fs_buffer *out) {
    fs_buffer buffer;
    FS_TRY(fs_elements_from_any(count, handle, &buffer));
    if (!base && fs_buffer_bytes(&buffer) && buffer.type->true_lb < LOWEST_ADDRESS)
        return fs_error(MPI_ERR_BUFFER, "the buffer for %zu bytes is a null pointer",
                        fs_buffer_bytes(&buffer));
    buffer.base = (uintptr_t)base;
    *out = buffer;
    return MPI_SUCCESS;
}
