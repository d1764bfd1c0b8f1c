find_program(TICKMARK_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(name pages formats)
  add_test(NAME manual_${name} COMMAND ${TICKMARK_PYTHON} -B ${name}_test.py
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(manual_${name} PROPERTIES ENVIRONMENT TICKMARK=$<TARGET_FILE:tickmark>)
endforeach()
