nancast_test(layout)
