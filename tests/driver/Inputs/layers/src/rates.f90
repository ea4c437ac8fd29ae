submodule (tariff) rates
  integer, parameter :: surcharge = 20
end submodule
