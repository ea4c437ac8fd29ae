	.file	"LLVMDialectModule"
	.text
	.globl	old_procedure_
	.p2align	4
	.type	old_procedure_,@function
old_procedure_:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%r14
	pushq	%rbx
	andq	$-64, %rsp
	subq	$576, %rsp
	.cfi_offset %rbx, -32
	.cfi_offset %r14, -24
	movslq	(%rdi), %r14
	imulq	$100, %r14, %rbx
	xorl	%esi, %esi
	testq	%rbx, %rbx
	cmovgq	%rbx, %rsi
	cmpq	$2, %r14
	jl	.LBB0_3
	shlq	$2, %rsi
	cmpl	$2, %r14d
	jne	.LBB0_15
	movq	%rsi, %rdi
	callq	malloc@PLT
	jmp	.LBB0_16
.LBB0_3:
	cmpl	$1, %r14d
	jne	.LBB0_13
	movq	%rsp, %rax
	jmp	.LBB0_5
.LBB0_15:
	addq	$63, %rsi
	andq	$-64, %rsi
	movl	$64, %edi
	callq	aligned_alloc@PLT
.LBB0_16:
	testq	%rax, %rax
	je	.LBB0_17
.LBB0_5:
	cmpq	$8, %rbx
	jae	.LBB0_8
	xorl	%ecx, %ecx
	jmp	.LBB0_7
.LBB0_8:
	movq	%rbx, %rcx
	andq	$-8, %rcx
	movd	%r14d, %xmm0
	pshufd	$0, %xmm0, %xmm0
	xorl	%edx, %edx
	.p2align	4
.LBB0_9:
	movdqu	%xmm0, (%rax,%rdx,4)
	movdqu	%xmm0, 16(%rax,%rdx,4)
	addq	$8, %rdx
	cmpq	%rdx, %rcx
	jne	.LBB0_9
	jmp	.LBB0_10
.LBB0_13:
	imulq	$200, %r14, %rax
	movl	-4(%rsp,%rax), %ebx
	jmp	.LBB0_14
.LBB0_17:
	leaq	.constant.0(%rip), %rdi
	leaq	.constant.1(%rip), %rsi
	movl	$2, %edx
	callq	_FortranAReportFatalUserError@PLT
.LBB0_7:
	movl	%r14d, (%rax,%rcx,4)
	incq	%rcx
.LBB0_10:
	cmpq	%rcx, %rbx
	jne	.LBB0_7
	imulq	$200, %r14, %rcx
	movl	-4(%rax,%rcx), %ebx
	cmpl	$2, %r14d
	jl	.LBB0_14
	movq	%rax, %rdi
	callq	free@PLT
.LBB0_14:
	movl	%ebx, %eax
	leaq	-16(%rbp), %rsp
	popq	%rbx
	popq	%r14
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.Lfunc_end0:
	.size	old_procedure_, .Lfunc_end0-old_procedure_
	.cfi_endproc

	.globl	old_region_
	.p2align	4
	.type	old_region_,@function
old_region_:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	pushq	%r14
	.cfi_def_cfa_offset 24
	pushq	%r12
	.cfi_def_cfa_offset 32
	pushq	%rbx
	.cfi_def_cfa_offset 40
	subq	$24, %rsp
	.cfi_def_cfa_offset 64
	.cfi_offset %rbx, -40
	.cfi_offset %r12, -32
	.cfi_offset %r14, -24
	.cfi_offset %r15, -16
	movq	%rdi, %r14
	leaq	.L__unnamed_1(%rip), %r15
	movq	%r15, %rdi
	callq	__kmpc_global_thread_num@PLT
	movl	%eax, %ebx
	movq	%r15, %rdi
	movl	%eax, %esi
	callq	__kmpc_taskgroup@PLT
	leaq	".text.version_1.f90:12"(%rip), %rdi
	movl	$1, %esi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	callq	fortile_maps@PLT
	movq	%rax, %r15
	movq	$0, (%rsp)
	leaq	.text.a(%rip), %r12
	movl	$12, %r8d
	movl	$35, %r9d
	movq	%rax, %rdi
	movq	%r12, %rsi
	movq	%r14, %rdx
	xorl	%ecx, %ecx
	callq	fortile_map@PLT
	movq	$0, (%rsp)
	movl	$512, %r9d
	movq	%r15, %rdi
	movq	%r12, %rsi
	movq	%r14, %rdx
	xorl	%ecx, %ecx
	xorl	%r8d, %r8d
	callq	fortile_map@PLT
	movq	$0, (%rsp)
	leaq	.text.limit(%rip), %r12
	movl	$1024, %r9d
	movq	%r15, %rdi
	movq	%r12, %rsi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	xorl	%r8d, %r8d
	callq	fortile_map@PLT
	movq	$0, (%rsp)
	movl	$1024, %r9d
	movq	%r15, %rdi
	movq	%r12, %rsi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	xorl	%r8d, %r8d
	callq	fortile_map@PLT
	leaq	fortile0_old_region__line12.region(%rip), %rsi
	movq	%r15, %rdi
	callq	fortile_target@PLT
	testq	%rax, %rax
	jne	.LBB1_2
	movq	%r14, 16(%rsp)
	leaq	.L__unnamed_1(%rip), %rdi
	leaq	old_region_..omp_par.1(%rip), %rdx
	leaq	16(%rsp), %rcx
	movl	$1, %esi
	xorl	%eax, %eax
	callq	__kmpc_fork_teams@PLT
.LBB1_2:
	leaq	.L__unnamed_1(%rip), %rdi
	movl	%ebx, %esi
	callq	__kmpc_end_taskgroup@PLT
	addq	$24, %rsp
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%r12
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end1:
	.size	old_region_, .Lfunc_end1-old_region_
	.cfi_endproc

	.p2align	4
	.type	old_region_..omp_par.1,@function
