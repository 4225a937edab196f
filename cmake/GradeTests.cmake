# Registers a test for each lab of the course. ctest asks for the labs each time that it starts,
# because the course file may have changed since CMake ran.
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/grade-tests.cmake" CONTENT [==[
set(clinic [=[$<TARGET_FILE:clinic>]=])
execute_process(COMMAND "${clinic}" ctest list OUTPUT_VARIABLE labs RESULT_VARIABLE status ERROR_QUIET)
if(NOT status EQUAL 0) # This test fails in the same way, and shows the cause.
  add_test(course-file "${clinic}" ctest list)
  set_tests_properties(course-file PROPERTIES LABELS "grade;verdict=host_error")
endif()
foreach(lab ${labs})
  add_test(${lab} "${clinic}" ctest check ${lab})
  set_tests_properties(${lab} PROPERTIES LABELS grade RUN_SERIAL ON)
endforeach()
]==])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${PROJECT_BINARY_DIR}/grade-tests.cmake")

file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/CTestCustom.cmake" CONTENT [==[
if(EXISTS [=[$<TARGET_FILE:clinic>]=])
  set(CTEST_CUSTOM_POST_TEST [=["$<TARGET_FILE:clinic>" ctest total]=])
endif()
]==])
