! OpenMP's locks, in place of libomp's. A program may take a simple lock for each element that it updates, and libomp's
! then cost several times the work that they guard. And libomp's nestable locks belong to a thread, not to a task.
!
! C code in the program calls these too, so they use no more of a lock than its smallest type has: gcc's simple lock
! has 4 bytes, and clang's nestable one has 8.
!
! The atomics are relaxed, since LLVM follows any other with a full fence. On x86-64 every exchange acquires and every
! store releases, no caller is compiled together with this file, and LLVM keeps the order of the atomics in it.
module fortile_locks
  implicit none
  private
  public :: omp_test_lock, omp_set_lock, omp_unset_lock

  integer, parameter :: looks_between_yields = 200

  interface
    integer function sched_yield() bind(c)
    end function
#ifdef SANITIZES_THREADS
    subroutine note_acquire(lock) bind(c, name='__tsan_acquire')
      integer(4) :: lock
    end subroutine
    subroutine note_release(lock) bind(c, name='__tsan_release')
      integer(4) :: lock
    end subroutine
#endif
  end interface

contains

  ! A lock is 0 when free and 1 when held.
  subroutine omp_init_lock(lock) bind(c)
    integer(4), intent(out) :: lock
    lock = 0
  end subroutine

  ! A hint may be disregarded.
  subroutine omp_init_lock_with_hint(lock, hint) bind(c)
    integer(4), intent(out) :: lock
    integer, value :: hint
    lock = 0
  end subroutine

  ! A lock owns nothing that needs releasing.
  subroutine omp_destroy_lock(lock) bind(c)
    integer(4) :: lock
  end subroutine

  logical function omp_test_lock(lock) bind(c)
    integer(4) :: lock, before
    !$omp atomic capture
    before = lock
    lock = 1
    !$omp end atomic
    omp_test_lock = before == 0
#ifdef SANITIZES_THREADS
    if (omp_test_lock) call note_acquire(lock)
#endif
  end function

  subroutine omp_set_lock(lock) bind(c)
    integer(4) :: lock
    do while (.not. omp_test_lock(lock))
      call wait_until_free(lock)
    end do
  end subroutine

  subroutine omp_unset_lock(lock) bind(c)
    integer(4) :: lock
#ifdef SANITIZES_THREADS
    call note_release(lock)
#endif
    !$omp atomic write
    lock = 0
  end subroutine

  ! Reading alone leaves the holder its cache line, and yielding lets it run where threads outnumber cores.
  subroutine wait_until_free(lock)
    integer(4) :: lock, state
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
    integer(4) :: lock
    call omp_init_lock(lock)
  end subroutine

  subroutine external_init_with_hint(lock, hint) bind(c, name='omp_init_lock_with_hint_')
    integer(4) :: lock
    integer :: hint
    call omp_init_lock_with_hint(lock, hint)
  end subroutine

  subroutine external_destroy(lock) bind(c, name='omp_destroy_lock_')
    integer(4) :: lock
    call omp_destroy_lock(lock)
  end subroutine

  logical function external_test(lock) bind(c, name='omp_test_lock_')
    integer(4) :: lock
    external_test = omp_test_lock(lock)
  end function

  subroutine external_set(lock) bind(c, name='omp_set_lock_')
    integer(4) :: lock
    call omp_set_lock(lock)
  end subroutine

  subroutine external_unset(lock) bind(c, name='omp_unset_lock_')
    integer(4) :: lock
    call omp_unset_lock(lock)
  end subroutine
end module

module fortile_nestable_locks
  use iso_c_binding, only: c_f_pointer, c_loc, c_ptr
  use fortile_locks
  implicit none
  private

  ! What a nestable lock points at.
  type nest
    integer(4) :: lock = 0, depth = 0
    ! Zero while it is free.
    integer(8) :: owner = 0
  end type

  interface
    integer function thread_number(location) bind(c, name='__kmpc_global_thread_num')
      integer(8), value :: location
    end function
    ! libomp numbers no tasks, but this address lies in its record of the current one.
    integer(8) function address_in_task(thread) bind(c, name='__kmpc_omp_get_target_async_handle_ptr')
      integer, value :: thread
    end function
    integer function omp_get_level() bind(c)
    end function
  end interface

