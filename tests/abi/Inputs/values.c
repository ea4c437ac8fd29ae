#include <complex.h>
#include <string.h>

struct small { char tag; short count; };
struct reals { float x, y, z; };
struct mixed { double weight; int count; };
struct swapped { long count; float weight; };
struct large { double v[5]; };
struct descriptor { void *base; long size; int version; char rank, type, attribute, extra; long dim[1][3]; };

struct small c_small(struct small s) { s.count += s.tag; return s; }
struct reals c_reals(struct reals r) { return (struct reals){r.z, r.y, r.x}; }
struct swapped c_swap(struct mixed m) { return (struct swapped){m.count, m.weight}; }
struct large c_large(int before, struct large l, double after) { l.v[4] += before + after; return l; }
/* Too few registers are left for the structure and for the complex number, but what follows each still gets one. */
double c_crowded(int a, int b, int c, int d, int e, struct swapped s, struct swapped t, int f) {
  return a + b + c + d + e + 10 * s.count + 100 * t.count + 1000 * t.weight + 10000 * f;
}
double c_complex(double a, double b, double c, double d, double e, double f, double g, double _Complex z, double h) {
  return a + b + c + d + e + f + g + 10 * creal(z) + 100 * cimag(z) + 1000 * h;
}
long c_lower(struct descriptor *a) { return a->dim[0][0]; }
long c_length(struct descriptor *text) { return text->size * 10 + text->dim[0][1]; }

struct mixed f_back(int a, struct large l, struct swapped s, double _Complex z);
struct large f_fill(struct reals r);
int f_length(struct descriptor *text);

int c_calls_back(void) {
  struct mixed m = f_back(1, (struct large){{0, 0, 0, 0, 2}}, (struct swapped){3, 4}, 5 + 6 * I);
  struct descriptor text = {"abcd", 4};
  return m.weight == 12 && m.count == 4 && f_fill((struct reals){1, 2, 3}).v[3] == 3 && f_length(&text) == 4;
}
