program use_shapes
  use shapes
  implicit none
  type(polygon) :: both(2)

  both(1) = polygon('line', reshape([0d0, 0d0, 2d0, 4d0], [2, 2]))
  both(2) = both(1) * 3d0
  call keep(both(2:1:-1), *10)
  error stop 1
10 if (kept(1)%name /= 'big line' .or. centre(kept(1)%corners(:, 2:1:-1)) /= (3, 6)) error stop 2
  call keep(both, *10, 'renamed')
  if (kept(1)%name /= 'renamed' .or. kept(2)%colour /= 3 .or. c_associated(handle)) error stop 3
  if (.not. is_undefined(ieee_quiet_nan)) error stop 4
  deallocate (kept)
  print '(a)', 'ok'
end program
