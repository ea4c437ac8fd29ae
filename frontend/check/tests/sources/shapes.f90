real a(3), b(4)
where (a > 0) b = 1  ! error: this has an extent of 4 where 3 is needed
where (a > 0) b(2:) = 1
end
