! Uses each kind of argument that the Fortran bindings convert, and prints what rank 0 sees, for comparison with MPICH.
#ifdef TYPED
#define HANDLE(kind) type(MPI_/**/kind)
#define A_STATUS type(MPI_Status) :: status
#define FIELD(name) status%name
#else
#define HANDLE(kind) integer
#define A_STATUS integer :: status(MPI_STATUS_SIZE)
#define FIELD(name) status(name)
#endif

program bindings
#ifdef MODULE
  use MODULE
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: rank, ranks, left, right, e

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, e)
  left = mod(rank + ranks - 1, ranks)
  right = mod(rank + 1, ranks)
  call messages
  call reductions
  call structures
  call strings
  call attributes
  call windows
  call files
#ifdef TYPED
  call MPI_Finalize()
#else
  call MPI_Finalize(e)
#endif

contains

  subroutine messages
    HANDLE(Request) :: requests(2)
    A_STATUS
    integer :: which, count
    double precision, volatile :: sent(3), received(4)
    sent = rank + [0.25d0, 0.5d0, 0.75d0]
    received = MPI_Wtime() * 0
    requests(1) = MPI_REQUEST_NULL
    call MPI_Irecv(received, 4, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(2), e)
    call MPI_Send(sent, 3, MPI_DOUBLE_PRECISION, right, 40 + rank, MPI_COMM_WORLD, e)
    call MPI_Waitany(2, requests, which, status, e)
    call MPI_Get_count(status, MPI_DOUBLE_PRECISION, count, e)
    if (rank == 0) print *, which, FIELD(MPI_SOURCE), FIELD(MPI_TAG), count, received, requests(2) == MPI_REQUEST_NULL
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
  end subroutine

  subroutine reductions
#ifdef TYPED
    procedure(MPI_User_function) :: append_digits
#else
    external :: append_digits
#endif
    HANDLE(Op) :: op
    HANDLE(Request) :: request
    integer :: pair(2)
    integer, volatile :: digits
    complex :: z
    logical :: is_last, any_is
    z = cmplx(1, rank)
    call MPI_Allreduce(MPI_IN_PLACE, z, 1, MPI_COMPLEX, MPI_PROD, MPI_COMM_WORLD, e)
    is_last = right == 0
    call MPI_Allreduce(is_last, any_is, 1, MPI_LOGICAL, MPI_LOR, MPI_COMM_WORLD, e)
    pair = [mod(rank, 2), rank]
    call MPI_Allreduce(MPI_IN_PLACE, pair, 1, MPI_2INTEGER, MPI_MAXLOC, MPI_COMM_WORLD, e)
    digits = rank + 1
    call MPI_Op_create(append_digits, .false., op, e)
    call MPI_Iallreduce(MPI_IN_PLACE, digits, 1, MPI_INTEGER, op, MPI_COMM_WORLD, request, e)
    call MPI_Wait(request, MPI_STATUS_IGNORE, e)
    call MPI_Op_free(op, e)
    if (rank == 0) print *, z, any_is, pair, digits, op == MPI_OP_NULL
  end subroutine

  subroutine structures
    integer, volatile :: whole
    real, volatile :: part
    integer(MPI_ADDRESS_KIND) :: addresses(2), found(2)
    HANDLE(Datatype) :: both, types(2)
    HANDLE(Comm) :: grid
    integer :: integers(3), extents(2), place(2)
    logical :: wraps(2)
    whole = rank
    part = rank / 4.0
    call MPI_Get_address(whole, addresses(1), e)
    call MPI_Get_address(part, addresses(2), e)
    call MPI_Type_create_struct(2, [1, 1], addresses, [MPI_INTEGER, MPI_REAL], both, e)
    call MPI_Type_commit(both, e)
    call MPI_Bcast(MPI_BOTTOM, 1, both, ranks - 1, MPI_COMM_WORLD, e)
    call MPI_Type_get_contents(both, 3, 2, 2, integers, found, types, e)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, [1, ranks], [.false., .true.], .false., grid, e)
    call MPI_Cart_get(grid, 2, extents, wraps, place, e)
    if (rank == 0) print *, whole, part, found == addresses, types(2) == MPI_REAL, extents, wraps
  end subroutine

  subroutine strings
    character(MPI_MAX_OBJECT_NAME) :: name
    character(8) :: value
    HANDLE(Info) :: info
    integer :: length
    logical :: has_key, has_other
    call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, e)
    call MPI_Info_create(info, e)
    call MPI_Info_set(info, ' key ', '  a b  ', e)
    call MPI_Info_get(info, 'key', 8, value, has_key, e)
    if (rank == 0) print *, trim(name), length, has_key, '[', value, ']'
    call MPI_Info_get(info, 'other', 8, value, has_other, e)
    if (rank == 0) print *, has_other
  end subroutine

  subroutine attributes
    integer(MPI_ADDRESS_KIND) :: wide, most_tag
    HANDLE(Comm) :: copy
    integer :: key, error_class, code
    logical :: has_wide, has_tag
    wide = 2_MPI_ADDRESS_KIND**40 + 3
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, wide, e)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, wide, e)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, e)
    wide = 0
    call MPI_Comm_get_attr(copy, key, wide, has_wide, e)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, most_tag, has_tag, e)
    call MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN, e)
    call MPI_Send(key, 1, MPI_INTEGER, ranks, 0, copy, code)
    call MPI_Error_class(code, error_class, e)
    if (rank == 0) print *, wide, has_wide, has_tag .and. most_tag >= 32767, error_class == MPI_ERR_RANK
  end subroutine

  subroutine windows
    integer, volatile, allocatable :: cells(:)  ! MPICH 4.0 needs a window that is aligned to 16 bytes
    integer, volatile :: sent
    HANDLE(Win) :: win
    cells = [100, 100]
    sent = rank + 1
    call MPI_Win_create(cells, 8_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, e)
    call MPI_Win_fence(0, win, e)
    call MPI_Accumulate(sent, 1, MPI_INTEGER, 0, 1_MPI_ADDRESS_KIND, 1, MPI_INTEGER, MPI_SUM, win, e)
    call MPI_Win_fence(0, win, e)
    call MPI_Win_free(win, e)
    if (rank == 0) print *, cells, win == MPI_WIN_NULL
  end subroutine

  subroutine files
    HANDLE(File) :: file
    integer :: everyone(ranks)
    integer(MPI_OFFSET_KIND) :: offset
    offset = 4 * rank
    call MPI_File_open(MPI_COMM_WORLD, 'ranks.data  ', MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
                       MPI_INFO_NULL, file, e)
    call MPI_File_set_atomicity(file, .true., e)
    call MPI_File_write_at(file, offset, left, 1, MPI_INTEGER, MPI_STATUS_IGNORE, e)
    call MPI_Barrier(MPI_COMM_WORLD, e)
    call MPI_File_read_all(file, everyone, ranks, MPI_INTEGER, MPI_STATUS_IGNORE, e)
    call MPI_File_close(file, e)
    if (rank == 0) print *, everyone
  end subroutine

end program

#ifdef TYPED
subroutine append_digits(in, inout, count, type)
  use iso_c_binding
  use mpi_f08
  type(c_ptr), value :: in, inout
  integer :: count
  type(MPI_Datatype) :: type
  integer, pointer :: first(:), second(:)
  call c_f_pointer(in, first, [count])
  call c_f_pointer(inout, second, [count])
#else
subroutine append_digits(first, second, count, type)
  include 'mpif.h'
  integer :: count, type, first(count), second(count)
#endif
  if (type == MPI_INTEGER) second = first * 10**(1 + int(log10(second + 0.5))) + second
end subroutine
