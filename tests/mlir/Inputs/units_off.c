/* Measures results against the C library's long double functions, which have eleven more bits than a double. */
#include <math.h>

static long double exact(int function, long double x, long double y) {
  switch (function) {
  case 1: return expl(x);
  case 2: return logl(x);
  case 3: return sinl(x);
  case 4: return cosl(x);
  default: return powl(x, y);
  }
}

/* In units in the last place of a kind with this many digits and this least exponent. */
double units_off(int function, double x, double y, double found, int digits, int least_exponent) {
  long double wanted = exact(function, x, y);
  double rounded = digits == 24 ? (float)wanted : (double)wanted;
  if (isnan(wanted)) return isnan(found) ? 0 : INFINITY;
  if (isnan(found) || !signbit(found) != !signbit(wanted)) return INFINITY;
  if (isinf(rounded) || wanted == 0) return found == rounded ? 0 : INFINITY;
  int exponent = ilogbl(wanted) + 1;
  return fabsl(found - wanted) / ldexpl(1, (exponent > least_exponent ? exponent : least_exponent) - digits);
}