old_region_..omp_par.1:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$88, %rsp
	.cfi_def_cfa_offset 144
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movq	(%rdx), %r13
	callq	omp_get_num_teams@PLT
	xorl	%ecx, %ecx
	testl	%eax, %eax
	cmovgl	%eax, %ecx
	movq	$0, 16(%rsp)
	decq	%rcx
	movq	%rcx, 24(%rsp)
	movq	$1, 48(%rsp)
	leaq	.L__unnamed_1(%rip), %r14
	movq	%r14, %rdi
	callq	__kmpc_global_thread_num@PLT
	movl	%eax, %esi
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	56(%rsp), %rax
	leaq	68(%rsp), %rcx
	leaq	24(%rsp), %r8
	leaq	32(%rsp), %r9
	movq	%r14, %rdi
	movl	%esi, 20(%rsp)
	movl	$92, %edx
	pushq	$0
	.cfi_adjust_cfa_offset 8
	pushq	$1
	.cfi_adjust_cfa_offset 8
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	callq	__kmpc_for_static_init_8u@PLT
	addq	$32, %rsp
	.cfi_adjust_cfa_offset -32
	movq	16(%rsp), %rbp
	movq	24(%rsp), %rbx
	movq	%rbx, %rax
	subq	%rbp, %rax
	cmpq	$-1, %rax
	je	.LBB2_6
	incq	%rbx
	leaq	.L__unnamed_1(%rip), %r14
	leaq	old_region_..omp_par(%rip), %r15
	leaq	64(%rsp), %r12
	jmp	.LBB2_2
	.p2align	4
.LBB2_4:
	cqto
	idivq	%rsi
.LBB2_5:
	movq	%rax, %rcx
	imulq	%rbp, %rcx
	incq	%rcx
	movq	%rcx, 32(%rsp)
	incq	%rbp
	imulq	%rbp, %rax
	cmpq	$3, %rax
	movl	$3, %ecx
	cmovgeq	%rcx, %rax
	movq	%rax, 40(%rsp)
	movq	%r14, %rdi
	callq	__kmpc_global_thread_num@PLT
	leaq	32(%rsp), %rax
	movq	%rax, 64(%rsp)
	leaq	40(%rsp), %rax
	movq	%rax, 72(%rsp)
	movq	%r13, 80(%rsp)
	movq	%r14, %rdi
	movl	$1, %esi
	movq	%r15, %rdx
	movq	%r12, %rcx
	xorl	%eax, %eax
	callq	__kmpc_fork_call@PLT
	cmpq	%rbp, %rbx
	je	.LBB2_6
.LBB2_2:
	callq	omp_get_num_teams@PLT
	movl	%eax, %ecx
	movslq	%eax, %rsi
	leaq	2(%rsi), %rax
	movq	%rax, %rdx
	orq	%rsi, %rdx
	shrq	$32, %rdx
	jne	.LBB2_4
	xorl	%edx, %edx
	divl	%ecx
	jmp	.LBB2_5
.LBB2_6:
	leaq	.L__unnamed_1(%rip), %rdi
	movl	12(%rsp), %esi
	callq	__kmpc_for_static_fini@PLT
	addq	$88, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end2:
	.size	old_region_..omp_par.1, .Lfunc_end2-old_region_..omp_par.1
	.cfi_endproc

	.p2align	4
	.type	old_region_..omp_par,@function
old_region_..omp_par:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	pushq	%r14
	.cfi_def_cfa_offset 24
	pushq	%r13
	.cfi_def_cfa_offset 32
	pushq	%r12
	.cfi_def_cfa_offset 40
	pushq	%rbx
	.cfi_def_cfa_offset 48
	subq	$48, %rsp
	.cfi_def_cfa_offset 96
	.cfi_offset %rbx, -48
	.cfi_offset %r12, -40
	.cfi_offset %r13, -32
	.cfi_offset %r14, -24
	.cfi_offset %r15, -16
	movq	(%rdx), %rax
	movq	8(%rdx), %rcx
	movq	16(%rdx), %r15
	movq	(%rax), %r12
	movq	(%rcx), %rax
	subq	%r12, %rax
	movq	$0, 24(%rsp)
	movq	$-1, %rcx
	cmovgeq	%rax, %rcx
	movq	%rcx, 16(%rsp)
	movq	$1, 32(%rsp)
	leaq	.L__unnamed_1(%rip), %r14
	movq	%r14, %rdi
	callq	__kmpc_global_thread_num@PLT
	movl	%eax, %ebx
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	40(%rsp), %rax
	leaq	52(%rsp), %rcx
	leaq	32(%rsp), %r8
	leaq	24(%rsp), %r9
	movq	%r14, %rdi
	movl	%ebx, %esi
	movl	$34, %edx
	pushq	$0
	.cfi_adjust_cfa_offset 8
	pushq	$1
	.cfi_adjust_cfa_offset 8
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	callq	__kmpc_for_static_init_8u@PLT
	addq	$32, %rsp
	.cfi_adjust_cfa_offset -32
	movq	24(%rsp), %rax
	movq	16(%rsp), %r13
	subq	%rax, %r13
	cmpq	$-1, %r13
	je	.LBB3_3
	incq	%r13
	addl	%eax, %r12d
	leaq	12(%rsp), %r14
	.p2align	4
.LBB3_2:
	movl	%r12d, 12(%rsp)
	movq	%r14, %rdi
	callq	new_procedure_@PLT
	movslq	12(%rsp), %rcx
	movl	%eax, -4(%r15,%rcx,4)
	incl	%r12d
	decq	%r13
	jne	.LBB3_2
.LBB3_3:
	leaq	.L__unnamed_1(%rip), %r14
	movq	%r14, %rdi
	movl	%ebx, %esi
	callq	__kmpc_for_static_fini@PLT
	movq	%r14, %rdi
	callq	__kmpc_global_thread_num@PLT
	leaq	.L__unnamed_2(%rip), %rdi
	movl	%eax, %esi
	callq	__kmpc_barrier@PLT
	addq	$48, %rsp
	.cfi_def_cfa_offset 48
	popq	%rbx
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end3:
	.size	old_region_..omp_par, .Lfunc_end3-old_region_..omp_par
	.cfi_endproc

	.globl	old_procedure__on_device
	.p2align	4
	.type	old_procedure__on_device,@function
