# With libFuzzer a target searches for inputs; without, it replays the files that it is given.
option(MESHPACK_USE_LIBFUZZER "Link the fuzz targets with libFuzzer" OFF)

meshpack_add_program(fuzz_deck deck_fuzzer.cpp)
if(MESHPACK_USE_LIBFUZZER)
  target_link_options(fuzz_deck PRIVATE -fsanitize=fuzzer)
else()
  target_sources(fuzz_deck PRIVATE replay.cpp)
endif()

file(GLOB_RECURSE inputs CONFIGURE_DEPENDS corpus/* ${PROJECT_SOURCE_DIR}/example/*.in)
add_test(NAME fuzz.deck COMMAND fuzz_deck ${inputs})
set_tests_properties(fuzz.deck PROPERTIES LABELS "unit;fuzz" TIMEOUT 60)
