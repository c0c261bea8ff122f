cmake_minimum_required(VERSION 3.22)
project(example LANGUAGES CXX)

find_package(poolwright 0.1 REQUIRED COMPONENTS core)
add_executable(plan plan.cpp)
target_link_libraries(plan PRIVATE poolwright::core)
