character(*), parameter :: named = '(a'
print '(i3', 1  ! error: this format needs one ')' for each '('
print named  ! error: one ')' for each '('
print 'i3', 1  ! error: needs '(' at its start
print '(i3, j4)', 1  ! error: 'J' cannot stand here in a format
print '("open)'  ! error: a closing quote
print '(f8.)', 1.0  ! error: a number of digits after '.'
print '(e12.4e)', 1.0  ! error: the width of the exponent
print '(0i3)', 1  ! error: repeat counts of at least 1
print '(-2x)'  ! error: a number and 'P' after a sign
print '(*i3)', 1  ! error: '(' after '*'
print '(9habc)'  ! error: as many characters after it
print '(tl)'  ! error: a position after 'T'
print '(at)', 'a'  ! error: not supported: the edit descriptor AT
10 format (i3, y)  ! error: 'Y' cannot stand here
end
!---
print '(i, f, g0, a, l, z8.8)', 1, 1.0, 1, 'a', .true., 1
print '( 1 0 i 2 ) anything', 1
print '(-1pe12.4e3, 2x, x, tr1, t5 "it""s" i3 / : $)', 1.0, 1
print '(sp, ss, s, bn, bz, dc, dp, ru, rz, es9.2, en9.2, ex9.2, d9.2, \)', 1., 1., 1., 1.
print '(*(i0, :, ","))', 1, 2
print 10
10 format (5h(a'b , 'x)')
end
!---
real row(3)
complex z
print '(i3)', x  ! warning: this is real(4), but its descriptor is for an integer
print '(3f5.1, i3)', row, i
print '(2f5.1, i3)', row  ! warning: for an integer
print '(f5.1, i3)', z  ! warning: this is complex(4)
print '(i3, 2(f5.1, a))', i, x, 'a', x, 'b', x, 'c', i  ! warning: its descriptor is for a real
print '(i3, (f5.1))', i, row, row
print '(i3, f5.1)', (i, x, j=1, n), x
print '("text")', i  ! warning: the format has no descriptor for this
write (*, '(i3)', iostat=i) x
end
