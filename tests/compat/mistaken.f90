! A put outside an unnamed window, for call_sites.sh.
program mistaken
    use mpi
    implicit none
    integer :: memory(4), win, error
    integer(MPI_ADDRESS_KIND), parameter :: bytes = 16, beyond = 4
    call MPI_Init(error)
    call MPI_Win_create(memory, bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, error) ! @create
    call MPI_Win_fence(0, win, error)
    call MPI_Put(memory, 1, MPI_INTEGER, 0, beyond, 1, MPI_INTEGER, win, error) ! @put
    call MPI_Finalize(error)
end program
