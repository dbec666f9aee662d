// The names that MPI 3.0 removed, and the conversions that the standard ABI leaves out.
#include "check.h"

static void check_bounds(MPI_Datatype type, MPI_Aint lb, MPI_Aint ub) {
    MPI_Aint lower, upper, extent;
    MPI_Type_lb(type, &lower);
    MPI_Type_ub(type, &upper);
    MPI_Type_extent(type, &extent);
    CHECK_EQUAL(lower, lb);
    CHECK_EQUAL(upper, ub);
    CHECK_EQUAL(extent, ub - lb);
}

static MPI_Datatype pair_of(MPI_Datatype first, MPI_Aint at, MPI_Datatype second, MPI_Aint then) {
    MPI_Datatype made;
    MPI_Type_struct(2, (int[]){1, 1}, (MPI_Aint[]){at, then}, (MPI_Datatype[]){first, second},
                    &made);
    return made;
}

// A marker fixes its own bound, in every type that contains it, and leaves the other to the data.
static void markers_set_bounds(void) {
    enum { TYPES = 5 };
    MPI_Datatype types[TYPES];
    check_bounds(types[0] = pair_of(MPI_INT, 4, MPI_UB, 14), 4, 14);
    check_bounds(types[1] = pair_of(MPI_LB, -8, MPI_DOUBLE, 0), -8, 8);
    check_bounds(types[2] = pair_of(types[0], 0, MPI_CHAR, -3), -3, 14);
    check_bounds(types[3] = pair_of(types[0], 0, MPI_INT, 100), 4, 14);
    MPI_Type_hvector(2, 1, 40, types[1], &types[4]);
    check_bounds(types[4], -8, 48);
    for (int i = 0; i < TYPES; i++) MPI_Type_free(&types[i]);
}

static void a_marked_type_carries_data(void) {
    int mine[] = {rank, -1, rank + 10, -1}, got[2];
    MPI_Aint first, third;
    MPI_Address(&mine[0], &first);
    MPI_Address(&mine[2], &third);
    MPI_Datatype spaced = pair_of(MPI_INT, 0, MPI_UB, third - first), backwards;
    MPI_Type_hindexed(2, (int[]){1, 1}, (MPI_Aint[]){sizeof(int), 0}, MPI_INT, &backwards);
    MPI_Type_commit(&spaced);
    MPI_Type_commit(&backwards);
    MPI_Sendrecv(mine, 2, spaced, right, 0, got, 1, backwards, left, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(got[1] == left && got[0] == left + 10);
    MPI_Type_free(&spaced);
    MPI_Type_free(&backwards);
}

static int raised;

static void note_error(MPI_Comm *comm, int *code, ...) {
    if (*comm == MPI_COMM_WORLD) raised = *code;
}

static void error_handlers(void) {
    MPI_Handler_function *function = note_error;
    MPI_Errhandler handler, installed;
    MPI_Errhandler_create(function, &handler);
    MPI_Errhandler_set(MPI_COMM_WORLD, handler);
    MPI_Errhandler_get(MPI_COMM_WORLD, &installed);
    MPI_Send(NULL, 0, MPI_INT, ranks, 0, MPI_COMM_WORLD);
    CHECK(installed == handler && test_class_of(raised) == MPI_ERR_RANK);
    MPI_Errhandler_free(&installed);
    MPI_Errhandler_free(&handler);
}

static void conversions_are_functions(void) {
    int (*to_fortran)(const MPI_Status *, MPI_Fint *) = MPI_Status_c2f;
    MPI_Status status = {.MPI_TAG = 5}, back;
    MPI_Fint array[MPI_F_STATUS_SIZE];
    to_fortran(&status, array);
#ifdef MPICH // whose library for C lacks the other two
    MPI_Status_f2c(array, &back);
#else
    MPI_F08_status record;
    MPI_Status_f2f08(array, &record);
    MPI_Status_f082c(&record, &back);
#endif
    CHECK(array[MPI_F_TAG] == 5 && back.MPI_TAG == 5);
    CHECK_ERROR(to_fortran(MPI_STATUS_IGNORE, array), MPI_ERR_ARG);
    CHECK(PMPI_Comm_f2c(PMPI_Comm_c2f(MPI_COMM_SELF)) == MPI_COMM_SELF);
}

int main(void) {
    test_start();
    markers_set_bounds();
    a_marked_type_carries_data();
    error_handlers();
    conversions_are_functions();
    return test_finish();
}
