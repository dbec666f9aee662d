! The module mpi_f08, on 2 ranks. bindings.F90 covers what it shares with the older bindings.
#define CHECK(condition) call check(condition, __LINE__)

module f08
    use mpi_f08
    use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer
    implicit none
    integer :: rank, peer, seen_code
    integer(MPI_ADDRESS_KIND), parameter :: ZERO = 0
    type(MPI_Comm), parameter :: WORLD = MPI_COMM_WORLD
contains
    subroutine check(condition, line)
        logical, intent(in) :: condition
        integer, intent(in) :: line
        if (condition) return
        print '(a, i0, a, i0)', 'f08.F90:', line, ': failed on rank ', rank
        error stop
    end subroutine

    function table_of(owner) result(table)
        integer, intent(in) :: owner
        integer :: table(4, 5), i
        table = reshape([(100 * owner + i, i = 1, 20)], [4, 5])
    end function

    subroutine handles_and_statuses
        type(MPI_Status) :: status
        type(MPI_Request) :: requests(2)
        class(*), allocatable :: anything
        integer(MPI_COUNT_KIND) :: large
        integer :: got, which, ierror, old_status(MPI_STATUS_SIZE)
        CHECK(all([WORLD, MPI_COMM_SELF] /= MPI_COMM_NULL .eqv. .true.) .and. WORLD == MPI_COMM_WORLD)
        requests = MPI_REQUEST_NULL
        call MPI_Irecv(got, 1_MPI_COUNT_KIND, MPI_INTEGER, peer, MPI_ANY_TAG, WORLD, requests(2))
        call MPI_Send(comm=WORLD, buf=rank, count=1, datatype=MPI_INTEGER, tag=7, dest=peer, ierror=ierror)
        call MPI_Waitany(2, requests, which, status)
        call MPI_F_sync_reg(got)
        call MPI_Get_count(status, MPI_BYTE, large)
        CHECK(ierror == MPI_SUCCESS .and. which == 2 .and. got == peer .and. large == 4)
        CHECK(status%MPI_SOURCE == peer .and. requests(2) == MPI_REQUEST_NULL)
        call MPI_Status_f082f(status, old_status)
        CHECK(old_status(MPI_TAG) == 7)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        CHECK(MPI_STATUSES_IGNORE(1)%MPI_TAG == 0)
        call MPI_Sizeof([large], which)
        CHECK(which == 8)

        allocate(anything, source=WORLD)
        CHECK(storage_size(anything) == 32)
    end subroutine

    ! Sections that become datatypes: a part of one, one that runs backwards, and whole columns.
    subroutine sections_in_messages
        integer, asynchronous :: mine(4, 5), got(4, 5)
        integer :: theirs(4, 5), wanted(4, 5)
        type(MPI_Request) :: requests(2)
        mine = table_of(rank)
        theirs = table_of(peer)
        got = 0
        call MPI_Irecv(got(1:4:2, 2:5), 5, MPI_INTEGER, peer, 0, WORLD, requests(1))
        call MPI_Isend(mine(2, 5:1:-1), 5, MPI_INTEGER, peer, 0, WORLD, requests(2))
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        wanted = 0
        wanted(1:4:2, 2:5) = reshape(theirs(2, 5:1:-1), [2, 4], pad=[0])
        CHECK(all(got == wanted))
        call MPI_Sendrecv_replace(mine(:, 1:5:2), 6, MPI_2INTEGER, peer, 0, peer, 0, WORLD, MPI_STATUS_IGNORE)
        CHECK(all(mine(:, 1:5:2) == theirs(:, 1:5:2)) .and. mine(1, 2) == 100 * rank + 5)
    end subroutine

    ! Sections that are copied: under a datatype that spans their gaps, and in collectives.
    subroutine copied_sections
        integer, asynchronous :: mine(4, 5), got(4, 5)
        integer :: theirs(4, 5), sums(4, 5), round
        type(MPI_Request) :: request
        mine = table_of(rank)
        theirs = table_of(peer)
        sums = mine + theirs
        got = 0
        call MPI_Isend(mine(3, :), 2, MPI_2INTEGER, peer, 0, WORLD, request)
        call MPI_Request_free(request)
        call MPI_Recv(got(1, :), 2, MPI_2INTEGER, peer, 0, WORLD, MPI_STATUS_IGNORE)
        CHECK(all(got(1, :) == [theirs(3, :4), 0]))
        call MPI_Allgather(mine(1, 1:3:2), 2, MPI_INTEGER, got(2, :4), 2, MPI_INTEGER, WORLD)
        CHECK(all(got(2, :) == [1, 9, 101, 109, 0]))
        call MPI_Iallreduce(mine(1, :), got(3, :), 5, MPI_INTEGER, MPI_SUM, WORLD, request)
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        CHECK(all(got(3, :) == sums(1, :)))
        call MPI_Allreduce_init(MPI_IN_PLACE, got(4, :), 5, MPI_INTEGER, MPI_SUM, WORLD, MPI_INFO_NULL, request)
        do round = 1, 2
            got(4, :) = mine(round, :)
            call MPI_Start(request)
            call MPI_Wait(request, MPI_STATUS_IGNORE)
            CHECK(all(got(4, :) == sums(round, :)))
        end do
        got(4, :) = -1
        call MPI_Request_free(request)
        CHECK(all(got(4, :) == -1))
    end subroutine

    subroutine window
        integer, pointer, asynchronous :: cells(:)
        integer, asynchronous :: mine(4, 5), got(4, 5)
        integer :: theirs(4, 5), code
        type(c_ptr) :: base
        type(MPI_Win) :: win
        mine = table_of(rank)
        theirs = table_of(peer)
        call MPI_Win_allocate(ZERO + 20, 4, MPI_INFO_NULL, WORLD, base, win)
        call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN)
        call c_f_pointer(base, cells, [5])
        call MPI_Win_fence(0, win)
        call MPI_Put(mine(2, :), 5, MPI_INTEGER, peer, ZERO, 5, MPI_INTEGER, win)
        call MPI_Win_fence(0, win)
        call MPI_Get(got(3, :), 5, MPI_INTEGER, peer, ZERO, 5, MPI_INTEGER, win)
        call MPI_Put(mine(2, :), 2, MPI_2INTEGER, peer, ZERO, 2, MPI_2INTEGER, win, code)
        call MPI_Win_fence(MPI_MODE_NOSUCCEED, win)
        CHECK(all(cells == theirs(2, :)) .and. all(got(3, :) == mine(2, :)) .and. code == MPI_ERR_BUFFER)
