// Plots are mostly repeats of the pixel to the left or above. Deflate's fixed codes and a search of
// three candidates pack them well enough that no library is needed.
#include <algorithm>
#include <bit>
#include <string_view>

#include <meshpack/picture/png.hpp>

namespace meshpack::detail {
namespace {

/// One deflate block with the fixed codes of RFC 1951.
class DeflateBlock {
 public:
  static constexpr std::size_t shortest_match = 3;
  static constexpr std::size_t longest_match = 257;  // 258 has a code of its own
  static constexpr std::size_t window = 32768;

  DeflateBlock() { put_bits(0b011, 3); }  // the last block, with fixed codes

  void put_symbol(unsigned symbol) {
    if (symbol < 144) {
      put_code(0x30 + symbol, 8);
    } else if (symbol < 256) {
      put_code(0x190 + symbol - 144, 9);
    } else if (symbol < 280) {
      put_code(symbol - 256, 7);
    } else {
      put_code(0xc0 + symbol - 280, 8);
    }
  }

  /// A code gives the place and the leading bits of a number; the other bits follow it.
  void put_match(unsigned length, unsigned distance) {
    length -= shortest_match;
    int extra = std::bit_width(length >> 3);
    put_symbol(257 + 4 * extra + (length >> extra));
    put_bits(length, extra);
    distance -= 1;
    extra = std::bit_width(distance >> 2);
    put_code(2 * extra + (distance >> extra), 5);
    put_bits(distance, extra);
  }

  std::string finish() {
    put_symbol(256);
    return bytes_;
  }

 private:
  void put_bits(unsigned bits, int count) {
    for (int n = 0; n < count; ++n, ++bits_) {
      if (bits_ % 8 == 0) bytes_ += '\0';
      bytes_.back() = static_cast<char>(bytes_.back() | (bits >> n & 1) << bits_ % 8);
    }
  }
  void put_code(unsigned code, int count) {
    while (count-- > 0) put_bits(code >> count, 1);
  }

  std::string bytes_;
  std::size_t bits_ = 0;
};

std::string deflated(const std::vector<std::uint8_t>& data, std::size_t row_bytes) {
  DeflateBlock block;
  std::vector<std::size_t> last_seen(1 << 16);  // where three bytes with this hash last began
  for (std::size_t at = 0; at < data.size();) {
    const std::size_t room = std::min(data.size() - at, DeflateBlock::longest_match);
    std::size_t best_length = 0;
    std::size_t best_distance = 0;
    if (room >= DeflateBlock::shortest_match) {
      const std::uint32_t key = data[at] << 16 | data[at + 1] << 8 | data[at + 2];
      std::size_t& seen = last_seen[key * 2654435761U >> 16];
      for (const std::size_t distance : {sizeof(Color), at - seen, row_bytes}) {
        if (distance == 0 || distance > std::min(at, DeflateBlock::window)) continue;
        std::size_t length = 0;
        while (length < room && data[at + length] == data[at + length - distance]) ++length;
        if (length <= best_length) continue;
        best_length = length;
        best_distance = distance;
      }
      seen = at;
    }
    if (best_length >= DeflateBlock::shortest_match) {
      block.put_match(best_length, best_distance);
      at += best_length;
    } else {
      block.put_symbol(data[at++]);
    }
  }
  return block.finish();
}

std::string big_endian(std::uint32_t word) {
  std::string bytes;
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(word >> shift);
  return bytes;
}

std::uint32_t adler_sum(const std::vector<std::uint8_t>& data) {
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const std::uint8_t byte : data) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

std::string png_chunk(const char* type, const std::string& data) {
  const std::string body = type + data;
  std::uint32_t crc = ~0U;
  for (const char byte : body) {
    crc ^= static_cast<std::uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return big_endian(data.size()) + body + big_endian(~crc);
}

}  // namespace

std::string encode_png(const Image& image) {
  std::vector<std::uint8_t> rows;
  for (std::size_t n = 0; n < image.pixels.size(); ++n) {
    if (n % image.width == 0) rows.push_back(0);  // the row has no filter
    for (const std::uint8_t channel : image.pixels[n]) rows.push_back(channel);
  }
  const std::string eight_bit_rgb{8, 2, 0, 0, 0};
  const std::string zlib_header = "\x78\x01";
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big_endian(image.width) + big_endian(image.height) + eight_bit_rgb) +
         png_chunk("IDAT", zlib_header + deflated(rows, rows.size() / image.height) +
                               big_endian(adler_sum(rows))) +
         png_chunk("IEND", "");
}

}  // namespace meshpack::detail
