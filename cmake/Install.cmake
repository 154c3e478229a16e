# Makes an installed curepl independent of the build tree and of the environment that built it.

# install_relocatable(TARGET FOLDER [ARGUMENT...]): installs a binary and the libraries that it needs.
function(install_relocatable target folder)
  if(folder STREQUAL "lib")
    set(search_path "$ORIGIN/curepl:$ORIGIN")
  else()
    set(search_path "$ORIGIN/../lib/curepl:$ORIGIN/../lib")
  endif()
  # CMake would pad a RUNPATH of its own with empty entries, which mean the working folder.
  cmake_path(GET NVFATBIN PARENT_PATH cuda_libraries)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                        INSTALL_RPATH "${search_path};${LLVM_LIBRARY_DIR};${cuda_libraries}")
  install(TARGETS ${target} ${ARGN} DESTINATION ${folder})
  if(conda_environment)
    install(CODE "
      include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/install/Libraries.cmake]])
      bundle_libraries([[$<TARGET_FILE:${target}>]] [[${conda_environment}]])
      file(RPATH_SET NEW_RPATH [[${search_path}]]
           FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\")")
  endif()
endfunction()

# For packages. It reads conda's package cache, which someone who only installs may have cleaned.
if(conda_environment)
  install(CODE "
    include([[${CMAKE_CURRENT_LIST_DIR}/install/Licences.cmake]])
    install_licences([[${conda_environment}]])" COMPONENT licences EXCLUDE_FROM_ALL)
endif()
