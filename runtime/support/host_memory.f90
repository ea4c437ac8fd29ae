! The device memory routines of OpenMP, for a program whose only device is the host. libomp has none of them.
module fortile_host_memory
  use, intrinsic :: iso_c_binding
  implicit none
  private

  integer, parameter :: success = 0, failure = 22

  interface
    type(c_ptr) function malloc(size) bind(c)
      import
      integer(8), value :: size
    end function
    subroutine free(memory) bind(c)
      import
      type(c_ptr), value :: memory
    end subroutine
    subroutine memmove(to, from, size) bind(c)
      integer(8), value :: to, from, size
    end subroutine
  end interface

contains

  logical function is_host(device)
    integer, intent(in) :: device
    is_host = device == 0 .or. device == -1
  end function

  type(c_ptr) function omp_target_alloc(size, device) bind(c)
    integer(8), value :: size
    integer, value :: device
    omp_target_alloc = c_null_ptr
    if (is_host(device) .and. size > 0) omp_target_alloc = malloc(size)
  end function

  subroutine omp_target_free(memory, device) bind(c)
    type(c_ptr), value :: memory
    integer, value :: device
    if (is_host(device)) call free(memory)
  end subroutine

  integer function omp_target_is_present(memory, device) bind(c)
    type(c_ptr), value :: memory
    integer, value :: device
    omp_target_is_present = merge(1, 0, is_host(device))
  end function

  integer function omp_target_is_accessible(memory, size, device) bind(c)
    type(c_ptr), value :: memory
    integer(8), value :: size
    integer, value :: device
    omp_target_is_accessible = merge(1, 0, is_host(device))
  end function

  type(c_ptr) function omp_get_mapped_ptr(memory, device) bind(c)
    type(c_ptr), value :: memory
    integer, value :: device
    omp_get_mapped_ptr = merge(memory, c_null_ptr, is_host(device))
  end function

  ! The host's data has no other storage to be associated with.
  integer function omp_target_associate_ptr(host, memory, size, offset, device) bind(c)
    type(c_ptr), value :: host, memory
    integer(8), value :: size, offset
    integer, value :: device
    omp_target_associate_ptr = failure
  end function

  integer function omp_target_disassociate_ptr(host, device) bind(c)
    type(c_ptr), value :: host
    integer, value :: device
    omp_target_disassociate_ptr = failure
  end function

  integer function omp_target_memcpy(to, from, size, to_offset, from_offset, to_device, from_device) &
      result(status) bind(c)
    integer(8), value :: to, from, size, to_offset, from_offset
    integer, value :: to_device, from_device
    status = merge(success, failure, is_host(to_device) .and. is_host(from_device))
    if (status == success) call memmove(to + to_offset, from + from_offset, size)
  end function

  ! The dimensions are in the order of C.
  recursive integer function omp_target_memcpy_rect(to, from, element, rank, volume, to_offsets, from_offsets, &
      to_extents, from_extents, to_device, from_device) result(status) bind(c)
    integer(8), value :: to, from, element
    integer, value :: rank, to_device, from_device
    integer(8), intent(in), dimension(rank) :: volume, to_offsets, from_offsets, to_extents, from_extents
    integer(8) :: slice
    status = success
    if (to == 0 .and. from == 0) then
      status = huge(rank)
    else if (to == 0 .or. from == 0 .or. rank < 1) then
      status = failure
    else if (rank == 1) then
      status = omp_target_memcpy(to, from, element*volume(1), element*to_offsets(1), element*from_offsets(1), &
                                 to_device, from_device)
    else
      do slice = 0, volume(1) - 1
        status = omp_target_memcpy_rect(to + (to_offsets(1) + slice)*element*product(to_extents(2:)), &
                                        from + (from_offsets(1) + slice)*element*product(from_extents(2:)), &
                                        element, rank - 1, volume(2:), to_offsets(2:), from_offsets(2:), &
                                        to_extents(2:), from_extents(2:), to_device, from_device)
      end do
    end if
  end function

  integer function omp_target_memcpy_async(to, from, size, to_offset, from_offset, to_device, from_device, &
      count, objects) result(status) bind(c)
    integer(8), value :: to, from, size, to_offset, from_offset, objects
    integer, value :: to_device, from_device, count
    if (count > 0) then
      !$omp taskwait
    end if
    status = omp_target_memcpy(to, from, size, to_offset, from_offset, to_device, from_device)
  end function

  integer function omp_target_memcpy_rect_async(to, from, element, rank, volume, to_offsets, from_offsets, &
      to_extents, from_extents, to_device, from_device, count, objects) result(status) bind(c)
    integer(8), value :: to, from, element, objects
    integer, value :: rank, to_device, from_device, count
    integer(8), intent(in), dimension(rank) :: volume, to_offsets, from_offsets, to_extents, from_extents
    if (count > 0) then
      !$omp taskwait
    end if
    status = omp_target_memcpy_rect(to, from, element, rank, volume, to_offsets, from_offsets, to_extents, &
                                    from_extents, to_device, from_device)
  end function
end module fortile_host_memory
