module m
x = 1  ! error: executable statements
end
!---
subroutine s
end
subroutine s  ! error: defined twice
end
!---
module m
end
module m  ! error: defined twice
end
!---
use missing  ! error: cannot find module
end
!---
module m
use m  ! error: 'm'
end
!---
module m
end
use m, only: x  ! error: is not in module
end
!---
module m
real, private :: x
end
use m, only: x  ! error: is private
end
!---
function f() result(1)  ! error: result(name)
end
!---
function f(*)  ! error: alternate return
end
!---
subroutine s
if (.true.) then
entry e  ! error: inside a construct
end if
end
