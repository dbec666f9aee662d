! Makes three calls of MPI_Allreduce that a profiler must see, one through each binding, and three
! that it must not. The layer's own calls, as for the section, are none of its business either.
subroutine by_include_file(number)
    include 'mpif.h'
    call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
    call PMPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
end subroutine

subroutine by_module(number)
    use mpi
    call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
    call PMPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
end subroutine

program profiled
    use mpi_f08
    integer :: numbers(3) = 1
    call MPI_Init()
    call by_include_file(numbers(1))
    call by_module(numbers(1))
    call MPI_Allreduce(MPI_IN_PLACE, numbers(1), 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call PMPI_Allreduce(MPI_IN_PLACE, numbers(1), 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call MPI_Bcast(numbers(1:3:2), 2, MPI_INTEGER, 0, MPI_COMM_WORLD)
    call MPI_Finalize()
    print '(a, i0)', 'sum ', numbers(1)
end program
