# Script: writes OUTPUT, a source that defines pgo::SourcesChecksum() over the files listed in INPUTS.

file(READ ${INPUTS} paths)
string(STRIP "${paths}" paths)
set(checksums "")
foreach(path IN LISTS paths)
  file(SHA256 ${path} checksum)
  string(APPEND checksums ${checksum})
endforeach()
string(SHA256 checksum "${checksums}")

file(WRITE ${OUTPUT} "#include \"pgobench/harness/store/sources.h\"

std::string_view pgo::SourcesChecksum() { return \"${checksum}\"; }
")