contains

  ! Nested regions of one thread share a record, so the level goes above the 56 bits that an address can have.
  integer(8) function current_task()
    current_task = ieor(address_in_task(thread_number(0_8)), shiftl(int(omp_get_level(), 8), 56))
  end function

  subroutine omp_init_nest_lock(lock) bind(c)
    type(c_ptr), intent(out) :: lock
    type(nest), pointer :: state
    allocate (state)
    lock = c_loc(state)
  end subroutine

  subroutine omp_init_nest_lock_with_hint(lock, hint) bind(c)
    type(c_ptr), intent(out) :: lock
    integer, value :: hint
    call omp_init_nest_lock(lock)
  end subroutine

  subroutine omp_destroy_nest_lock(lock) bind(c)
    type(c_ptr) :: lock
    type(nest), pointer :: state
    call c_f_pointer(lock, state)
    deallocate (state)
  end subroutine

  ! The new depth, or zero if another task holds the lock and this one does not wait.
  integer function entered(lock, waits) result(depth)
    type(c_ptr), intent(in) :: lock
    logical, intent(in) :: waits
    type(nest), pointer :: state
    integer(8) :: task, owner
    call c_f_pointer(lock, state)
    task = current_task()
    depth = 0
    !$omp atomic read
    owner = state%owner
    if (owner /= task) then
      if (waits) then
        call omp_set_lock(state%lock)
      else if (.not. omp_test_lock(state%lock)) then
        return
      end if
      !$omp atomic write
      state%owner = task
    end if
    !$omp atomic read
    depth = state%depth
    depth = depth + 1
    !$omp atomic write
    state%depth = depth
  end function

  integer function omp_test_nest_lock(lock) bind(c)
    type(c_ptr) :: lock
    omp_test_nest_lock = entered(lock, waits=.false.)
  end function

  subroutine omp_set_nest_lock(lock) bind(c)
    type(c_ptr) :: lock
    integer :: depth
    depth = entered(lock, waits=.true.)
  end subroutine

  subroutine omp_unset_nest_lock(lock) bind(c)
    type(c_ptr) :: lock
    type(nest), pointer :: state
    integer :: depth
    call c_f_pointer(lock, state)
    !$omp atomic read
    depth = state%depth
    !$omp atomic write
    state%depth = depth - 1
    if (depth > 1) return
    !$omp atomic write
    state%owner = 0
    call omp_unset_lock(state%lock)
  end subroutine

  ! The same under the names that callers without `omp_lib` use.

  subroutine external_init(lock) bind(c, name='omp_init_nest_lock_')
    type(c_ptr) :: lock
    call omp_init_nest_lock(lock)
  end subroutine

  subroutine external_init_with_hint(lock, hint) bind(c, name='omp_init_nest_lock_with_hint_')
    type(c_ptr) :: lock
    integer :: hint
    call omp_init_nest_lock_with_hint(lock, hint)
  end subroutine

  subroutine external_destroy(lock) bind(c, name='omp_destroy_nest_lock_')
    type(c_ptr) :: lock
    call omp_destroy_nest_lock(lock)
  end subroutine

  integer function external_test(lock) bind(c, name='omp_test_nest_lock_')
    type(c_ptr) :: lock
    external_test = omp_test_nest_lock(lock)
  end function

  subroutine external_set(lock) bind(c, name='omp_set_nest_lock_')
    type(c_ptr) :: lock
    call omp_set_nest_lock(lock)
  end subroutine

  subroutine external_unset(lock) bind(c, name='omp_unset_nest_lock_')
    type(c_ptr) :: lock
    call omp_unset_nest_lock(lock)
  end subroutine
end module
