// MPI_Type_get_contents, whose outputs hold handles and constants in places that vary.
#include "compat/calls.h"

// Counts from the end, because the large-count forms keep their sizes in another array.
static void outward_integers(int combiner, int *integers, MPI_Count count) {
    if (combiner != MPI_COMBINER_SUBARRAY && combiner != MPI_COMBINER_DARRAY) return;
    int *order = &integers[count - 1];
    fs_outward_in_place(FS_FAMILY_ORDER, order, 1);
    if (combiner != MPI_COMBINER_DARRAY) return;
    ptrdiff_t dimensions = integers[2];
    int *grid = order - dimensions, *dargs = grid - dimensions, *distributions = dargs - dimensions;
    fs_outward_in_place(FS_FAMILY_DARG, dargs, dimensions);
    fs_outward_in_place(FS_FAMILY_DISTRIBUTION, distributions, dimensions);
}

// Finishes a call that returned `code`, and left its datatypes in `ours`.
static int deliver(int code, MPI_Datatype type, const MPI_Datatype *ours, int *integers,
                   int *datatypes) {
    MPI_Count integer_count, type_count, unused;
    int combiner;
    if (code == MPI_SUCCESS)
        code = fs_library.Type_get_envelope_c(type, &integer_count, &unused, &unused, &type_count,
                                              &combiner);
    if (code != MPI_SUCCESS) return fs_outward(FS_FAMILY_ERROR, code);
    outward_integers(combiner, integers, integer_count);
    fs_outward_handles(FS_FAMILY_DATATYPE, ours, type_count, datatypes);
    return MPI_SUCCESS;
}

FS_COMPAT(Type_get_contents, int datatype, int max_integers, int max_addresses, int max_datatypes,
          int *integers, MPI_Aint *addresses, int *datatypes) {
    fs_scratch room;
    MPI_Datatype type = fs_inward_handle(FS_FAMILY_DATATYPE, datatype);
    MPI_Datatype *ours = fs_scratch_take(&room, max_datatypes, sizeof(MPI_Datatype));
    int code = FS_NEXT.Type_get_contents(type, max_integers, max_addresses, max_datatypes, integers,
                                         addresses, datatypes ? ours : NULL);
    code = deliver(code, type, ours, integers, datatypes);
    fs_scratch_release(&room);
    return code;
}

FS_COMPAT(Type_get_contents_c, int datatype, MPI_Count max_integers, MPI_Count max_addresses,
          MPI_Count max_counts, MPI_Count max_datatypes, int *integers, MPI_Aint *addresses,
          MPI_Count *counts, int *datatypes) {
    fs_scratch room;
    MPI_Datatype type = fs_inward_handle(FS_FAMILY_DATATYPE, datatype);
    MPI_Datatype *ours = fs_scratch_take(&room, max_datatypes, sizeof(MPI_Datatype));
    int code =
        FS_NEXT.Type_get_contents_c(type, max_integers, max_addresses, max_counts, max_datatypes,
                                    integers, addresses, counts, datatypes ? ours : NULL);
    code = deliver(code, type, ours, integers, datatypes);
    fs_scratch_release(&room);
    return code;
}
