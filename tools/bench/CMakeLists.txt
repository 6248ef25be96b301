# With a driver of its own, which like the package's does not verify the graph after each stage.
add_executable(firecrest_scaling EXCLUDE_FROM_ALL scaling.cpp ${PROJECT_SOURCE_DIR}/core/passes/driver.cpp)
target_compile_definitions(firecrest_scaling PRIVATE NDEBUG)
target_link_libraries(firecrest_scaling PRIVATE firecrest_passes firecrest_plan)
