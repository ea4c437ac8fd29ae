character(8) text
open (1, status='OLD ', access='append')
open (1, status='olde')  ! error: 'status=' takes old, new, scratch, replace, unknown, not 'olde'; did you mean 'old'?
open (1, status='olde', iostat=i)
close (1, status='old')  ! error: takes keep, delete
open (1, newunit=i, file='a')  ! error: 'open' takes either a unit or 'newunit='
open (newunit=i)  ! error: 'newunit=' needs 'file=' or 'status='
inquire (1, file='a')  ! error: either a unit or 'file='
read (1, rec=1, pos=1) i  ! error: either 'rec=' or 'pos='
read (text, '(i3)', rec=1) i  ! error: need a numbered unit
read (1, *, rec=1) i  ! error: 'rec=' needs an explicit format, or none
write (*, *, advance='no') i  ! error: 'advance=' needs an explicit format
read (1, '(i3)', eor=10) i  ! error: 'eor=' needs advance='no'
10 end
!---
subroutine transfers(word)
character(3) :: word
read (1, '(a)', rec=1, end=9) word  ! error: 'rec=' and 'end=' exclude each other
read (1, *, sign='plus') x  ! error: are for output
write (1, *, pad='no') x  ! error: are for input
write (1, decimal='comma') x  ! error: a mode of editing needs a format
write (1, *, asynchronous=word) x  ! error: 'asynchronous=' needs a constant
write (1, *, id=n) x  ! error: 'id=' needs asynchronous='yes'
write (1, *, id=n, asynchronous='YES ') x
write (word, *, asynchronous='yes') x  ! error: an internal file cannot be asynchronous
9 end
