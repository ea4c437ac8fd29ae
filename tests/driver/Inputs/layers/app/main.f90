use tariff
print '(a, i0)', 'price ', price()
end
