! The intrinsic subroutines that cut a string into tokens.
module fortile_tokens
  implicit none
  generic :: split_subroutine => next_delimiter
  generic :: tokenize_subroutine => token_ends, tokens_of

contains

  pure subroutine next_delimiter(string, set, pos, back)
    character(*), intent(in) :: string, set
    integer, intent(inout) :: pos
    logical, intent(in), optional :: back
    integer :: distance
    if (present(back)) then
      if (back) then
        pos = scan(string(:pos - 1), set, back=.true.)
        return
      end if
    end if
    distance = scan(string(pos + 1:), set)
    pos = merge(pos + distance, len(string) + 1, distance > 0)
  end subroutine

  pure subroutine token_ends(string, set, first, last)
    character(*), intent(in) :: string, set
    integer, allocatable, intent(out) :: first(:), last(:)
    integer :: i
    last = [pack([(i - 1, i = 1, len(string))], [(index(set, string(i:i)) > 0, i = 1, len(string))]), len(string)]
    first = [1, last(:size(last) - 1) + 2]
  end subroutine

  pure subroutine tokens_of(string, set, tokens, separator)
    character(*), intent(in) :: string, set
    character(:), allocatable, intent(out) :: tokens(:)
    character(:), allocatable, intent(out), optional :: separator(:)
    integer, allocatable :: first(:), last(:)
    integer :: i
    call token_ends(string, set, first, last)
    tokens = [character(maxval(last - first + 1)) :: (string(first(i):last(i)), i = 1, size(first))]
    if (present(separator)) separator = [character :: (string(last(i) + 1:), i = 1, size(last) - 1)]
  end subroutine

end module fortile_tokens