old_procedure__on_device:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%r14
	pushq	%rbx
	andq	$-64, %rsp
	subq	$576, %rsp
	.cfi_offset %rbx, -32
	.cfi_offset %r14, -24
	movslq	(%rdi), %r14
	imulq	$100, %r14, %rbx
	xorl	%esi, %esi
	testq	%rbx, %rbx
	cmovgq	%rbx, %rsi
	cmpq	$2, %r14
	jl	.LBB4_3
	shlq	$2, %rsi
	cmpl	$2, %r14d
	jne	.LBB4_15
	movq	%rsi, %rdi
	callq	malloc@PLT
	jmp	.LBB4_16
.LBB4_3:
	cmpl	$1, %r14d
	jne	.LBB4_13
	movq	%rsp, %rax
	jmp	.LBB4_5
.LBB4_15:
	addq	$63, %rsi
	andq	$-64, %rsi
	movl	$64, %edi
	callq	aligned_alloc@PLT
.LBB4_16:
	testq	%rax, %rax
	je	.LBB4_17
.LBB4_5:
	cmpq	$8, %rbx
	jae	.LBB4_8
	xorl	%ecx, %ecx
	jmp	.LBB4_7
.LBB4_8:
	movq	%rbx, %rcx
	andq	$-8, %rcx
	movd	%r14d, %xmm0
	pshufd	$0, %xmm0, %xmm0
	xorl	%edx, %edx
	.p2align	4
.LBB4_9:
	movdqu	%xmm0, (%rax,%rdx,4)
	movdqu	%xmm0, 16(%rax,%rdx,4)
	addq	$8, %rdx
	cmpq	%rdx, %rcx
	jne	.LBB4_9
	jmp	.LBB4_10
.LBB4_13:
	imulq	$200, %r14, %rax
	movl	-4(%rsp,%rax), %ebx
	jmp	.LBB4_14
.LBB4_17:
	leaq	.constant.0(%rip), %rdi
	leaq	.constant.1(%rip), %rsi
	movl	$2, %edx
	callq	_FortranAReportFatalUserError@PLT
.LBB4_7:
	movl	%r14d, (%rax,%rcx,4)
	incq	%rcx
.LBB4_10:
	cmpq	%rcx, %rbx
	jne	.LBB4_7
	imulq	$200, %r14, %rcx
	movl	-4(%rax,%rcx), %ebx
	cmpl	$2, %r14d
	jl	.LBB4_14
	movq	%rax, %rdi
	callq	free@PLT
.LBB4_14:
	movl	%ebx, %eax
	leaq	-16(%rbp), %rsp
	popq	%rbx
	popq	%r14
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.Lfunc_end4:
	.size	old_procedure__on_device, .Lfunc_end4-old_procedure__on_device
	.cfi_endproc

	.p2align	4
	.type	fortile0_old_region__line12,@function
fortile0_old_region__line12:
	.cfi_startproc
	subq	$24, %rsp
	.cfi_def_cfa_offset 32
	movq	(%rdi), %rax
	movq	%rax, 8(%rsp)
	leaq	8(%rsp), %rax
	movq	%rax, 16(%rsp)
	leaq	.L__unnamed_1(%rip), %rdi
	leaq	fortile0_old_region__line12..omp_par.2(%rip), %rdx
	leaq	16(%rsp), %rcx
	movl	$1, %esi
	xorl	%eax, %eax
	callq	__kmpc_fork_teams@PLT
	addq	$24, %rsp
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end5:
	.size	fortile0_old_region__line12, .Lfunc_end5-fortile0_old_region__line12
	.cfi_endproc

	.p2align	4
	.type	fortile0_old_region__line12..omp_par.2,@function
fortile0_old_region__line12..omp_par.2:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$88, %rsp
	.cfi_def_cfa_offset 144
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movq	(%rdx), %r13
	callq	omp_get_num_teams@PLT
	xorl	%ecx, %ecx
	testl	%eax, %eax
	cmovgl	%eax, %ecx
	movq	$0, 16(%rsp)
	decq	%rcx
	movq	%rcx, 24(%rsp)
	movq	$1, 48(%rsp)
	leaq	.L__unnamed_1(%rip), %r14
	movq	%r14, %rdi
	callq	__kmpc_global_thread_num@PLT
	movl	%eax, %esi
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	56(%rsp), %rax
	leaq	68(%rsp), %rcx
	leaq	24(%rsp), %r8
	leaq	32(%rsp), %r9
	movq	%r14, %rdi
	movl	%esi, 20(%rsp)
	movl	$92, %edx
	pushq	$0
	.cfi_adjust_cfa_offset 8
	pushq	$1
	.cfi_adjust_cfa_offset 8
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	callq	__kmpc_for_static_init_8u@PLT
	addq	$32, %rsp
	.cfi_adjust_cfa_offset -32
	movq	16(%rsp), %rbp
	movq	24(%rsp), %rbx
	movq	%rbx, %rax
	subq	%rbp, %rax
	cmpq	$-1, %rax
	je	.LBB6_6
	incq	%rbx
	leaq	.L__unnamed_1(%rip), %r14
	leaq	fortile0_old_region__line12..omp_par(%rip), %r15
	leaq	64(%rsp), %r12
	jmp	.LBB6_2
	.p2align	4
.LBB6_4:
	cqto
	idivq	%rsi
.LBB6_5:
	movq	%rax, %rcx
	imulq	%rbp, %rcx
	incq	%rcx
	movq	%rcx, 32(%rsp)
	incq	%rbp
	imulq	%rbp, %rax
	cmpq	$3, %rax
	movl	$3, %ecx
	cmovgeq	%rcx, %rax
	movq	%rax, 40(%rsp)
	movq	%r14, %rdi
	callq	__kmpc_global_thread_num@PLT
	movq	%r13, 64(%rsp)
	leaq	32(%rsp), %rax
	movq	%rax, 72(%rsp)
	leaq	40(%rsp), %rax
	movq	%rax, 80(%rsp)
	movq	%r14, %rdi
	movl	$1, %esi
	movq	%r15, %rdx
	movq	%r12, %rcx
	xorl	%eax, %eax
	callq	__kmpc_fork_call@PLT
	cmpq	%rbp, %rbx
	je	.LBB6_6
