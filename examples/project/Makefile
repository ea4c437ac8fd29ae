FFLAGS = -O3 -fopenmp -Wall -std=f2008
VPATH = src app

integrate: main.o quadrature.o
	$(FC) $(FFLAGS) $^ -o $@

%.o: %.f90
	$(FC) $(FFLAGS) -cpp -MD -c $< -o $@

main.o: quadrature.o

-include *.d
