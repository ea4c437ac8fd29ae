VPATH = src app

layers: tariff.o rates.o prices.o main.o
	$(FC) $^ -o $@

%.o: %.f90
	$(FC) -MD -c $< -o $@

-include *.d