.LBB6_2:
	callq	omp_get_num_teams@PLT
	movl	%eax, %ecx
	movslq	%eax, %rsi
	leaq	2(%rsi), %rax
	movq	%rax, %rdx
	orq	%rsi, %rdx
	shrq	$32, %rdx
	jne	.LBB6_4
	xorl	%edx, %edx
	divl	%ecx
	jmp	.LBB6_5
.LBB6_6:
	leaq	.L__unnamed_1(%rip), %rdi
	movl	12(%rsp), %esi
	callq	__kmpc_for_static_fini@PLT
	addq	$88, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end6:
	.size	fortile0_old_region__line12..omp_par.2, .Lfunc_end6-fortile0_old_region__line12..omp_par.2
	.cfi_endproc

	.p2align	4
	.type	fortile0_old_region__line12..omp_par,@function
fortile0_old_region__line12..omp_par:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	pushq	%r14
	.cfi_def_cfa_offset 24
	pushq	%r13
	.cfi_def_cfa_offset 32
	pushq	%r12
	.cfi_def_cfa_offset 40
	pushq	%rbx
	.cfi_def_cfa_offset 48
	subq	$48, %rsp
	.cfi_def_cfa_offset 96
	.cfi_offset %rbx, -48
	.cfi_offset %r12, -40
	.cfi_offset %r13, -32
	.cfi_offset %r14, -24
	.cfi_offset %r15, -16
	movq	(%rdx), %rax
	movq	8(%rdx), %rcx
	movq	16(%rdx), %rdx
	movq	(%rax), %r15
	movq	(%rcx), %r12
	movq	(%rdx), %rax
	subq	%r12, %rax
	movq	$0, 24(%rsp)
	movq	$-1, %rcx
	cmovgeq	%rax, %rcx
	movq	%rcx, 16(%rsp)
	movq	$1, 32(%rsp)
	leaq	.L__unnamed_1(%rip), %r14
	movq	%r14, %rdi
	callq	__kmpc_global_thread_num@PLT
	movl	%eax, %ebx
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	40(%rsp), %rax
	leaq	52(%rsp), %rcx
	leaq	32(%rsp), %r8
	leaq	24(%rsp), %r9
	movq	%r14, %rdi
	movl	%ebx, %esi
	movl	$34, %edx
	pushq	$0
	.cfi_adjust_cfa_offset 8
	pushq	$1
	.cfi_adjust_cfa_offset 8
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	callq	__kmpc_for_static_init_8u@PLT
	addq	$32, %rsp
	.cfi_adjust_cfa_offset -32
	movq	24(%rsp), %rax
	movq	16(%rsp), %r13
	subq	%rax, %r13
	cmpq	$-1, %r13
	je	.LBB7_3
	incq	%r13
	addl	%eax, %r12d
	leaq	12(%rsp), %r14
	.p2align	4
.LBB7_2:
	movl	%r12d, 12(%rsp)
	movq	%r14, %rdi
	callq	new_procedure__on_device@PLT
	movslq	12(%rsp), %rcx
	movl	%eax, -4(%r15,%rcx,4)
	incl	%r12d
	decq	%r13
	jne	.LBB7_2
.LBB7_3:
	leaq	.L__unnamed_1(%rip), %r14
	movq	%r14, %rdi
	movl	%ebx, %esi
	callq	__kmpc_for_static_fini@PLT
	movq	%r14, %rdi
	callq	__kmpc_global_thread_num@PLT
	leaq	.L__unnamed_2(%rip), %rdi
	movl	%eax, %esi
	callq	__kmpc_barrier@PLT
	addq	$48, %rsp
	.cfi_def_cfa_offset 48
	popq	%rbx
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end7:
	.size	fortile0_old_region__line12..omp_par, .Lfunc_end7-fortile0_old_region__line12..omp_par
	.cfi_endproc

	.p2align	4
	.type	fortile0_old_region__line12.groups,@function
fortile0_old_region__line12.groups:
	.cfi_startproc
	leaq	2(%rsi), %rax
	movq	%rax, %rcx
	orq	%rsi, %rcx
	shrq	$32, %rcx
	je	.LBB8_1
	cqto
	idivq	%rsi
	jmp	.LBB8_3
.LBB8_1:
	xorl	%edx, %edx
	divl	%esi
.LBB8_3:
	cmpq	$2, %rax
	movl	$1, %ecx
	cmovgeq	%rax, %rcx
	movq	%rcx, %rax
	retq
.Lfunc_end8:
	.size	fortile0_old_region__line12.groups, .Lfunc_end8-fortile0_old_region__line12.groups
	.cfi_endproc

	.type	.constant.0,@object
	.section	.rodata,"a",@progbits
	.p2align	3, 0x0
.constant.0:
	.ascii	"out of memory"
	.zero	1
	.size	.constant.0, 14

	.type	.constant.1,@object
	.p2align	3, 0x0
.constant.1:
	.ascii	"version_1.f90"
	.zero	1
	.size	.constant.1, 14

	.type	.unit,@object
	.data
	.p2align	3, 0x0
.unit:
	.asciz	"\001\000\000\000\000\000\000"
	.quad	.unit.4
	.asciz	"\005\000\000\000\000\000\000\000\000\000\000\000\000\000\000\000\003\000\000\000\000\000\000"
	.quad	.unit.slots
	.asciz	"\005\000\000\000\000\000\000"
	.quad	.unit.table
	.quad	.unit.25
	.zero	8
	.quad	.unit.26
	.byte	80
	.zero	7
	.size	.unit, 96

	.type	.unit.pointer,@object
	.section	fortile_units,"aw",@progbits
	.weak	.unit.pointer
	.p2align	3, 0x0
