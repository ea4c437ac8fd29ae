#include <ISO_Fortran_binding.h>
#include <string.h>

/* Adds up an array of doubles of any rank up to two. */
double add_up(const CFI_cdesc_t *x) {
  if (x->type != CFI_type_double || x->attribute != CFI_attribute_other) return -1;
  CFI_index_t rows = x->rank > 0 ? x->dim[0].extent : 1, columns = x->rank > 1 ? x->dim[1].extent : 1;
  double sum = 0;
  for (CFI_index_t j = 0; j < columns; j++)
    for (CFI_index_t i = 0; i < rows; i++) sum += *(double *)CFI_address(x, (CFI_index_t[]){i, j});
  return sum;
}

void make_name(CFI_cdesc_t *name) {
  if (CFI_allocate(name, NULL, NULL, 5) == CFI_SUCCESS) memcpy(name->base_addr, "ozone", 5);
}

void make_levels(CFI_cdesc_t *levels) {
  if (CFI_allocate(levels, (CFI_index_t[]){-1}, (CFI_index_t[]){1}, 0) == CFI_SUCCESS)
    memcpy(levels->base_addr, (int[]){7, 8, 9}, 3 * sizeof(int));
}

int last_of(const CFI_cdesc_t *x);

int last_of_every_other(void) {
  int data[] = {1, 2, 3, 4, 5, 6};
  CFI_CDESC_T(1) whole, part;
  CFI_establish((CFI_cdesc_t *)&whole, data, CFI_attribute_other, CFI_type_int, 0, 1, (CFI_index_t[]){6});
  CFI_establish((CFI_cdesc_t *)&part, NULL, CFI_attribute_other, CFI_type_int, 0, 1, NULL);
  CFI_section((CFI_cdesc_t *)&part, (CFI_cdesc_t *)&whole, NULL, NULL, (CFI_index_t[]){2});
  return last_of((CFI_cdesc_t *)&part);
}
