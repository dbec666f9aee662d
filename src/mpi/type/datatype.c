#include "mpi/type/datatype.h"

#include "core/error.h"

int fs_datatype_from(MPI_Datatype handle, fs_datatype **out) {
    fs_datatype *type = fs_datatype_find(handle);
    if (!type) {
        fs_handle_invalid(FS_KIND_DATATYPE, handle);
        return MPI_ERR_TYPE;
    }
    *out = type;
    return MPI_SUCCESS;
}

static void destroy(MPI_Datatype handle) {
    fs_datatype *type = fs_datatype_find(handle);
    fs_handle_destroy(handle);
    fs_datatype_release(type);
}

static void destroy_if_unused(MPI_Datatype handle) {
    const fs_handle_attributes *attributes = fs_attributes_of(handle);
    if (attributes->is_freed && attributes->reductions == 0) destroy(handle);
}

void fs_datatype_handle_retain(MPI_Datatype handle) { fs_attributes_of(handle)->reductions++; }

void fs_datatype_handle_release(MPI_Datatype handle) {
    fs_attributes_of(handle)->reductions--;
    destroy_if_unused(handle);
}

void fs_datatype_handle_free(MPI_Datatype handle) {
    if (!fs_has_attributes(handle)) {
        destroy(handle);
        return;
    }
    fs_attributes_of(handle)->is_freed = true;
    destroy_if_unused(handle);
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

// From MPI_BOTTOM, data at a negative offset was not meant as an absolute address either.
int fs_buffer_check_start(const fs_buffer *buffer) {
    const char *start = fs_buffer_start(buffer);
    if (fs_buffer_bytes(buffer) == 0) return MPI_SUCCESS;
    if (!buffer->base && !fs_address_is_ordinary(start))
        return fs_error(MPI_ERR_BUFFER, "the buffer for %zu bytes is a null pointer",
                        fs_buffer_bytes(buffer));
    return fs_address_check(MPI_ERR_BUFFER, "the start of the data", start);
}

int fs_buffer_from_any(const void *base, MPI_Count count, MPI_Datatype handle, fs_buffer *out) {
    fs_buffer buffer;
    FS_TRY(fs_elements_from_any(count, handle, &buffer));
    buffer.base = (uintptr_t)base;
    if (base && fs_buffer_bytes(&buffer))
        FS_TRY(fs_address_check(MPI_ERR_BUFFER, "the buffer", base));
    FS_TRY(fs_buffer_check_start(&buffer));
    *out = buffer;
    return MPI_SUCCESS;
}
