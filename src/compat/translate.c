#include "compat/translate.h"

// `from_last` and `to_last` are MPI_ERR_LASTCODE on each side.
static int translate_error(const fs_dictionary dictionary, int from_last, int to_last, int code) {
    if (code <= from_last) return fs_dictionary_find(dictionary, FS_FAMILY_ERROR, code);
    return code - from_last <= INT_MAX - to_last ? code - from_last + to_last : code;
}

int fs_inward_error(int code) {
    return translate_error(fs_dialect.inward, fs_dialect.last_error_code, MPI_ERR_LASTCODE, code);
}

int fs_outward_error(int code) {
    return translate_error(fs_dialect.outward, MPI_ERR_LASTCODE, fs_dialect.last_error_code, code);
}

void *fs_inward_handles(fs_family family, const int *handles, MPI_Count count, fs_scratch *room) {
    void **ours = fs_scratch_take(room, handles ? count : 0, sizeof *ours);
    if (!handles) return NULL;
    for (MPI_Count i = 0; i < count; i++) ours[i] = fs_inward_handle(family, handles[i]);
    return ours;
}

int *fs_inward_values(fs_family family, const int *values, MPI_Count count, fs_scratch *room) {
    int *ours = fs_scratch_take(room, values ? count : 0, sizeof *ours);
    if (!values) return NULL;
    for (MPI_Count i = 0; i < count; i++) ours[i] = fs_inward(family, values[i]);
    return ours;
}

void fs_outward_handles(fs_family family, const void *ours, MPI_Count count, int *handles) {
    void *const *each = ours;
    for (MPI_Count i = 0; handles && i < count; i++)
        handles[i] = fs_outward_handle(family, each[i]);
}

void fs_outward_in_place(fs_family family, int *values, MPI_Count count) {
    for (MPI_Count i = 0; i < count; i++) values[i] = fs_outward(family, values[i]);
}
