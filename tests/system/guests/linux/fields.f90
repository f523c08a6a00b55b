! Modules, OpenMP, and formatted and scratch files in Fortran.
module relaxation
  implicit none
contains
  subroutine smooth(field, next)
    real(8), intent(in) :: field(:)
    real(8), intent(out) :: next(:)
    integer :: i
    next = field
    !$omp parallel do
    do i = 2, size(field) - 1
      next(i) = (field(i - 1) + field(i + 1)) / 2
    end do
  end subroutine
end module

program fields
  use relaxation
  implicit none
  real(8), allocatable :: field(:), next(:)
  integer, pointer :: nowhere => null()
  integer :: step, unit
  allocate(field(2000), next(2000))
  field = 0
  field(1) = 100
  do step = 1, 20
    call smooth(field, next)
    call smooth(next, field)
  end do
  open(newunit=unit, status='scratch', form='unformatted')
  write(unit) field
  rewind(unit)
  read(unit) next
  print '(3es20.12)', next(2:4)
  open(newunit=unit, file='field.txt')
  write(unit, *) next(:5)
  if (command_argument_count() > 0) nowhere = step
end program
