submodule (tariff:rates) prices
contains
  module procedure price
    price = base + surcharge
  end procedure
end submodule