.unit.pointer:
	.quad	.unit
	.size	.unit.pointer, 8

	.type	.unit.4,@object
	.section	.rodata,"a",@progbits
	.p2align	3, 0x0
.unit.4:
	.ascii	"version_1.f90"
	.zero	1
	.size	.unit.4, 14

	.type	fortile0_old_region__line12.region,@object
	.data
	.p2align	3, 0x0
fortile0_old_region__line12.region:
	.quad	.unit
	.quad	fortile0_old_region__line12
	.quad	.unit.12
	.asciz	"\006\000\000\000\000\000\000\000\000\001\000\000\000\000\000\000\000\000\000\000\000\000\000"
	.quad	fortile0_old_region__line12.groups
	.size	fortile0_old_region__line12.region, 56

	.type	.unit.table,@object
	.local	.unit.table
	.comm	.unit.table,40,8
	.type	.unit.8,@object
	.section	.rodata,"a",@progbits
	.p2align	4, 0x0
.unit.8:
	.ascii	"version_1.f90:2: error: this thread's part of the GPU's heap is full; raise FORTILE_GPU_HEAP"
	.zero	1
	.size	.unit.8, 93

	.type	.unit.9,@object
	.p2align	4, 0x0
.unit.9:
	.ascii	"version_1.f90:2: error: this thread's part of the GPU's heap is full; raise FORTILE_GPU_HEAP"
	.zero	1
	.size	.unit.9, 93

	.type	.unit.10,@object
	.p2align	4, 0x0
.unit.10:
	.ascii	"version_1.f90:2: error: out of memory"
	.zero	1
	.size	.unit.10, 38

	.type	.unit.11,@object
	.p2align	4, 0x0
.unit.11:
	.ascii	"version_1.f90:12: error: memory that is allocated on a GPU must be freed in the same region"
	.zero	1
	.size	.unit.11, 92

	.type	.unit.12,@object
	.p2align	4, 0x0
.unit.12:
	.ascii	"fortile0_old_region__line12"
	.zero	1
	.size	.unit.12, 28

	.type	old_procedure__on_device.unit,@object
	.data
	.globl	old_procedure__on_device.unit
	.p2align	3, 0x0
old_procedure__on_device.unit:
	.quad	.unit
	.size	old_procedure__on_device.unit, 8

	.type	.unit.14,@object
	.section	.rodata,"a",@progbits
	.p2align	3, 0x0
.unit.14:
	.zero	1
	.size	.unit.14, 1

	.type	.unit.15,@object
	.p2align	3, 0x0
.unit.15:
	.zero	1
	.size	.unit.15, 1

	.type	.unit.16,@object
	.p2align	3, 0x0
.unit.16:
	.zero	1
	.size	.unit.16, 1

	.type	.unit.17,@object
	.p2align	3, 0x0
.unit.17:
	.zero	1
	.size	.unit.17, 1

	.type	.unit.18,@object
	.p2align	3, 0x0
.unit.18:
	.zero	1
	.size	.unit.18, 1

	.type	.unit.19,@object
	.p2align	3, 0x0
.unit.19:
	.zero	1
	.size	.unit.19, 1

	.type	.unit.20,@object
	.p2align	3, 0x0
.unit.20:
	.zero	1
	.size	.unit.20, 1

	.type	.unit.21,@object
	.p2align	3, 0x0
.unit.21:
	.zero	1
	.size	.unit.21, 1

	.type	.unit.22,@object
	.p2align	3, 0x0
.unit.22:
	.zero	1
	.size	.unit.22, 1

	.type	.unit.23,@object
	.p2align	3, 0x0
.unit.23:
	.zero	1
	.size	.unit.23, 1

	.type	.unit.slots,@object
	.data
	.p2align	3, 0x0
.unit.slots:
	.asciz	"\003\000\000\000\000\000\000"
	.quad	new_procedure__on_device.unit
	.asciz	"\b\000\000\000\000\000\000"
	.quad	.unit.14
	.quad	.unit.15
	.asciz	"\000\000\000\000\000\000\000\000\002\000\000\000\000\000\000"
	.quad	.unit.8
	.asciz	"]\000\000\000\000\000\000"
	.quad	.unit.16
	.quad	.unit.17
	.asciz	"\000\000\000\000\000\000\000\000\002\000\000\000\000\000\000"
	.quad	.unit.9
	.asciz	"]\000\000\000\000\000\000"
	.quad	.unit.18
	.quad	.unit.19
	.asciz	"\000\000\000\000\000\000\000\000\002\000\000\000\000\000\000"
	.quad	.unit.10
	.asciz	"&\000\000\000\000\000\000"
	.quad	.unit.20
	.quad	.unit.21
	.asciz	"\000\000\000\000\000\000\000\000\002\000\000\000\000\000\000"
	.quad	.unit.11
	.asciz	"\\\000\000\000\000\000\000"
	.quad	.unit.22
	.quad	.unit.23
	.zero	8
	.size	.unit.slots, 240

	.type	.unit.25,@object
	.section	.rodata,"a",@progbits
	.p2align	3, 0x0
.unit.25:
	.zero	1
	.size	.unit.25, 1

	.type	.unit.26,@object
	.p2align	4, 0x0
