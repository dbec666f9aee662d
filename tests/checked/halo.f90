! A halo that is used before the fence that brings it; see scenes.h.
program halo
    use mpi_f08
    implicit none
    integer, asynchronous :: row(0:4), edge
    integer :: rank, total
    type(MPI_Win) :: win

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    row = rank
    edge = rank
    call MPI_Win_create(row, 20_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win)
    call MPI_Win_fence(0, win)
    call MPI_Put(edge, 1, MPI_INTEGER, 1 - rank, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, win) ! @halo
    if (command_argument_count() > 0) call MPI_Win_fence(0, win)
    total = sum(row) ! @halo
    call MPI_Win_fence(0, win)
    call MPI_Win_free(win)
    call MPI_Finalize()
    if (total < 0) stop 1
end program
