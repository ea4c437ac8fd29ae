!mod$ v1 sum:b38312ce4249dde5
module covariance_kernel
integer(4),parameter::dp=8_4
contains
subroutine covary(n,samples,cov)
integer(4),intent(in)::n
real(8),intent(inout)::samples(1_8:int(n,kind=8),1_8:int(n,kind=8))
real(8),intent(inout)::cov(1_8:int(n,kind=8),1_8:int(n,kind=8))
end
end
