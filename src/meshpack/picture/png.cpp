#include <cstring>

#include <zlib.h>

#include <meshpack/core/error.hpp>
#include <meshpack/picture/png.hpp>

namespace meshpack::detail {
namespace {

std::string deflated(const std::vector<std::uint8_t>& data) {
  uLongf size = compressBound(data.size());
  std::string bytes(size, '\0');
  const int status =
      compress(reinterpret_cast<Bytef*>(bytes.data()), &size, data.data(), data.size());
  if (status != Z_OK) throw Error(std::string("cannot compress a picture: ") + zError(status));
  bytes.resize(size);
  return bytes;
}

std::string big_endian(std::uint32_t word) {
  std::string bytes;
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(word >> shift);
  return bytes;
}

std::string png_chunk(const char* type, const std::string& data) {
  const std::string body = type + data;
  const uLong crc = crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return big_endian(data.size()) + body + big_endian(crc);
}

}  // namespace

std::string encode_png(const Image& image) {
  const std::size_t row_bytes = image.width * sizeof(Color);
  std::vector<std::uint8_t> rows((1 + row_bytes) * image.height);  // a 0 before each: no filter
  for (std::size_t y = 0; y * image.width < image.pixels.size(); ++y)
    std::memcpy(&rows[y * (1 + row_bytes) + 1], &image.pixels[y * image.width], row_bytes);
  const std::string eight_bit_rgb{8, 2, 0, 0, 0};
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big_endian(image.width) + big_endian(image.height) + eight_bit_rgb) +
         png_chunk("IDAT", deflated(rows)) + png_chunk("IEND", "");
}

}  // namespace meshpack::detail
