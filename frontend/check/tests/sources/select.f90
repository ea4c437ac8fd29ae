select case (i)
case (1:5)
case (9:7, 8, 6)
case (3)  ! error: this case overlaps another, but a value may fit only one
case (:0, 20:)
case (10000000000_8)  ! error: overlaps
end select
end
!---
character(4) word
select case (word)
case ('a':'c', 'ca')
case ('c  ')  ! error: overlaps
case ('d', 'D')
end select
end
!---
logical flag
select case (flag)
case (.true.)
case (.true._1)  ! error: overlaps
case (.false.:)  ! error: a logical case is a single value, not a range
end select
end
!---
select case (i)  ! error: a 'select case' may have only one 'case default'
case default
case default
end select
end
!---
select case (i)
case (1.5)  ! error: expected a scalar constant of the selector's type
end select
end
