# Runs at install time, after the rest is installed. Gathers the licence notices of what an
# installation holds from the conda packages that it came from.

# A file of each package that is copied as headers or linked into the binaries.
set(built_in_files
    libLLVMCore.a libclangSema.a __clang_cuda_math.h libnvptxcompiler_static.a cuda_runtime_api.h
    nlohmann/json.hpp libc_nonshared.a lib/libstdc++.so.6 lib/libgcc_s.so.1)

# Copies a package's notices to a folder. `record` is the text of its file in conda-meta.
function(install_notices_of record environment folder)
  string(JSON name GET "${record}" name)
  string(JSON unpacked GET "${record}" extracted_package_dir)
  if(EXISTS "${unpacked}/info/licenses")
    file(INSTALL "${unpacked}/info/licenses/" DESTINATION "${folder}")
  elseif(record MATCHES "\"(share/licenses/[^\"]+)\"")
    # GCC's packages keep their exception among their files, and lack the GPL that it amends.
    file(INSTALL "${environment}/${CMAKE_MATCH_1}" DESTINATION "${folder}")
    file(GLOB linker "${environment}/conda-meta/ld_impl_linux-64-*.json")
    file(READ "${linker}" linker)
    string(JSON unpacked GET "${linker}" extracted_package_dir)
    file(INSTALL "${unpacked}/info/licenses/COPYING3" DESTINATION "${folder}")
  else()
    message(FATAL_ERROR "${name} has no licence notice in ${unpacked}. If conda's package cache "
                        "was cleaned, create ${environment} again.")
  endif()
endfunction()

function(install_licences environment)
  set(folder "${CMAKE_INSTALL_PREFIX}/share/licenses/curepl")
  file(REAL_PATH "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/curepl" resources)
  file(GLOB libraries RELATIVE "${resources}" "${resources}/*.so*")
  list(TRANSFORM libraries PREPEND "lib/")
  set(shipped ${built_in_files} ${libraries})
  # xeus-zmq has cppzmq compiled in, and does not depend on its package.
  if(libraries MATCHES "libxeus-zmq" AND EXISTS "${environment}/include/zmq.hpp")
    list(APPEND shipped zmq.hpp)
  elseif(libraries MATCHES "libxeus-zmq")
    message(WARNING "cppzmq's notice is left out, as ${environment} lacks that package.")
  endif()
  set(unclaimed ${shipped})
  set(index "curepl holds parts of these conda-forge packages. Each has its notices in a folder here.\n\n")

  file(GLOB records "${environment}/conda-meta/*.json")
  foreach(record_file IN LISTS records)
    file(READ "${record_file}" record)
    set(claimed "")
    foreach(file IN LISTS shipped)
      # A path that starts with lib/ is whole, as GCC's development packages have copies deeper down.
      if(file MATCHES "^lib/")
        string(FIND "${record}" "\"${file}\"" position)
      else()
        string(FIND "${record}" "/${file}\"" position)
      endif()
      if(position GREATER -1)
        list(APPEND claimed "${file}")
      endif()
    endforeach()
    if(NOT claimed)
      continue()
    endif()
    list(REMOVE_ITEM unclaimed ${claimed})
    foreach(field name version license)
      string(JSON ${field} GET "${record}" ${field})
    endforeach()
    install_notices_of("${record}" "${environment}" "${folder}/${name}")
    string(APPEND index "${name} ${version}: ${license}\n")
  endforeach()

  if(unclaimed)
    message(FATAL_ERROR "No package in ${environment} has these, so their licences are unknown: ${unclaimed}")
  endif()
  file(WRITE "$ENV{DESTDIR}${folder}/INDEX" "${index}")
endfunction()
