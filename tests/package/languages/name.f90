! Prints the name of the MPI library.
program name
    use mpi_f08
    implicit none
    character(MPI_MAX_LIBRARY_VERSION_STRING) :: library
    integer :: length
    call MPI_Init()
    call MPI_Get_library_version(library, length)
    print '(a)', library(:length)
    call MPI_Finalize()
end program
