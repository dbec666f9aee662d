// The C half of bindings.F90: handles and statuses mean the same in both languages.
#include "../mpi/check.h"

void check_in_c_(const MPI_Fint *comm, const MPI_Fint *type, MPI_Fint *fortran_status,
                 const int *elements);

void check_in_c_(const MPI_Fint *comm, const MPI_Fint *type, MPI_Fint *fortran_status,
                 const int *elements) {
    CHECK(MPI_Comm_f2c(*comm) == MPI_COMM_WORLD);
    MPI_Status status;
    int count;
    CHECK(MPI_Status_f2c(fortran_status, &status) == MPI_SUCCESS);
    MPI_Get_count(&status, MPI_Type_f2c(*type), &count);
    CHECK_EQUAL(count, *elements);
}

void check_attribute_in_c_(const MPI_Fint *comm, const int *key, const MPI_Aint *expected);

// C gets the address of what Fortran has stored.
void check_attribute_in_c_(const MPI_Fint *comm, const int *key, const MPI_Aint *expected) {
    MPI_Aint *value;
    int found;
    MPI_Comm_get_attr(MPI_Comm_f2c(*comm), *key, &value, &found);
    CHECK(found && *value == *expected);
}
