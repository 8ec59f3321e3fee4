# Writes the manual page PAGE from the help of PROGRAM.
function(help_of variable)
  execute_process(COMMAND ${PROGRAM} ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

function(add_verbatim heading text)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "\n" "\n\\&" text "${text}")
  file(APPEND ${PAGE} ".SH ${heading}\n.nf\n\\&${text}\n.fi\n")
endfunction()

help_of(version --version)
file(WRITE ${PAGE} ".TH WINNOW 1 \"\" \"${version}\"\n.SH NAME\n"
                   "winnow \\- find the genetic markers behind a trait, and predict from them\n")
help_of(overview --help)
add_verbatim(DESCRIPTION "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${overview}")
list(TRANSFORM commands STRIP)
foreach(command IN LISTS commands)
  help_of(text ${command} --help)
  add_verbatim("winnow ${command}" "${text}")
endforeach()
add_verbatim("EXIT STATUS" "0 done, 2 bad input or usage, 75 stopped with a checkpoint, 1 anything else")
add_verbatim("SEE ALSO" "share/doc/winnow/README.md, under the prefix of the installation")
