! The interfaces of the OpenMP routines. Valid in fixed and in free form:
! a continued line has its & in column 73, and the next one in column 6.
      interface
        function omp_get_num_threads() bind(c)
          integer(4) :: omp_get_num_threads
        end function
        function omp_get_max_threads() bind(c)
          integer(4) :: omp_get_max_threads
        end function
        function omp_get_thread_num() bind(c)
          integer(4) :: omp_get_thread_num
        end function
        function omp_get_num_procs() bind(c)
          integer(4) :: omp_get_num_procs
        end function
        function omp_get_thread_limit() bind(c)
          integer(4) :: omp_get_thread_limit
        end function
        function omp_get_max_active_levels() bind(c)
          integer(4) :: omp_get_max_active_levels
        end function
        function omp_get_supported_active_levels() bind(c)
          integer(4) :: omp_get_supported_active_levels
        end function
        function omp_get_level() bind(c)
          integer(4) :: omp_get_level
        end function
        function omp_get_active_level() bind(c)
          integer(4) :: omp_get_active_level
        end function
        function omp_get_proc_bind() bind(c)
          integer(4) :: omp_get_proc_bind
        end function
        function omp_get_num_places() bind(c)
          integer(4) :: omp_get_num_places
        end function
        function omp_get_place_num() bind(c)
          integer(4) :: omp_get_place_num
        end function
        function omp_get_partition_num_places() bind(c)
          integer(4) :: omp_get_partition_num_places
        end function
        function omp_get_default_device() bind(c)
          integer(4) :: omp_get_default_device
        end function
        function omp_get_num_devices() bind(c)
          integer(4) :: omp_get_num_devices
        end function
        function omp_get_device_num() bind(c)
          integer(4) :: omp_get_device_num
        end function
        function omp_get_initial_device() bind(c)
          integer(4) :: omp_get_initial_device
        end function
        function omp_get_num_teams() bind(c)
          integer(4) :: omp_get_num_teams
        end function
        function omp_get_team_num() bind(c)
          integer(4) :: omp_get_team_num
        end function
        function omp_get_max_teams() bind(c)
          integer(4) :: omp_get_max_teams
        end function
        function omp_get_teams_thread_limit() bind(c)
          integer(4) :: omp_get_teams_thread_limit
        end function
        function omp_get_max_task_priority() bind(c)
          integer(4) :: omp_get_max_task_priority
        end function
        function omp_in_parallel() bind(c)
          logical(4) :: omp_in_parallel
        end function
        function omp_in_final() bind(c)
          logical(4) :: omp_in_final
        end function
        function omp_in_explicit_task() bind(c)
          logical(4) :: omp_in_explicit_task
        end function
        function omp_get_dynamic() bind(c)
          logical(4) :: omp_get_dynamic
        end function
        function omp_get_nested() bind(c)
          logical(4) :: omp_get_nested
        end function
        function omp_get_cancellation() bind(c)
          logical(4) :: omp_get_cancellation
        end function
        function omp_is_initial_device() bind(c)
          logical(4) :: omp_is_initial_device
        end function
        function omp_get_wtime() bind(c)
          real(8) :: omp_get_wtime
        end function
        function omp_get_wtick() bind(c)
          real(8) :: omp_get_wtick
        end function
        subroutine omp_set_num_threads(num_threads) bind(c)
          integer(4), value :: num_threads
        end subroutine
        subroutine omp_set_dynamic(dynamic_threads) bind(c)
          logical(4), value :: dynamic_threads
        end subroutine
        subroutine omp_set_nested(nested) bind(c)
          logical(4), value :: nested
        end subroutine
        subroutine omp_set_max_active_levels(max_levels) bind(c)
          integer(4), value :: max_levels
        end subroutine
        subroutine omp_set_default_device(device_num) bind(c)
          integer(4), value :: device_num
        end subroutine
        subroutine omp_set_num_teams(num_teams) bind(c)
          integer(4), value :: num_teams
        end subroutine
        subroutine omp_set_teams_thread_limit(thread_limit) bind(c)
          integer(4), value :: thread_limit
        end subroutine
        subroutine omp_display_env(verbose) bind(c)
          logical(4), value :: verbose
        end subroutine
        subroutine omp_set_schedule(kind, chunk_size) bind(c)
          integer(4), value :: kind, chunk_size
        end subroutine
        subroutine omp_get_schedule(kind, chunk_size) bind(c)
          integer(4), intent(out) :: kind, chunk_size
        end subroutine
        function omp_get_ancestor_thread_num(level) bind(c)
          integer(4), value :: level
          integer(4) :: omp_get_ancestor_thread_num
        end function
        function omp_get_team_size(level) bind(c)
          integer(4), value :: level
          integer(4) :: omp_get_team_size
        end function
        function omp_get_place_num_procs(place_num) bind(c)
          integer(4), value :: place_num
          integer(4) :: omp_get_place_num_procs
        end function
        subroutine omp_get_place_proc_ids(place_num, ids) bind(c)
          integer(4), value :: place_num
          integer(4), intent(out) :: ids(*)
        end subroutine
        subroutine omp_get_partition_place_nums(place_nums) bind(c)
          integer(4), intent(out) :: place_nums(*)
        end subroutine
        function omp_pause_resource(kind, device_num) bind(c)
          integer(4), value :: kind, device_num
          integer(4) :: omp_pause_resource
        end function
        function omp_pause_resource_all(kind) bind(c)
          integer(4), value :: kind
          integer(4) :: omp_pause_resource_all
        end function
        subroutine omp_fulfill_event(event) bind(c)
          integer(8), value :: event
        end subroutine
        function omp_control_tool(command, modifier) bind(c)
          integer(4), value :: command, modifier
          integer(4) :: omp_control_tool
        end function
        subroutine omp_init_lock(svar) bind(c)
          integer(8) :: svar
        end subroutine
        subroutine omp_destroy_lock(svar) bind(c)
          integer(8) :: svar
        end subroutine
        subroutine omp_set_lock(svar) bind(c)
          integer(8) :: svar
        end subroutine
        subroutine omp_unset_lock(svar) bind(c)
          integer(8) :: svar
        end subroutine
        function omp_test_lock(svar) bind(c)
          integer(8) :: svar
          logical(4) :: omp_test_lock
        end function
        subroutine omp_init_lock_with_hint(svar, hint) bind(c)
          integer(8) :: svar
          integer(4), value :: hint
        end subroutine
        subroutine omp_init_nest_lock(nvar) bind(c)
          integer(8) :: nvar
        end subroutine
        subroutine omp_destroy_nest_lock(nvar) bind(c)
          integer(8) :: nvar
        end subroutine
        subroutine omp_set_nest_lock(nvar) bind(c)
          integer(8) :: nvar
        end subroutine
        subroutine omp_unset_nest_lock(nvar) bind(c)
          integer(8) :: nvar
        end subroutine
        function omp_test_nest_lock(nvar) bind(c)
          integer(8) :: nvar
          integer(4) :: omp_test_nest_lock
        end function
        subroutine omp_init_nest_lock_with_hint(nvar, hint) bind(c)
          integer(8) :: nvar
          integer(4), value :: hint
        end subroutine
        function omp_init_allocator(memspace, ntraits, traits) bind(c)
          import :: omp_alloctrait
          integer(8), value :: memspace
          integer(4), value :: ntraits
          type(omp_alloctrait) :: traits(*)
          integer(8) :: omp_init_allocator
        end function
        subroutine omp_destroy_allocator(allocator) bind(c)
          integer(8), value :: allocator
        end subroutine
        subroutine omp_set_default_allocator(allocator) bind(c)
          integer(8), value :: allocator
        end subroutine
        function omp_get_default_allocator() bind(c)
          integer(8) :: omp_get_default_allocator
        end function
        function omp_alloc(size, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: size, allocator
          type(c_ptr) :: omp_alloc
        end function
        function omp_aligned_alloc(alignment, size, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: alignment, size, allocator
          type(c_ptr) :: omp_aligned_alloc
        end function
        function omp_calloc(nmemb, size, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: nmemb, size, allocator
          type(c_ptr) :: omp_calloc
        end function
        function omp_aligned_calloc(alignment, nmemb, size, allocator)  &
     &      bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: alignment, nmemb, size, allocator
          type(c_ptr) :: omp_aligned_calloc
        end function
        function omp_realloc(ptr, size, allocator, free_allocator)      &
     &      bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(8), value :: size, allocator, free_allocator
          type(c_ptr) :: omp_realloc
        end function
        subroutine omp_free(ptr, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(8), value :: allocator
        end subroutine
        subroutine omp_set_affinity_format(format)
          character(*) :: format
        end subroutine
        subroutine omp_display_affinity(format)
          character(*) :: format
        end subroutine
        function omp_get_affinity_format(buffer)
          character(*) :: buffer
          integer(4) :: omp_get_affinity_format
        end function
        function omp_capture_affinity(buffer, format)
          character(*) :: buffer, format
          integer(4) :: omp_capture_affinity
        end function
        function omp_target_alloc(size, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: size
          integer(4), value :: device_num
          type(c_ptr) :: omp_target_alloc
        end function
        subroutine omp_target_free(device_ptr, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: device_ptr
          integer(4), value :: device_num
        end subroutine
        function omp_target_is_present(ptr, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: device_num
          integer(4) :: omp_target_is_present
        end function
        function omp_target_disassociate_ptr(ptr, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: device_num
          integer(4) :: omp_target_disassociate_ptr
        end function
        function omp_get_mapped_ptr(ptr, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: device_num
          type(c_ptr) :: omp_get_mapped_ptr
        end function
        function omp_target_is_accessible(ptr, size, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(8), value :: size
          integer(4), value :: device_num
          integer(4) :: omp_target_is_accessible
        end function
        function omp_target_associate_ptr(host_ptr, device_ptr, size,   &
     &      device_offset, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: host_ptr, device_ptr
          integer(8), value :: size, device_offset
          integer(4), value :: device_num
          integer(4) :: omp_target_associate_ptr
        end function
        function omp_target_memcpy(dst, src, length, dst_offset,        &
     &      src_offset, dst_device_num, src_device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: length, dst_offset, src_offset
          integer(4), value :: dst_device_num, src_device_num
          integer(4) :: omp_target_memcpy
        end function
        function omp_target_memcpy_rect(dst, src, element_size,         &
     &      num_dims, volume, dst_offsets, src_offsets, dst_dimensions, &
     &      src_dimensions, dst_device_num, src_device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: element_size
          integer(4), value :: num_dims, dst_device_num, src_device_num
          integer(8) :: volume(*), dst_offsets(*), src_offsets(*),      &
     &        dst_dimensions(*), src_dimensions(*)
          integer(4) :: omp_target_memcpy_rect
        end function
        function omp_target_memcpy_async(dst, src, length, dst_offset,  &
     &      src_offset, dst_device_num, src_device_num, depobj_count,   &
     &      depobj_list) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: length, dst_offset, src_offset
          integer(4), value :: dst_device_num, src_device_num
          integer(4), value :: depobj_count
          integer(8), optional :: depobj_list(*)
          integer(4) :: omp_target_memcpy_async
        end function
        function omp_target_memcpy_rect_async(dst, src, element_size,   &
     &      num_dims, volume, dst_offsets, src_offsets, dst_dimensions, &
     &      src_dimensions, dst_device_num, src_device_num,             &
     &      depobj_count, depobj_list) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: element_size
          integer(4), value :: num_dims, dst_device_num, src_device_num,&
     &        depobj_count
          integer(8) :: volume(*), dst_offsets(*), src_offsets(*),      &
     &        dst_dimensions(*), src_dimensions(*)
          integer(8), optional :: depobj_list(*)
          integer(4) :: omp_target_memcpy_rect_async
        end function
      end interface
