C RUN: %fortile -fdebug-dump-hir -fsyntax-only %s | FileCheck %s
C Blanks mean nothing, and column 73 starts a comment.
      SUB ROUTINE FIXED(TOT AL)                                         SEQ00010
C CHECK: do10i{{[.0-9]+}} = 1.5
      DO 10 I = 1.5
C CHECK: do i{{[.0-9]+}} = 1, 5
      DO 10 I = 1,
     &  5
   10 TOTAL = TOTAL + DO10I
      END
