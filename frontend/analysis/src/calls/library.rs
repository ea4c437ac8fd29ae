//! The routines of the OpenMP library whose effects are known without their bodies.

use fortile_tree::effects::Conduct;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    /// Asks about the thread, the team, the device or their settings.
    Query,
    Clock,
    SetLock,
    UnsetLock,
}

const QUERIES: [&str; 33] = [
    "omp_get_active_level",
    "omp_get_ancestor_thread_num",
    "omp_get_cancellation",
    "omp_get_default_allocator",
    "omp_get_default_device",
    "omp_get_device_num",
    "omp_get_dynamic",
    "omp_get_initial_device",
    "omp_get_level",
    "omp_get_max_active_levels",
    "omp_get_max_task_priority",
    "omp_get_max_teams",
    "omp_get_max_threads",
    "omp_get_nested",
    "omp_get_num_devices",
    "omp_get_num_places",
    "omp_get_num_procs",
    "omp_get_num_teams",
    "omp_get_num_threads",
    "omp_get_partition_num_places",
    "omp_get_place_num",
    "omp_get_place_num_procs",
    "omp_get_proc_bind",
    "omp_get_schedule",
    "omp_get_supported_active_levels",
    "omp_get_team_num",
    "omp_get_team_size",
    "omp_get_teams_thread_limit",
    "omp_get_thread_limit",
    "omp_get_thread_num",
    "omp_in_final",
    "omp_in_parallel",
    "omp_is_initial_device",
];

impl Routine {
    /// The library has each under its name in C, and under the one that an implicit interface gives it.
    pub(super) fn linked_as(link_name: &str) -> Option<Routine> {
        match link_name.strip_suffix('_').unwrap_or(link_name) {
            "omp_get_wtime" | "omp_get_wtick" => Some(Routine::Clock),
            "omp_set_lock" | "omp_set_nest_lock" => Some(Routine::SetLock),
            "omp_unset_lock" | "omp_unset_nest_lock" => Some(Routine::UnsetLock),
            name => QUERIES.contains(&name).then_some(Routine::Query),
        }
    }

    pub(super) fn conduct(self) -> Conduct {
        match self {
            Routine::Query => Conduct::THREAD_QUERY,
            Routine::Clock => Conduct::ENVIRONMENT,
            Routine::SetLock | Routine::UnsetLock => Conduct::SYNCHRONISATION,
        }
    }
}
