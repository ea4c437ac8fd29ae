#include <omp.h>

/* What follows each lock must survive, whatever size this compiler gives it. */
struct guarded { omp_lock_t simple; int before; omp_nest_lock_t nested; int after; };

int count_under_own_locks(void) {
  struct guarded counts = {.before = 10, .after = 30};
  omp_init_lock(&counts.simple);
  omp_init_nest_lock(&counts.nested);
  omp_set_lock(&counts.simple);
  omp_set_nest_lock(&counts.nested);
  counts.after += omp_test_nest_lock(&counts.nested);
  omp_unset_nest_lock(&counts.nested);
  omp_unset_nest_lock(&counts.nested);
  omp_unset_lock(&counts.simple);
  omp_destroy_lock(&counts.simple);
  omp_destroy_nest_lock(&counts.nested);
  return counts.before + counts.after;
}

void add_under(omp_lock_t *lock, int *count) {
  omp_set_lock(lock);
  ++*count;
  omp_unset_lock(lock);
}
