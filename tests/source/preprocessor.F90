! RUN: %fortile -E -DGIVEN=7 -DGONE -UGONE -I %S/Inputs %s | grep -v '^ *!' | FileCheck %s
#include "square.h"
! CHECK: a = ((b + 7) * (b + 7))
a = SQUARE(b + GIVEN)
! CHECK-NOT: wrong
#if defined(GONE) || GIVEN < 7 || defined _OPENMP
wrong
#elif __FORTILE__
! CHECK: text = 'GIVEN'
text = 'GIVEN'
#else
wrong
#endif
! CHECK-NOT: wrong
