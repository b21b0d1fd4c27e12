nancast_test(program nancast_program)
