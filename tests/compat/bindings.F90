! The Fortran bindings, on 2 ranks: through the module if USE_MODULE is defined, else mpif.h.
#define CHECK(condition) call check(condition, __LINE__)

module bindings
#ifdef USE_MODULE
    use mpi
    implicit none
#else
    implicit none
    include 'mpif.h'
#endif
    integer :: rank, peer, ierror, seen_handle, seen_code
    integer(MPI_ADDRESS_KIND) :: seen_value
    integer(MPI_ADDRESS_KIND), parameter :: ZERO = 0, WIDE = 2_MPI_ADDRESS_KIND**40
contains
    subroutine check(condition, line)
        logical, intent(in) :: condition
        integer, intent(in) :: line
        if (condition) return
        print '(a, i0, a, i0)', 'bindings.F90:', line, ': failed on rank ', rank
        error stop
    end subroutine

    subroutine messages
        integer :: requests(3), statuses(MPI_STATUS_SIZE, 3), positions(3), got(2), which, finished
        logical :: done
        requests = MPI_REQUEST_NULL
        call MPI_Irecv(got, 2, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &
                       requests(2), ierror)
        call MPI_Send([rank, 5], 2, MPI_INTEGER, peer, 9, MPI_COMM_WORLD, ierror)
        call MPI_Waitany(3, requests, which, statuses(:, 1), ierror)
        call MPI_F_sync_reg(got)
        CHECK(which == 2 .and. all(got == [peer, 5]) .and. all(requests == MPI_REQUEST_NULL))
        CHECK(statuses(MPI_SOURCE, 1) == peer .and. statuses(MPI_TAG, 1) == 9)
        call check_in_c(MPI_COMM_WORLD, MPI_INTEGER, statuses(:, 1), 2)

        call MPI_Testany(3, requests, which, done, MPI_STATUS_IGNORE, ierror)
        CHECK(done .and. which == MPI_UNDEFINED .and. all(MPI_STATUS_IGNORE == 0))
        call MPI_Irecv(got, 2, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests(1), ierror)
        call MPI_Irecv(got, 2, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests(3), ierror)
        call MPI_Waitsome(3, requests, finished, positions, statuses, ierror)
        CHECK(finished == 2 .and. all(positions(1:2) == [1, 3]))
        CHECK(statuses(MPI_SOURCE, 2) == MPI_PROC_NULL)
        call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, ierror)
        CHECK(all(MPI_STATUSES_IGNORE == 0))
    end subroutine

    subroutine multiply(in, inout, length, datatype)
        integer :: length, datatype, in(length), inout(length)
        CHECK(datatype == MPI_INTEGER)
        inout = in * inout
    end subroutine

    subroutine sentinels
        integer, volatile :: number
        integer :: op, absolute, graph, sources, destinations
        integer(MPI_ADDRESS_KIND) :: address(1)
        logical :: weighted
        number = rank + 3
        call MPI_Op_create(multiply, .true., op, ierror)
        call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, op, MPI_COMM_WORLD, ierror)
        call MPI_Op_free(op, ierror)
        CHECK(number == 12 .and. op == MPI_OP_NULL)

        number = rank
        call MPI_Get_address(number, address(1), ierror)
        call MPI_Type_create_struct(1, [1], address, [MPI_INTEGER], absolute, ierror)
        call MPI_Type_commit(absolute, ierror)
        call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD, ierror)
        call MPI_Type_free(absolute, ierror)
        CHECK(number == 1)

        call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [peer], MPI_UNWEIGHTED, 1, [peer], &
                                            MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, ierror)
        call MPI_Dist_graph_neighbors_count(graph, sources, destinations, weighted, ierror)
        call MPI_Comm_free(graph, ierror)
        CHECK(sources == 1 .and. .not. weighted)
    end subroutine

    subroutine logicals
        integer :: grid, extents(2), coordinates(2)
        logical :: periodic(2)
        call MPI_Cart_create(MPI_COMM_WORLD, 2, [2, 1], [.false., .true.], .false., grid, ierror)
        call MPI_Cart_get(grid, 2, extents, periodic, coordinates, ierror)
        call MPI_Comm_free(grid, ierror)
        CHECK(all(periodic .eqv. [.false., .true.]))
    end subroutine

    subroutine strings
        character(MPI_MAX_OBJECT_NAME) :: name
        character(8) :: text
        integer :: info, length
        logical :: found
        name = repeat('x', len(name))
        call MPI_Comm_set_name(MPI_COMM_SELF, ' me  ', ierror)
        call MPI_Comm_get_name(MPI_COMM_SELF, name, length, ierror)
        CHECK(name == ' me' .and. length == 3)

        call MPI_Info_create(info, ierror)
        call MPI_Info_set(info, '  key ', ' a value   ', ierror)
        call MPI_Info_get_nthkey(info, 0, text, ierror)
        CHECK(text == 'key')
        call MPI_Info_get(info, 'other', len(text), text, found, ierror)
        CHECK(.not. found .and. text == 'key')
        call MPI_Info_get(info, 'key', len(text), text, found, ierror)
        CHECK(found .and. text == 'a value')
        length = 3
        call MPI_Info_get_string(info, 'key', length, text, found, ierror)
        CHECK(found .and. text == 'a v' .and. length == 7)
        call MPI_Info_free(info, ierror)
    end subroutine

    subroutine add_state(comm, key, state, in, out, keep, code)
        integer :: comm, key, code
        integer(MPI_ADDRESS_KIND) :: state, in, out
        logical :: keep
        out = in + state
        keep = comm == MPI_COMM_WORLD .and. key /= MPI_KEYVAL_INVALID
        code = MPI_SUCCESS
    end subroutine

    subroutine note_deletion(comm, key, value, state, code)
        integer :: comm, key, code
        integer(MPI_ADDRESS_KIND) :: value, state
        seen_handle = comm
        seen_value = value + state
        code = merge(MPI_SUCCESS, MPI_ERR_KEYVAL, key /= MPI_KEYVAL_INVALID)
    end subroutine

    subroutine attributes
        integer :: key, old_key, copy, narrow
        integer(MPI_ADDRESS_KIND) :: value
        logical :: found
        call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_IO, value, found, ierror)
        CHECK(found .and. value == MPI_ANY_SOURCE)

        call MPI_Comm_create_keyval(add_state, note_deletion, key, WIDE, ierror)
        call MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, old_key, 0, ierror)
        call MPI_Comm_set_attr(MPI_COMM_WORLD, key, WIDE + 1, ierror)
        call MPI_Attr_put(MPI_COMM_WORLD, old_key, -7, ierror)
        call MPI_Comm_dup(MPI_COMM_WORLD, copy, ierror)
        call MPI_Comm_get_attr(copy, key, value, found, ierror)
        CHECK(found .and. value == 2 * WIDE + 1)
        call MPI_Attr_get(copy, old_key, narrow, found, ierror)
        CHECK(found .and. narrow == -7)
        call MPI_Comm_free(copy, ierror)
        call MPI_Comm_delete_attr(MPI_COMM_WORLD, key, ierror)
        CHECK(seen_handle == MPI_COMM_WORLD .and. seen_value == 2 * WIDE + 1)
        call MPI_Comm_free_keyval(key, ierror)
        CHECK(key == MPI_KEYVAL_INVALID)
    end subroutine

    subroutine report(state, status, code)
        integer(MPI_ADDRESS_KIND) :: state
        integer :: status(MPI_STATUS_SIZE), code
        status(MPI_TAG) = int(state / WIDE)
        call MPI_Status_set_elements(status, MPI_REAL, 3, code)
    end subroutine

    subroutine release(state, code)
        integer(MPI_ADDRESS_KIND) :: state
        integer :: code
        state = -state
        code = MPI_SUCCESS
    end subroutine

    subroutine cancel(state, complete, code)
        integer(MPI_ADDRESS_KIND) :: state
        logical :: complete
        integer :: code
        seen_value = merge(ZERO, -state, complete)
        code = MPI_SUCCESS
    end subroutine

    subroutine generalized_request
        integer :: request, status(MPI_STATUS_SIZE)
        integer(MPI_ADDRESS_KIND), volatile :: state
        state = 4 * WIDE
        call MPI_Grequest_start(report, release, cancel, state, request, ierror)
        call MPI_Cancel(request, ierror)
        CHECK(seen_value == -4 * WIDE)
        call MPI_Grequest_complete(request, ierror)
        call MPI_Wait(request, status, ierror)
        CHECK(status(MPI_TAG) == 4 .and. state == -4 * WIDE)
        call check_in_c(MPI_COMM_WORLD, MPI_REAL, status, 3)
    end subroutine

    subroutine window
        use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer
        type(c_ptr) :: base
        double precision, pointer :: cells(:)
        double precision :: mine
        integer(MPI_ADDRESS_KIND) :: bytes, flavor
        integer :: win
        logical :: found
        mine = rank + 1
        bytes = 16
        call MPI_Win_allocate(bytes, 8, MPI_INFO_NULL, MPI_COMM_WORLD, base, win, ierror)
        call c_f_pointer(base, cells, [2])
        cells = 0
        call MPI_Win_fence(MPI_MODE_NOPRECEDE, win, ierror)
        call MPI_Put(mine, 1, MPI_DOUBLE_PRECISION, peer, ZERO + 1, 1, MPI_DOUBLE_PRECISION, win, &
                     ierror)
        call MPI_Win_fence(MPI_MODE_NOSUCCEED + MPI_MODE_NOSTORE, win, ierror)
        CHECK(all(nint(cells) == [0, peer + 1]))
        call MPI_Win_get_attr(win, MPI_WIN_SIZE, bytes, found, ierror)
        call MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, flavor, found, ierror)
        CHECK(bytes == 16 .and. flavor == MPI_WIN_FLAVOR_ALLOCATE)
        call MPI_Win_free(win, ierror)
    end subroutine

    subroutine misuse
        integer :: win, stale, code, cell(1)
        call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN, ierror)
        call MPI_Win_create(cell, ZERO + 4, 4, MPI_INFO_NULL, MPI_COMM_SELF, win, ierror)
        stale = win
        call MPI_Win_free(win, ierror)
        call MPI_Win_create(cell, ZERO + 4, 4, MPI_INFO_NULL, MPI_COMM_SELF, win, ierror)
        call MPI_Win_fence(0, stale, code)
        CHECK(code == MPI_ERR_WIN)
        call MPI_Send(MPI_IN_PLACE, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, code)
        CHECK(code == MPI_ERR_BUFFER)
        call MPI_Win_free(win, ierror)
        call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL, ierror)
    end subroutine

    subroutine note_error(file, code)
        integer :: file, code
        seen_handle = file
        seen_code = code
    end subroutine

    subroutine files
        integer :: file(2), handler, mode, length
        character(MPI_MAX_ERROR_STRING) :: text
        call MPI_File_create_errhandler(note_error, handler, ierror)
        call MPI_File_set_errhandler(MPI_FILE_NULL, handler, ierror)
        file = -1
        call MPI_File_open(MPI_COMM_WORLD, 'missing', MPI_MODE_RDONLY, MPI_INFO_NULL, file(1), &
                           ierror)
        CHECK(ierror == MPI_ERR_NO_SUCH_FILE .and. seen_code == ierror)
        CHECK(seen_handle == MPI_FILE_NULL)
        call MPI_Error_string(seen_code, text, length, ierror)
        CHECK(index(text, 'missing') > 0 .and. length == len_trim(text))

        call MPI_File_open(MPI_COMM_WORLD, 'scratch  ', &
                           MPI_MODE_CREATE + MPI_MODE_WRONLY + MPI_MODE_DELETE_ON_CLOSE, &
                           MPI_INFO_NULL, file(1), ierror)
        call MPI_File_get_amode(file(1), mode, ierror)
        CHECK(mode == MPI_MODE_CREATE + MPI_MODE_WRONLY + MPI_MODE_DELETE_ON_CLOSE)
        call MPI_File_close(file(1), ierror)
        CHECK(all(file == [MPI_FILE_NULL, -1]))
    end subroutine

    subroutine functions_and_old_calls
        integer :: strided, extent
        double precision :: start
        start = MPI_Wtime()
        CHECK(MPI_Wtime() >= start .and. MPI_Wtick() > 0)
        call MPI_Type_hindexed(2, [1, 1], [4, 40], MPI_INTEGER, strided, ierror)
        call MPI_Type_extent(strided, extent, ierror)
        call MPI_Type_free(strided, ierror)
        CHECK(extent == 40)
#ifdef USE_MODULE
        call MPI_Sizeof([start, start], extent, ierror)
        CHECK(extent == 8)
#endif
#ifndef FOR_MPICH
        CHECK(MPI_Aint_add(WIDE, WIDE) == 2 * WIDE) ! MPICH 4.0 does not declare it
#endif
    end subroutine
end module

program main
    use bindings
    implicit none
    integer :: provided
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, ierror)
    CHECK(ierror == MPI_SUCCESS .and. provided == MPI_THREAD_FUNNELED)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    peer = 1 - rank
    call messages
    call sentinels
    call logicals
    call strings
    call attributes
    call generalized_request
    call window
    call misuse
    call files
    call functions_and_old_calls
    call MPI_Finalize(ierror)
    print '(a)', 'all checked'
end program
