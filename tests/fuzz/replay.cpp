// Stands in for libFuzzer: runs a fuzz target on each file, and on that file cut short.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  for (int n = 1; n < argc; ++n) {
    std::ifstream file(argv[n], std::ios::binary);
    std::cerr << argv[n] << (file ? "\n" : " cannot be read\n");
    if (!file) return 1;
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    for (std::size_t size = bytes.size(); size > 0; size = size * 7 / 8)
      LLVMFuzzerTestOneInput(bytes.data(), size);
  }
  return argc > 1 ? 0 : 2;
}