.unit.26:
	.ascii	"//\n// Generated by LLVM NVPTX Back-End\n//\n\n.version 7.0\n.target sm_80\n.address_size 64\n\n\t// .globl\told_procedure__on_device\n.extern .func  (.param .b32 func_retval0) new_procedure__on_device\n(\n\t.param .b64 new_procedure__on_device_param_0,\n\t.param .b64 new_procedure__on_device_param_1,\n\t.param .b64 new_procedure__on_device_param_2,\n\t.param .b64 new_procedure__on_device_param_3,\n\t.param .b64 new_procedure__on_device_param_4,\n\t.param .b64 new_procedure__on_device_param_5,\n\t.param .b64 new_procedure__on_device_param_6,\n\t.param .b64 new_procedure__on_device_param_7\n)\n;\n\n.visible .func  (.param .b32 func_retval0) old_procedure__on_device(\n\t.param .b64 old_procedure__on_device_param_0,\n\t.param .b64 old_procedure__on_device_param_1,\n\t.param .b64 old_procedure__on_device_param_2,\n\t.param .b64 old_procedure__on_device_param_3,\n\t.param .b64 old_procedure__on_device_param_4,\n\t.param .b64 old_procedure__on_device_param_5,\n\t.param .b64 old_procedure__on_device_param_6,\n\t.param .b64 old_procedure__on_device_param_7\n)\n{\n\t.local .align 64 .b8 \t__local_depot0[512];\n\t.reg .b64 \t%SP;\n\t.reg .b64 \t%SPL;\n\t.reg .pred \t%p<25>;\n\t.reg .b32 \t%r<4>;\n\t.reg .b64 \t%rd<42>;\n\n\tmov.b64 \t%SPL, __local_depot0;\n\tcvta.local.u64 \t%SP, %SPL;\n\tld.param.b64 \t%rd14, [old_procedure__on_device_param_0];\n\tld.b32 \t%r1, [%rd14];\n\tmul.wide.s32 \t%rd1, %r1, 100;\n\tsetp.lt.s32 \t%p1, %r1, 2;\n\tadd.u64 \t%rd32, %SP, 0;\n\t@%p1 bra \t$L__BB0_8;\n\tbra.uni \t$L__BB0_1;\n$L__BB0_8:\n\tsetp.lt.s32 \t%p17, %r1, 1;\n\tld.b32 \t%r2, [%rd14];\n\tcvt.s64.s32 \t%rd3, %r2;\n\t@%p17 bra \t$L__BB0_15;\n\tsetp.lt.u64 \t%p18, %rd1, 8;\n\tmov.b64 \t%rd41, 0;\n\tmov.b64 \t%rd40, %rd41;\n\t@%p18 bra \t$L__BB0_13;\n\tand.b64 \t%rd4, %rd1, 4;\n\tand.b64 \t%rd40, %rd1, 274877906936;\n\tadd.s64 \t%rd38, %rd32, 16;\n\tmov.b64 \t%rd39, 0;\n$L__BB0_11:\n\tst.b32 \t[%rd38+-16], %r2;\n\tst.b32 \t[%rd38+-12], %r2;\n\tst.b32 \t[%rd38+-8], %r2;\n\tst.b32 \t[%rd38+-4], %r2;\n\tst.b32 \t[%rd38], %r2;\n\tst.b32 \t[%rd38+4], %r2;\n\tst.b32 \t[%rd38+8], %r2;\n\tst.b32 \t[%rd38+12], %r2;\n\tadd.s64 \t%rd39, %rd39, 8;\n\tadd.s64 \t%rd38, %rd38, 32;\n\tsetp.ne.b64 \t%p19, %rd40, %rd39;\n\t@%p19 bra \t$L__BB0_11;\n\tsetp.eq.b64 \t%p20, %rd4, 0;\n\t@%p20 bra \t$L__BB0_15;\n$L__BB0_13:\n\tshl.b64 \t%rd28, %rd40, 2;\n\tadd.s64 \t%rd13, %rd32, %rd28;\n$L__BB0_14:\n\t.pragma \"nounroll\";\n\tadd.s64 \t%rd29, %rd13, %rd41;\n\tst.b32 \t[%rd29], %r2;\n\tadd.s64 \t%rd41, %rd41, 4;\n\tsetp.ne.b64 \t%p21, %rd41, 16;\n\t@%p21 bra \t$L__BB0_14;\n$L__BB0_15:\n\tmad.lo.s64 \t%rd30, %rd3, 200, %rd32;\n\tld.b32 \t%r3, [%rd30+-4];\n\tsetp.eq.b64 \t%p22, %rd32, 0;\n\tor.pred \t%p23, %p1, %p22;\n\t@%p23 bra \t$L__BB0_26;\n\tld.b64 \t%rd31, [%rd32+-8];\n\tsetp.ne.b64 \t%p24, %rd31, 6148334075864171847;\n\t@%p24 bra \t$L__BB0_26;\n\tst.b64 \t[%rd32+-8], 0;\n\tbra.uni \t$L__BB0_26;\n$L__BB0_1:\n\tld.param.b64 \t%rd16, [old_procedure__on_device_param_3];\n\tld.param.b64 \t%rd17, [old_procedure__on_device_param_1];\n\tsetp.eq.b32 \t%p2, %r1, 2;\n\t@%p2 bra \t$L__BB0_2;\n\tbra.uni \t$L__BB0_18;\n$L__BB0_2:\n\tld.b64 \t%rd37, [%rd17+8];\n\tld.b64 \t%rd33, [%rd16+8];\n\tsetp.eq.b64 \t%p10, %rd33, 0;\n\tmov.b64 \t%rd24, 0;\n\tmov.b64 \t%rd34, %rd24;\n\t@%p10 bra \t$L__BB0_5;\n$L__BB0_3:\n\tld.b64 \t%rd25, [%rd33+8];\n\tsetp.eq.b64 \t%p11, %rd25, 6148334075864171847;\n\tmov.b64 \t%rd34, %rd33;\n\t@%p11 bra \t$L__BB0_5;\n\tst.b64 \t[%rd16], %rd33;\n\tld.b64 \t%rd33, [%rd33];\n\tst.b64 \t[%rd16+8], %rd33;\n\tsetp.ne.b64 \t%p12, %rd33, 0;\n\tmov.b64 \t%rd34, %rd24;\n\t@%p12 bra \t$L__BB0_3;\n$L__BB0_5:\n\tld.b64 \t%rd5, [%rd16];\n\tld.b64 \t%rd26, [%rd16+16];\n\tsub.s64 \t%rd6, %rd26, %rd5;\n\tsetp.lt.s64 \t%p13, %rd6, 816;\n\t@%p13 bra \t$L__BB0_7;\n\tadd.s64 \t%rd7, %rd5, 816;\n\tst.b64 \t[%rd5], %rd34;\n\tst.b64 \t[%rd5+8], 6148334075864171847;\n\tst.b64 \t[%rd16+8], %rd5;\n\tst.b64 \t[%rd16], %rd7;\n$L__BB0_7:\n\tadd.s64 \t%rd32, %rd5, 16;\n\tsetp.eq.b64 \t%p14, %rd32, 0;\n\tor.pred \t%p15, %p14, %p13;\n\t@%p15 bra \t$L__BB0_24;\n\tbra.uni \t$L__BB0_8;\n$L__BB0_18:\n\tld.b64 \t%rd37, [%rd17+16];\n\tmax.s64 \t%rd18, %rd1, 0;\n\tshl.b64 \t%rd2, %rd18, 2;\n\tadd.s64 \t%rd8, %rd2, 63;\n\tld.b64 \t%rd35, [%rd16+8];\n\tsetp.eq.b64 \t%p3, %rd35, 0;\n\tmov.b64 \t%rd19, 0;\n\tmov.b64 \t%rd36, %rd19;\n\t@%p3 bra \t$L__BB0_21;\n$L__BB0_19:\n\tld.b64 \t%rd20, [%rd35+8];\n\tsetp.eq.b64 \t%p4, %rd20, 6148334075864171847;\n\tmov.b64 \t%rd36, %rd35;\n\t@%p4 bra \t$L__BB0_21;\n\tst.b64 \t[%rd16], %rd35;\n\tld.b64 \t%rd35, [%rd35];\n\tst.b64 \t[%rd16+8], %rd35;\n\tsetp.ne.b64 \t%p5, %rd35, 0;\n\tmov.b64 \t%rd36, %rd19;\n\t@%p5 bra \t$L__BB0_19;\n$L__BB0_21:\n\tld.b64 \t%rd9, [%rd16];\n\tand.b64 \t%rd21, %rd8, 2199023255488;\n\tor.b64 \t%rd10, %rd21, 16;\n\tld.b64 \t%rd22, [%rd16+16];\n\tsub.s64 \t%rd11, %rd22, %rd9;\n\tsetp.gt.s64 \t%p6, %rd10, %rd11;\n\t@%p6 bra \t$L__BB0_23;\n\tadd.s64 \t%rd23, %rd9, %rd21;\n\tadd.s64 \t%rd12, %rd23, 16;\n\tst.b64 \t[%rd9], %rd36;\n\tst.b64 \t[%rd9+8], 6148334075864171847;\n\tst.b64 \t[%rd16+8], %rd9;\n\tst.b64 \t[%rd16], %rd12;\n$L__BB0_23:\n\tsetp.le.s64 \t%p7, %rd10, %rd11;\n\tadd.s64 \t%rd32, %rd9, 16;\n\tsetp.ne.b64 \t%p8, %rd32, 0;\n\tand.pred \t%p9, %p8, %p7;\n\t@%p9 bra \t$L__BB0_8;\n$L__BB0_24:\n\tld.param.b64 \t%rd15, [old_procedure__on_device_param_2];\n\tatom.relaxed.gpu.cas.b64 \t%rd27, [%rd15], 0, %rd37;\n\tsetp.ne.b64 \t%p16, %rd27, 0;\n\t@%p16 bra \t$L__BB0_26;\n\tst.b64 \t[%rd15+8], 92;\n\tst.b64 \t[%rd15+16], 1;\n$L__BB0_26:\n\tst.param.b32 \t[func_retval0], %r3;\n\tret;\n\n}\n\t// .globl\tfortile0_old_region__line12\n.visible .entry fortile0_old_region__line12(\n\t.param .u64 fortile0_old_region__line12_param_0,\n\t.param .u64 fortile0_old_region__line12_param_1,\n\t.param .u64 fortile0_old_region__line12_param_2,\n\t.param .u64 fortile0_old_region__line12_param_3,\n\t.param .u64 fortile0_old_region__line12_param_4,\n\t.param .u64 fortile0_old_region__line12_param_5,\n\t.param .u64 fortile0_old_region__line12_param_6\n)\n{\n\t.local .align 4 .b8 \t__local_depot1[4];\n\t.reg .b64 \t%SP;\n\t.reg .b64 \t%SPL;\n\t.reg .pred \t%p<11>;\n\t.reg .b32 \t%r<14>;\n\t.reg .b64 \t%rd<28>;\n\n\tmov.b64 \t%SPL, __local_depot1;\n\tcvta.local.u64 \t%SP, %SPL;\n\tld.param.b64 \t%rd15, [fortile0_old_region__line12_param_6];\n\tld.param.b64 \t%rd14, [fortile0_old_region__line12_param_4];\n\tadd.u64 \t%rd16, %SP, 0;\n\tadd.u64 \t%rd1, %SPL, 0;\n\tld.param.b64 \t%rd17, [fortile0_old_region__line12_param_3];\n\tld.param.b64 \t%rd18, [fortile0_old_region__line12_param_5];\n\tld.global.b64 \t%rd2, [%rd17];\n\tld.global.b64 \t%rd3, [%rd17+32];\n\tmov.u32 \t%r2, %tid.x;\n\tcvt.u64.u32 \t%rd4, %r2;\n\tmov.u32 \t%r3, %ntid.x;\n\tmov.u32 \t%r4, %ctaid.x;\n\tsetp.eq.b64 \t%p1, %rd15, 0;\n\tmul.wide.u32 \t%rd19, %r4, %r3;\n\tadd.s64 \t%rd26, %rd19, %rd4;\n\tmad.lo.s64 \t%rd8, %rd15, %rd26, %rd18;\n\t@%p1 bra \t$L__BB1_2;\n\tadd.s64 \t%rd9, %rd8, 32;\n\tadd.s64 \t%rd10, %rd8, %rd15;\n\tst.b64 \t[%rd8], %rd9;\n\tst.b64 \t[%rd8+8], 0;\n\tst.b64 \t[%rd8+16], %rd10;\n$L__BB1_2:\n\tbar.sync \t0;\n\tsetp.gt.u64 \t%p2, %rd26, 2;\n\tcvta.global.u64 \t%rd11, %rd14;\n\t@%p2 bra \t$L__BB1_6;\n\tmov.u32 \t%r5, %nctaid.x;\n\tld.param.b64 \t%rd13, [fortile0_old_region__line12_param_0];\n\tcvt.u64.u32 \t%rd5, %r3;\n\tcvt.u64.u32 \t%rd6, %r4;\n\tcvt.u64.u32 \t%rd7, %r5;\n\tcvt.u32.u64 \t%r6, %rd5;\n\tcvt.u32.u64 \t%r7, %rd7;\n\tcvt.u32.u64 \t%r8, %rd6;\n\tcvt.u32.u64 \t%r9, %rd4;\n\tmul.lo.s64 \t%rd12, %rd7, %rd5;\n\tmad.lo.s32 \t%r10, %r6, %r8, %r9;\n\tadd.s32 \t%r13, %r10, 1;\n\tmul.lo.s32 \t%r1, %r6, %r7;\n$L__BB1_4:\n\tst.local.b32 \t[%rd1], %r13;\n\t{ // callseq 0, 0\n\t.param .b64 \tparam0;\n\t.param .b64 \tparam1;\n\t.param .b64 \tparam2;\n\t.param .b64 \tparam3;\n\t.param .b64 \tparam4;\n\t.param .b64 \tparam5;\n\t.param .b64 \tparam6;\n\t.param .b64 \tparam7;\n\t.param .b32 \tretval0;\n\tst.param.b64 \t[param7], %rd7;\n\tst.param.b64 \t[param6], %rd6;\n\tst.param.b64 \t[param5], %rd5;\n\tst.param.b64 \t[param4], %rd4;\n\tst.param.b64 \t[param3], %rd8;\n\tst.param.b64 \t[param2], %rd11;\n\tst.param.b64 \t[param1], %rd2;\n\tst.param.b64 \t[param0], %rd16;\n\tcall.uni (retval0), new_procedure__on_device, (param0, param1, param2, param3, param4, param5, param6, param7);\n\tld.param.b32 \t%r11, [retval0];\n\t} // callseq 0\n\tld.volatile.global.b64 \t%rd20, [%rd14];\n\tsetp.ne.b64 \t%p3, %rd20, 0;\n\t@%p3 bra \t$L__BB1_6;\n\tld.local.b32 \t%r12, [%rd1];\n\tmul.wide.s32 \t%rd21, %r12, 4;\n\tadd.s64 \t%rd22, %rd13, %rd21;\n\tst.global.b32 \t[%rd22+-4], %r11;\n\tadd.s64 \t%rd26, %rd26, %rd12;\n\tadd.s32 \t%r13, %r13, %r1;\n\tsetp.lt.u64 \t%p4, %rd26, 3;\n\t@%p4 bra \t$L__BB1_4;\n$L__BB1_6:\n\tbar.sync \t0;\n\tld.volatile.global.b64 \t%rd23, [%rd14];\n\tsetp.ne.b64 \t%p5, %rd23, 0;\n\t@%p5 bra \t$L__BB1_8;\n\tbra.uni \t$L__BB1_7;\n$L__BB1_8:\n\tret;\n$L__BB1_7:\n\tsetp.ne.b64 \t%p6, %rd15, 0;\n\tbar.sync \t0;\n\t@%p6 bra \t$L__BB1_9;\n\tbra.uni \t$L__BB1_8;\n$L__BB1_9:\n\tld.b64 \t%rd27, [%rd8+8];\n\tsetp.eq.b64 \t%p7, %rd27, 0;\n\t@%p7 bra \t$L__BB1_8;\n$L__BB1_10:\n\tld.b64 \t%rd24, [%rd27+8];\n\tsetp.eq.b64 \t%p8, %rd24, 6148334075864171847;\n\t@%p8 bra \t$L__BB1_12;\n\tst.b64 \t[%rd8], %rd27;\n\tld.b64 \t%rd27, [%rd27];\n\tst.b64 \t[%rd8+8], %rd27;\n\tsetp.eq.b64 \t%p9, %rd27, 0;\n\t@%p9 bra \t$L__BB1_8;\n\tbra.uni \t$L__BB1_10;\n$L__BB1_12:\n\tatom.relaxed.gpu.global.cas.b64 \t%rd25, [%rd14], 0, %rd3;\n\tsetp.ne.b64 \t%p10, %rd25, 0;\n\t@%p10 bra \t$L__BB1_8;\n\tst.global.b64 \t[%rd14+8], 91;\n\tst.global.b64 \t[%rd14+16], 1;\n\tbra.uni \t$L__BB1_8;\n\n}\n"
	.zero	1
	.size	.unit.26, 8758

	.type	".text.version_1.f90:12",@object
	.p2align	4, 0x0
".text.version_1.f90:12":
	.ascii	"version_1.f90:12"
	.zero	1
	.size	".text.version_1.f90:12", 17

	.type	.text.a,@object
	.p2align	3, 0x0
.text.a:
	.byte	97
	.zero	1
	.size	.text.a, 2

	.type	.text.limit,@object
	.p2align	3, 0x0
.text.limit:
	.ascii	"limit"
	.zero	1
	.size	.text.limit, 6

	.type	.L__unnamed_3,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_3:
	.asciz	";unknown;unknown;0;0;;"
	.size	.L__unnamed_3, 23

	.type	.L__unnamed_1,@object
	.section	.data.rel.ro,"aw",@progbits
	.p2align	3, 0x0
.L__unnamed_1:
	.long	0
	.long	2
	.long	0
	.long	22
	.quad	.L__unnamed_3
	.size	.L__unnamed_1, 24

	.type	.L__unnamed_2,@object
	.p2align	3, 0x0
.L__unnamed_2:
	.long	0
	.long	66
	.long	0
	.long	22
	.quad	.L__unnamed_3
	.size	.L__unnamed_2, 24

	.section	".note.GNU-stack","",@progbits
