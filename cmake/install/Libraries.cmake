# Runs at install time.

# conda writes its environment's path into libraries that read files, such as OpenSSL's settings and
# terminfo. Whoever made that path later could feed them, so it becomes /usr, padded to its length.
function(replace_environment_path files environment)
  file(STRINGS "${environment}/lib/pkgconfig/zlib.pc" written REGEX "^prefix=")
  string(REGEX REPLACE "^prefix=" "" written "${written}")
  string(LENGTH "${written}" length)
  math(EXPR length "${length} - 3")
  string(REPEAT "/" ${length} slashes)
  string(REGEX REPLACE "[].*^$|[]" "\\\\\\0" pattern "${written}")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C sed -i "s|${pattern}|${slashes}usr|g" ${files}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# conda's ncurses names terminfo's folders by hex code, so it cannot read the system's.
function(bundle_terminals environment)
  set(source "${environment}/share/terminfo")
  set(families alacritty foot ghostty gnome kitty konsole linux putty rxvt screen st- tmux vt1 vt2 vte
      wezterm xterm)
  list(TRANSFORM families REPLACE ".+" "${source}/*/\\0*")
  file(GLOB entries RELATIVE "${source}" ${families})
  foreach(entry IN LISTS entries)
    cmake_path(GET entry PARENT_PATH folder)
    cmake_path(GET entry FILENAME name)
    file(REAL_PATH "${source}/${entry}" description)
    file(INSTALL "${description}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/curepl/terminfo/${folder}"
         TYPE FILE RENAME "${name}" MESSAGE_NEVER)
  endforeach()
  list(TRANSFORM entries PREPEND "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/curepl/terminfo/")
  replace_environment_path("${entries}" "${environment}")
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()

# Copies to lib/curepl each library that the binary takes from the conda environment. They look for
# one another beside themselves.
function(bundle_libraries binary environment)
  file(REAL_PATH "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}" prefix)
  if(prefix STREQUAL environment)
    return()
  endif()
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env --unset=LD_LIBRARY_PATH ldd "${binary}"
                  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" lines "${listing}")
  foreach(line IN LISTS lines)
    if(NOT line MATCHES "^\t(.+) => (.+) \\(0x")
      continue()
    endif()
    set(name "${CMAKE_MATCH_1}")
    file(REAL_PATH "${CMAKE_MATCH_2}" library)
    cmake_path(IS_PREFIX environment "${library}" is_from_environment)
    if(is_from_environment)
      file(INSTALL "${library}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/curepl" TYPE FILE RENAME "${name}")
      replace_environment_path("$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/curepl/${name}" "${environment}")
    endif()
  endforeach()
  if(listing MATCHES "libtinfo")
    bundle_terminals("${environment}")
  endif()
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()
