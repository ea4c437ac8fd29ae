! OpenMP's simple locks, in place of libomp's. A program may take one for each element that it updates, and libomp's
! then cost several times the work that they guard. A lock is 0 when free and 1 when held.
!
! The atomics are relaxed, since LLVM follows any other with a full fence. On x86-64 every exchange acquires and every
! store releases, and no caller is compiled together with this file.
module fortile_locks
  implicit none
  private

  integer, parameter :: looks_between_yields = 200

  interface
    integer function sched_yield() bind(c)
    end function
  end interface

contains

  subroutine omp_init_lock(lock) bind(c)
    integer(8), intent(out) :: lock
    lock = 0
  end subroutine

  ! A hint may be disregarded.
  subroutine omp_init_lock_with_hint(lock, hint) bind(c)
    integer(8), intent(out) :: lock
    integer, value :: hint
    lock = 0
  end subroutine

  ! A lock owns nothing that needs releasing.
  subroutine omp_destroy_lock(lock) bind(c)
    integer(8) :: lock
  end subroutine

  logical function omp_test_lock(lock) bind(c)
    integer(8) :: lock, before
    !$omp atomic capture
    before = lock
    lock = 1
    !$omp end atomic
    omp_test_lock = before == 0
  end function

  subroutine omp_set_lock(lock) bind(c)
    integer(8) :: lock
    do while (.not. omp_test_lock(lock))
      call wait_until_free(lock)
    end do
  end subroutine

  subroutine omp_unset_lock(lock) bind(c)
    integer(8) :: lock
    !$omp atomic write
    lock = 0
  end subroutine

  ! Reading alone leaves the holder its cache line, and yielding lets it run where threads outnumber cores.
  subroutine wait_until_free(lock)
    integer(8) :: lock, state
    integer :: look, status
    do
      do look = 1, looks_between_yields
        !$omp atomic read
        state = lock
        if (state == 0) return
      end do
      status = sched_yield()
    end do
  end subroutine

  ! The same under the names that callers without `omp_lib` use, since both kinds may share a lock.

  subroutine external_init(lock) bind(c, name='omp_init_lock_')
    integer(8) :: lock
    call omp_init_lock(lock)
  end subroutine

  subroutine external_init_with_hint(lock, hint) bind(c, name='omp_init_lock_with_hint_')
    integer(8) :: lock
    integer :: hint
    call omp_init_lock_with_hint(lock, hint)
  end subroutine

  subroutine external_destroy(lock) bind(c, name='omp_destroy_lock_')
    integer(8) :: lock
    call omp_destroy_lock(lock)
  end subroutine

  logical function external_test(lock) bind(c, name='omp_test_lock_')
    integer(8) :: lock
    external_test = omp_test_lock(lock)
  end function

  subroutine external_set(lock) bind(c, name='omp_set_lock_')
    integer(8) :: lock
    call omp_set_lock(lock)
  end subroutine

  subroutine external_unset(lock) bind(c, name='omp_unset_lock_')
    integer(8) :: lock
    call omp_unset_lock(lock)
  end subroutine
end module