#ifndef FOR_MPICH
        call MPI_Win_lock_all(0, win)
        call MPIX_Put_notify(mine(4, :), 5, MPI_INTEGER, peer, ZERO, 5, MPI_INTEGER, &
                             MPIX_WIN_NOTIFY_COUNTERS - 1, win)
        call MPIX_Win_notify_wait(MPIX_WIN_NOTIFY_COUNTERS - 1, 1, win)
        CHECK(all(cells == theirs(4, :)))
        call MPI_Win_unlock_all(win)
#endif
        call MPI_Win_free(win)
    end subroutine

    subroutine multiply(in, inout, length, datatype)
        type(c_ptr), value :: in, inout
        integer :: length
        type(MPI_Datatype) :: datatype
        integer, pointer :: factors(:), products(:)
        CHECK(datatype == MPI_INTEGER)
        call c_f_pointer(in, factors, [length])
        call c_f_pointer(inout, products, [length])
        products = factors * products
    end subroutine

    subroutine note_error(comm, code)
        type(MPI_Comm) :: comm
        integer :: code
        if (comm == MPI_COMM_SELF) seen_code = code
    end subroutine

    subroutine callbacks_and_sentinels
        character(MPI_MAX_ERROR_STRING) :: text
        integer, target :: space(1000)
        integer :: number, key, length
        integer(MPI_ADDRESS_KIND) :: value
        logical :: found
        type(c_ptr) :: address
        type(MPI_Op) :: op
        type(MPI_Comm) :: copy
        type(MPI_Win) :: win
        type(MPI_Errhandler) :: handler
        number = rank + 3
        call MPI_Op_create(multiply, .true., op)
        call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, op, WORLD)
        call MPI_Op_free(op)
        CHECK(number == 12)

        call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, ZERO)
        call MPI_Comm_set_attr(WORLD, key, ZERO + 55)
        call MPI_Comm_dup(WORLD, copy)
        call MPI_Comm_get_attr(copy, key, value, found)
        CHECK(found .and. value == 55)
        call check_attribute_in_c(copy%MPI_VAL, key, value)
        call MPI_Comm_free(copy)

        call MPI_Dist_graph_create_adjacent(WORLD, 1, [peer], MPI_UNWEIGHTED, 1, [peer], MPI_UNWEIGHTED, &
                                            MPI_INFO_NULL, .false., copy)
        call MPI_Dist_graph_neighbors_count(copy, number, length, found)
        call MPI_Comm_free(copy)
        CHECK(.not. found)

        call MPI_Buffer_attach(space, 4000)
        call MPI_Buffer_detach(address, length)
        call MPI_Get_address(space, value)
        CHECK(transfer(address, value) == value .and. length == 4000)

        call MPI_Comm_create_errhandler(note_error, handler)
        call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler)
        call MPI_Win_create(space(1:9:2), ZERO + 20, 4, MPI_INFO_NULL, MPI_COMM_SELF, win, number)
        call MPI_Error_string(number, text, length)
        CHECK(seen_code == MPI_ERR_BUFFER .and. index(text, 'must be contiguous') > 0)
    end subroutine
end module

program main
    use f08
    implicit none
    call MPI_Init()
    call MPI_Comm_rank(WORLD, rank)
    peer = 1 - rank
    call handles_and_statuses
    call sections_in_messages
    call copied_sections
    call window
    call callbacks_and_sentinels
    call MPI_Finalize()
    print '(a)', 'all checked'
end program
