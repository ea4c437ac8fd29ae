! The kinds, constants and types of OpenMP, with the values in libomp's
! headers. Valid in fixed and in free form.
      integer, parameter :: omp_integer_kind = 4
      integer, parameter :: omp_logical_kind = 4
      integer, parameter :: omp_real_kind = 4
      integer, parameter :: omp_lock_kind = 8
      integer, parameter :: omp_nest_lock_kind = 8
      integer, parameter :: omp_sched_kind = 4
      integer, parameter :: omp_proc_bind_kind = 4
      integer, parameter :: omp_sync_hint_kind = 4
      integer, parameter :: omp_lock_hint_kind = 4
      integer, parameter :: omp_pause_resource_kind = 4
      integer, parameter :: omp_allocator_handle_kind = 8
      integer, parameter :: omp_memspace_handle_kind = 8
      integer, parameter :: omp_alloctrait_key_kind = 4
      integer, parameter :: omp_alloctrait_val_kind = 8
      integer, parameter :: omp_event_handle_kind = 8
      integer, parameter :: omp_depend_kind = 8
      integer, parameter :: omp_control_tool_kind = 4
      integer, parameter :: omp_control_tool_result_kind = 4

      integer, parameter :: omp_initial_device = -1
      integer, parameter :: omp_invalid_device = -2

      integer(4), parameter :: omp_sched_static = 1
      integer(4), parameter :: omp_sched_dynamic = 2
      integer(4), parameter :: omp_sched_guided = 3
      integer(4), parameter :: omp_sched_auto = 4
      integer(4), parameter :: omp_sched_monotonic = -huge(1_4)-1

      integer(4), parameter :: omp_proc_bind_false = 0
      integer(4), parameter :: omp_proc_bind_true = 1
      integer(4), parameter :: omp_proc_bind_primary = 2
      integer(4), parameter :: omp_proc_bind_master = 2
      integer(4), parameter :: omp_proc_bind_close = 3
      integer(4), parameter :: omp_proc_bind_spread = 4

      integer(4), parameter :: omp_sync_hint_none = 0
      integer(4), parameter :: omp_sync_hint_uncontended = 1
      integer(4), parameter :: omp_sync_hint_contended = 2
      integer(4), parameter :: omp_sync_hint_nonspeculative = 4
      integer(4), parameter :: omp_sync_hint_speculative = 8

      integer(4), parameter :: omp_lock_hint_none = 0
      integer(4), parameter :: omp_lock_hint_uncontended = 1
      integer(4), parameter :: omp_lock_hint_contended = 2
      integer(4), parameter :: omp_lock_hint_nonspeculative = 4
      integer(4), parameter :: omp_lock_hint_speculative = 8

      integer(4), parameter :: omp_pause_resume = 0
      integer(4), parameter :: omp_pause_soft = 1
      integer(4), parameter :: omp_pause_hard = 2
      integer(4), parameter :: omp_pause_stop_tool = 3

      integer(4), parameter :: omp_control_tool_start = 1
      integer(4), parameter :: omp_control_tool_pause = 2
      integer(4), parameter :: omp_control_tool_flush = 3
      integer(4), parameter :: omp_control_tool_end = 4
      integer(4), parameter :: omp_control_tool_notool = -2
      integer(4), parameter :: omp_control_tool_nocallback = -1
      integer(4), parameter :: omp_control_tool_success = 0
      integer(4), parameter :: omp_control_tool_ignored = 1

      integer(4), parameter :: omp_atk_sync_hint = 1
      integer(4), parameter :: omp_atk_alignment = 2
      integer(4), parameter :: omp_atk_access = 3
      integer(4), parameter :: omp_atk_pool_size = 4
      integer(4), parameter :: omp_atk_fallback = 5
      integer(4), parameter :: omp_atk_fb_data = 6
      integer(4), parameter :: omp_atk_pinned = 7
      integer(4), parameter :: omp_atk_partition = 8
      integer(4), parameter :: omp_atk_pin_device = 9
      integer(4), parameter :: omp_atk_preferred_device = 10
      integer(4), parameter :: omp_atk_device_access = 11
      integer(4), parameter :: omp_atk_target_access = 12
      integer(4), parameter :: omp_atk_atomic_scope = 13
      integer(4), parameter :: omp_atk_part_size = 14

      integer(8), parameter :: omp_atv_default = -1
      integer(8), parameter :: omp_atv_false = 0
      integer(8), parameter :: omp_atv_true = 1
      integer(8), parameter :: omp_atv_contended = 3
      integer(8), parameter :: omp_atv_uncontended = 4
      integer(8), parameter :: omp_atv_serialized = 5
      integer(8), parameter :: omp_atv_sequential = 5
      integer(8), parameter :: omp_atv_private = 6
      integer(8), parameter :: omp_atv_device = 7
      integer(8), parameter :: omp_atv_thread = 8
      integer(8), parameter :: omp_atv_pteam = 9
      integer(8), parameter :: omp_atv_cgroup = 10
      integer(8), parameter :: omp_atv_default_mem_fb = 11
      integer(8), parameter :: omp_atv_null_fb = 12
      integer(8), parameter :: omp_atv_abort_fb = 13
      integer(8), parameter :: omp_atv_allocator_fb = 14
      integer(8), parameter :: omp_atv_environment = 15
      integer(8), parameter :: omp_atv_nearest = 16
      integer(8), parameter :: omp_atv_blocked = 17
      integer(8), parameter :: omp_atv_interleaved = 18
      integer(8), parameter :: omp_atv_all = 19
      integer(8), parameter :: omp_atv_single = 20
      integer(8), parameter :: omp_atv_multiple = 21
      integer(8), parameter :: omp_atv_memspace = 22

      integer(8), parameter :: omp_null_allocator = 0

      integer(8), parameter :: omp_default_mem_alloc = 1
      integer(8), parameter :: omp_large_cap_mem_alloc = 2
      integer(8), parameter :: omp_const_mem_alloc = 3
      integer(8), parameter :: omp_high_bw_mem_alloc = 4
      integer(8), parameter :: omp_low_lat_mem_alloc = 5
      integer(8), parameter :: omp_cgroup_mem_alloc = 6
      integer(8), parameter :: omp_pteam_mem_alloc = 7
      integer(8), parameter :: omp_thread_mem_alloc = 8

      integer(8), parameter :: omp_null_mem_space = 0
      integer(8), parameter :: omp_default_mem_space = 99
      integer(8), parameter :: omp_large_cap_mem_space = 1
      integer(8), parameter :: omp_const_mem_space = 2
      integer(8), parameter :: omp_high_bw_mem_space = 3
      integer(8), parameter :: omp_low_lat_mem_space = 4

      type omp_alloctrait
        sequence
        integer(4) :: key
        integer(8) :: value
      end type
