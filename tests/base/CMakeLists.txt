nancast_test(base nancast_base)
