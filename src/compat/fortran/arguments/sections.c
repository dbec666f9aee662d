#include "compat/fortran/arguments/sections.h"

#include "compat/calls.h"
#include "compat/fortran/arguments/sentinels.h"

// A section as blocks of adjacent bytes. One without gaps has no dimensions.
typedef struct {
    char *first;
    ptrdiff_t block_bytes;
    int rank;
    struct {
        ptrdiff_t count, stride_bytes;
    } dimensions[FS_FORTRAN_MAX_RANK];
} layout;

// Returns whether the section has gaps. An empty array, or one of assumed size, has none.
static bool read_layout(const fs_descriptor *array, layout *out) {
    out->first = array->first;
    out->block_bytes = (ptrdiff_t)array->element_bytes;
    out->rank = 0;
    for (int i = 0; i < array->rank; i++) {
        ptrdiff_t count = array->dimensions[i].upper_bound - array->dimensions[i].lower_bound + 1;
        ptrdiff_t stride_bytes =
            array->dimensions[i].stride * FS_MAX(array->span, (ptrdiff_t)array->element_bytes);
        if (count <= 0 || out->block_bytes == 0) return false;
        if (out->rank == 0 && stride_bytes == out->block_bytes) {
            out->block_bytes *= count;
        } else if (count > 1) {
            out->dimensions[out->rank].count = count;
            out->dimensions[out->rank++].stride_bytes = stride_bytes;
        }
    }
    return out->rank > 0;
}

// The bytes of the part that has only the first `rank` dimensions.
static ptrdiff_t bytes_of(const layout *section, int rank) {
    ptrdiff_t bytes = section->block_bytes;
    for (int i = 0; i < rank; i++) bytes *= section->dimensions[i].count;
    return bytes;
}

void *fs_section_start(const fs_descriptor *array) { return fs_f08_buffer(array->first); }

void *fs_section_contiguous(fs_sections *call, const fs_descriptor *array) {
    layout section;
    if (read_layout(array, &section))
        call->fault = "the buffer is an array section with gaps, and must be contiguous";
    return fs_section_start(array);
}

// ---- Copies

typedef struct {
    layout section;
    char *packed;
    bool is_written;
} copy;

typedef struct fs_section_copies {
    copy each[2];
    int count;
    bool is_in_use; // by an operation whose results have not been copied back
} copies;

// Returns the end of what it has used of `packed`.
static char *move(const layout *section, int rank, char *place, char *packed, bool packs) {
    if (rank == 0) {
        memcpy(packs ? packed : place, packs ? place : packed, (size_t)section->block_bytes);
        return packed + section->block_bytes;
    }
    for (ptrdiff_t i = 0; i < section->dimensions[rank - 1].count; i++)
        packed = move(section, rank - 1, place + i * section->dimensions[rank - 1].stride_bytes,
                      packed, packs);
    return packed;
}

// What will be written is packed too, since the operation may leave some of it alone.
static void pack(const copy *made) {
    move(&made->section, made->section.rank, made->section.first, made->packed, true);
}

static void unpack(const copy *made) {
    move(&made->section, made->section.rank, made->section.first, made->packed, false);
}

static void *make_copy(fs_sections *call, const layout *section, int use) {
    if (use & FS_SECTION_NO_COPY) {
        call->fault = "the datatype reaches across the gaps of an array section, which this call "
                      "does not allow";
        return NULL;
    }
    if (!call->copies) call->copies = FS_NEW(copies);
    assert(call->copies->count < (int)FS_LENGTH(call->copies->each));
    copy *made = &call->copies->each[call->copies->count++];
    *made = (copy){*section, malloc((size_t)bytes_of(section, section->rank)),
                   use & FS_SECTION_WRITTEN};
    if (made->packed)
        pack(made);
    else
        call->fault = "there is no memory for a copy of the array section";
    return made->packed;
}

void *fs_section_copied(fs_sections *call, const fs_descriptor *array, int use) {
    layout section;
    return read_layout(array, &section) ? make_copy(call, &section, use) : fs_section_start(array);
}

