nancast_test(image nancast_image)
