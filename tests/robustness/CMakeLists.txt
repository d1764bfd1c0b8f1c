tickmark_python_tests()