static void follow_request(void *state, int event) {
    copies *all = state;
    for (const copy *made = all->each; made < all->each + all->count; made++) {
        if (event == MPIX_REQUEST_STARTING)
            pack(made);
        else if (all->is_in_use && made->is_written)
            unpack(made);
        if (event == MPIX_REQUEST_DESTROYED) free(made->packed);
    }
    all->is_in_use = event == MPIX_REQUEST_STARTING;
    if (event == MPIX_REQUEST_DESTROYED) free(all);
}

// ---- Datatypes

typedef struct {
    int datatype;
    MPI_Count extent;
} element;

// The first `count` elements of the part that has only the first `rank` dimensions. These are some
// whole parts of the next lower rank, and then the start of one more.
static int describe(const layout *section, int rank, element unit, MPI_Count count) {
    int made, parts[2];
    if (rank == 0) {
        fs_compat_Type_contiguous_c(count, unit.datatype, &made);
        return made;
    }
    MPI_Count each = bytes_of(section, rank - 1) / unit.extent, whole = count / each;
    MPI_Count stride_bytes = section->dimensions[rank - 1].stride_bytes;
    int lower = describe(section, rank - 1, unit, each);
    fs_compat_Type_create_hvector_c(whole, 1, stride_bytes, lower, &parts[0]);
    fs_compat_Type_free(&lower);
    if (count % each == 0) return parts[0];
    parts[1] = describe(section, rank - 1, unit, count % each);
    fs_compat_Type_create_struct_c(2, (MPI_Count[]){1, 1}, (MPI_Count[]){0, whole * stride_bytes},
                                   parts, &made);
    fs_compat_Type_free(&parts[0]);
    fs_compat_Type_free(&parts[1]);
    return made;
}

// Whether every element of an array of the datatype lies within one block.
static bool fits_blocks(const layout *section, int datatype, element *out) {
    MPI_Count lb, true_lb, true_extent;
    out->datatype = datatype;
    return fs_compat_Type_get_extent_c(datatype, &lb, &out->extent) == MPI_SUCCESS &&
           fs_compat_Type_get_true_extent_c(datatype, &true_lb, &true_extent) == MPI_SUCCESS &&
           out->extent > 0 && section->block_bytes % out->extent == 0 && true_lb >= 0 &&
           true_lb + true_extent <= out->extent;
}

void *fs_section_typed(fs_sections *call, const fs_descriptor *array, int use, MPI_Count *count,
                       int *datatype) {
    layout section;
    element unit;
    if (!read_layout(array, &section) || *count <= 0 ||
        fs_inward_handle(FS_FAMILY_DATATYPE, *datatype) == MPI_DATATYPE_NULL)
        return fs_section_start(array);
    if (!fits_blocks(&section, *datatype, &unit)) return make_copy(call, &section, use);
    // A receive may state more room than it has, as long as the message fits.
    MPI_Count room = bytes_of(&section, section.rank) / unit.extent;
    if (*count > room && !(use & FS_SECTION_WRITTEN))
        call->fault = "the count is larger than the array section";
    assert(call->datatype_count < (int)FS_LENGTH(call->datatypes));
    *datatype = describe(&section, section.rank, unit, FS_MIN(*count, room));
    *count = 1;
    fs_compat_Type_commit(datatype);
    call->datatypes[call->datatype_count++] = *datatype;
    return section.first;
}

void fs_sections_end(fs_sections *call, int code, const int *request, bool is_persistent) {
    for (int i = 0; i < call->datatype_count; i++) fs_compat_Type_free(&call->datatypes[i]);
    if (!call->copies) return;
    call->copies->is_in_use = !call->fault && !is_persistent;
    if (request && code == MPI_SUCCESS)
        fs_library.Request_set_observer(fs_inward_handle(FS_FAMILY_REQUEST, *request),
                                        follow_request, call->copies);
    else
        follow_request(call->copies, MPIX_REQUEST_DESTROYED);
}
