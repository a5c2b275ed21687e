# The table of operations again, as bitcode.
file(GLOB table_sources CONFIGURE_DEPENDS ../isa/table/*.cpp ../isa/semantics/*.cpp)
list(APPEND table_sources ${PROJECT_SOURCE_DIR}/vpu/isa/operation.cpp ${CMAKE_CURRENT_SOURCE_DIR}/bitcode/semantics.cpp)
list(TRANSFORM table_sources REPLACE ".+" "#include \"\\0\"\n")
list(JOIN table_sources "" includes)
file(CONFIGURE OUTPUT all_semantics.cpp CONTENT "${includes}")
set(raw ${CMAKE_CURRENT_BINARY_DIR}/all_semantics.bc)
add_custom_command(
  OUTPUT ${raw} DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/all_semantics.cpp DEPFILE ${raw}.d VERBATIM
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang++ -std=c++20 -O2 -Xclang -disable-llvm-passes -fPIC -fwrapv -fno-strict-aliasing
          -fno-math-errno -ffp-contract=off -w -DVPUSIM_BITCODE -I${PROJECT_SOURCE_DIR} -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.
          -MD -MF ${raw}.d -MT ${raw} -emit-llvm -c all_semantics.cpp -o ${raw})

add_executable(vpusim_index_semantics ../tools/index_semantics.cpp)
target_link_libraries(vpusim_index_semantics PRIVATE LLVM)
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/semantics.bc)
add_custom_command(OUTPUT ${bitcode} DEPENDS vpusim_index_semantics ${raw} COMMAND vpusim_index_semantics ${raw} ${bitcode} VERBATIM)

# Apart from the rest of vpu, so that applications need not load LLVM.
vpusim_layer(jit FOLDER vpu/jit SOURCES jit.cpp code_generator.cpp emitter.cpp local_emitter.cpp run_emitter.cpp untimed_emitter.cpp
             replay_emitter.cpp hidden_wraps.cpp late_extensions.cpp USES sim isa vpu PRIVATE LLVM)
target_sources(vpusim_jit PRIVATE embedded_bitcode.cpp ${bitcode})
set_source_files_properties(embedded_bitcode.cpp PROPERTIES OBJECT_DEPENDS ${bitcode} COMPILE_DEFINITIONS VPUSIM_BITCODE_FILE="${bitcode}")

# The rest of the model comes from the library that loads it.
add_library(vpusim_jit_library MODULE library.cpp $<TARGET_OBJECTS:vpusim_jit>)
target_include_directories(vpusim_jit_library PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(vpusim_jit_library PRIVATE cupva_host fmt::fmt LLVM)
set_target_properties(vpusim_jit_library PROPERTIES OUTPUT_NAME vpusim_jit INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/vpusim)

foreach(target vpusim_jit vpusim_index_semantics)
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE -O0 -fno-sanitize=all)
endforeach()
target_link_options(vpusim_index_semantics PRIVATE -fno-sanitize=all)
