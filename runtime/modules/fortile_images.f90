! What images do together, for a program that has one. NAME stands for NAME_function or NAME_subroutine.
module fortile_images
  use iso_fortran_env, only: event_type, lock_type, stat_locked, stat_unlocked
  implicit none
  integer, parameter :: no_such_image = 1, never_posted = 2

contains

  subroutine sync_all(stat, errmsg)
    class(*), optional :: stat
    character(*), optional :: errmsg
    call give(0_8, stat)
  end subroutine

  subroutine sync_images(image_set, stat, errmsg)
    class(*), intent(in) :: image_set(..)
    class(*), optional :: stat
    character(*), optional :: errmsg
    logical :: is_wrong
    select rank (image_set)
    rank (0)
      is_wrong = number(image_set) /= 1
    rank (1)
      is_wrong = any(number(image_set) /= 1)
    rank default
      is_wrong = .true.
    end select
    call report(merge(no_such_image, 0, is_wrong), 'there is only one image', stat, errmsg)
  end subroutine

  subroutine lock(lock_variable, acquired_lock, stat, errmsg)
    type(lock_type), intent(inout) :: lock_variable
    class(*), optional :: acquired_lock
    class(*), optional :: stat
    character(*), optional :: errmsg
    call give(merge(0_8, 1_8, lock_variable%__is_locked), acquired_lock)
    call report(merge(stat_locked, 0, lock_variable%__is_locked), 'this image has the lock already', stat, errmsg)
    lock_variable%__is_locked = .true.
  end subroutine

  subroutine unlock(lock_variable, stat, errmsg)
    type(lock_type), intent(inout) :: lock_variable
    class(*), optional :: stat
    character(*), optional :: errmsg
    call report(merge(0, stat_unlocked, lock_variable%__is_locked), 'no image has the lock', stat, errmsg)
    lock_variable%__is_locked = .false.
  end subroutine

  subroutine event_post(event, stat, errmsg)
    type(event_type), intent(inout) :: event
    class(*), optional :: stat
    character(*), optional :: errmsg
    event%__count = event%__count + 1
    call give(0_8, stat)
  end subroutine

  subroutine event_wait(event, until_count, stat, errmsg)
    type(event_type), intent(inout) :: event
    class(*), intent(in), optional :: until_count
    class(*), optional :: stat
    character(*), optional :: errmsg
    integer(8) :: wanted
    wanted = 1
    if (present(until_count)) wanted = max(number(until_count), 1_8)
    call report(merge(never_posted, 0, event%__count < wanted), 'no other image can post the event', stat, errmsg)
    if (event%__count >= wanted) event%__count = event%__count - wanted
  end subroutine

  subroutine event_query_subroutine(event, count, stat)
    type(event_type), intent(in) :: event
    class(*) :: count
    class(*), optional :: stat
    call give(event%__count, count)
    call give(0_8, stat)
  end subroutine

  subroutine co_sum_subroutine(a, result_image, stat, errmsg)
    type(*), intent(inout) :: a(..)
    class(*), intent(in), optional :: result_image
    class(*), optional :: stat
    character(*), optional :: errmsg
    call name_image(result_image, stat, errmsg)
  end subroutine

  subroutine co_max_subroutine(a, result_image, stat, errmsg)
    type(*), intent(inout) :: a(..)
    class(*), intent(in), optional :: result_image
    class(*), optional :: stat
    character(*), optional :: errmsg
    call name_image(result_image, stat, errmsg)
  end subroutine

  subroutine co_min_subroutine(a, result_image, stat, errmsg)
    type(*), intent(inout) :: a(..)
    class(*), intent(in), optional :: result_image
    class(*), optional :: stat
    character(*), optional :: errmsg
    call name_image(result_image, stat, errmsg)
  end subroutine

  subroutine co_broadcast_subroutine(a, source_image, stat, errmsg)
    type(*), intent(inout) :: a(..)
    class(*), intent(in) :: source_image
    class(*), optional :: stat
    character(*), optional :: errmsg
    call name_image(source_image, stat, errmsg)
  end subroutine

  subroutine co_reduce_subroutine(a, operation, result_image, stat, errmsg)
    type(*), intent(inout) :: a(..)
    external :: operation
    class(*), intent(in), optional :: result_image
    class(*), optional :: stat
    character(*), optional :: errmsg
    call name_image(result_image, stat, errmsg)
  end subroutine

  subroutine atomic_define_subroutine(atom, value, stat)
    class(*), intent(inout) :: atom
    class(*), intent(in) :: value
    class(*), optional :: stat
    call give(number(value), atom)
    call give(0_8, stat)
  end subroutine

  subroutine atomic_ref_subroutine(value, atom, stat)
    class(*), intent(inout) :: value
    class(*), intent(in) :: atom
    class(*), optional :: stat
    call atomic_define_subroutine(value, atom, stat)
  end subroutine

  subroutine atomic_add_subroutine(atom, value, stat)
    class(*), intent(inout) :: atom
    class(*), intent(in) :: value
    class(*), optional :: stat
    call atomic_define_subroutine(atom, number(atom) + number(value), stat)
  end subroutine

  subroutine atomic_fetch_add_subroutine(atom, value, old, stat)
    class(*), intent(inout) :: atom
    class(*), intent(in) :: value
    class(*), intent(inout) :: old
    class(*), optional :: stat
    call give(number(atom), old)
    call atomic_add_subroutine(atom, value, stat)
  end subroutine

  subroutine atomic_and_subroutine(atom, value, stat)
    class(*), intent(inout) :: atom
    class(*), intent(in) :: value
    class(*), optional :: stat
    call atomic_define_subroutine(atom, iand(number(atom), number(value)), stat)
  end subroutine

  subroutine atomic_fetch_and_subroutine(atom, value, old, stat)
    class(*), intent(inout) :: atom
    class(*), intent(in) :: value
    class(*), intent(inout) :: old
    class(*), optional :: stat
    call give(number(atom), old)
    call atomic_and_subroutine(atom, value, stat)
  end subroutine

  subroutine atomic_or_subroutine(atom, value, stat)
    class(*), intent(inout) :: atom
    class(*), intent(in) :: value
    class(*), optional :: stat
    call atomic_define_subroutine(atom, ior(number(atom), number(value)), stat)
  end subroutine

  subroutine atomic_fetch_or_subroutine(atom, value, old, stat)
    class(*), intent(inout) :: atom
    class(*), intent(in) :: value
    class(*), intent(inout) :: old
    class(*), optional :: stat
    call give(number(atom), old)
    call atomic_or_subroutine(atom, value, stat)
  end subroutine

  subroutine atomic_xor_subroutine(atom, value, stat)
    class(*), intent(inout) :: atom
    class(*), intent(in) :: value
    class(*), optional :: stat
    call atomic_define_subroutine(atom, ieor(number(atom), number(value)), stat)
  end subroutine

  subroutine atomic_fetch_xor_subroutine(atom, value, old, stat)
    class(*), intent(inout) :: atom
    class(*), intent(in) :: value
    class(*), intent(inout) :: old
    class(*), optional :: stat
    call give(number(atom), old)
    call atomic_xor_subroutine(atom, value, stat)
  end subroutine

  subroutine atomic_cas_subroutine(atom, old, compare, new, stat)
    class(*), intent(inout) :: atom, old
    class(*), intent(in) :: compare, new
    class(*), optional :: stat
    call give(number(atom), old)
    call atomic_define_subroutine(atom, merge(number(new), number(atom), number(atom) == number(compare)), stat)
  end subroutine

  function failed_images_function() result(none)
    integer :: none(0)
    none = 0
  end function

  function stopped_images_function() result(none)
    integer :: none(0)
    none = 0
  end function

  impure elemental integer function image_status_function(image)
    class(*), intent(in) :: image
    call name_image(image)
    image_status_function = 0
  end function

  subroutine name_image(image, stat, errmsg)
    class(*), intent(in), optional :: image
    class(*), optional :: stat
    character(*), optional :: errmsg
    call give(0_8, stat)
    if (present(image)) call sync_images(image, stat, errmsg)
  end subroutine

  subroutine report(code, message, stat, errmsg)
    integer, intent(in) :: code
    character(*), intent(in) :: message
    class(*), optional :: stat
    character(*), optional :: errmsg
    if (code /= 0 .and. .not. present(stat)) error stop message
    if (code /= 0 .and. present(errmsg)) errmsg = message
    call give(int(code, 8), stat)
  end subroutine

  ! Of an integer or a logical of any kind.
  elemental integer(8) function number(value)
    class(*), intent(in) :: value
    select type (value)
    type is (integer(1))
      number = value
    type is (integer(2))
      number = value
    type is (integer(4))
      number = value
    type is (integer(8))
      number = value
    type is (integer(16))
      number = int(value, 8)
    type is (logical(1))
      number = merge(1, 0, value)
    type is (logical(2))
      number = merge(1, 0, value)
    type is (logical(4))
      number = merge(1, 0, value)
    type is (logical(8))
      number = merge(1, 0, value)
    class default
      error stop 'expected an integer or a logical'
    end select
  end function

  subroutine give(value, variable)
    integer(8), intent(in) :: value
    class(*), optional :: variable
    if (.not. present(variable)) return
    select type (variable)
    type is (integer(1))
      variable = int(value, 1)
    type is (integer(2))
      variable = int(value, 2)
    type is (integer(4))
      variable = int(value, 4)
    type is (integer(8))
      variable = int(value, 8)
    type is (integer(16))
      variable = int(value, 16)
    type is (logical(1))
      variable = value /= 0
    type is (logical(2))
      variable = value /= 0
    type is (logical(4))
      variable = value /= 0
    type is (logical(8))
      variable = value /= 0
    class default
      error stop 'expected an integer or a logical'
    end select
  end subroutine

end module fortile_images
