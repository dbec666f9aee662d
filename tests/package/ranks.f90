! Each rank prints the library's name and the number of ranks.
program ranks
    use mpi
    implicit none
    character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: library
    integer :: length, count, error
    call MPI_Init(error)
    call MPI_Get_library_version(library, length, error)
    call MPI_Comm_size(MPI_COMM_WORLD, count, error)
    print '(a, 1x, i0)', library(:length), count
    call MPI_Finalize(error)
end program
