// Decoding of the image formats that occur in real data sets.
#include "datasets/codec.hpp"

#include <leptonica/allheaders.h>
#include <turbojpeg.h>

#include "platform/error.hpp"
#include "tests/unit/datasets/dataset_files.hpp"

namespace clinic {
namespace {

using Pixel = std::vector<uint8_t>;

std::string make_jpeg(const Pixel& pixel, int format, int sampling, int flags = 0) {
  constexpr int kSide = 16;
  Pixel pixels;
  for (int i = 0; i < kSide * kSide; ++i) pixels.insert(pixels.end(), pixel.begin(), pixel.end());
  tjhandle encoder = tjInitCompress();
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  tjCompress2(encoder, pixels.data(), kSide, 0, kSide, format, &bytes, &size, sampling, 100, flags);
  std::string file(bytes, bytes + size);
  tjFree(bytes);
  tjDestroy(encoder);
  return file;
}

std::string encode_big_endian(size_t number) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(number >> shift);
  return bytes;
}

std::string make_png_chunk(const std::string& kind, const std::string& content) {
  const std::string body = kind + content;
  return encode_big_endian(content.size()) + body +
         encode_big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// Returns a one-pixel PNG. libpng's simplified writer would add a gamma chunk, which cameras and
/// scanners omit.
std::string make_png(Pixel pixel, char depth, char colour_type, const std::string& palette = "") {
  pixel.insert(pixel.begin(), 0);
  std::string packed(64, '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, pixel.data(), pixel.size());
  return "\x89PNG\r\n\x1A\n" +
         make_png_chunk("IHDR", encode_big_endian(1) + encode_big_endian(1) + depth + colour_type +
                                    std::string(3, '\0')) +
         (palette.empty() ? "" : make_png_chunk("PLTE", palette)) +
         make_png_chunk("IDAT", packed.substr(0, size)) + make_png_chunk("IEND", "");
}

void expect_colour(const std::string& file, const Pixel& expected) {
  const Image image = decode_image(file);
  for (size_t i = 0; i < kChannels; ++i) EXPECT_NEAR(image.rgb[i], expected[i], 2) << i;
}

TEST(Codec, ReadsGreyProgressiveAndCmykJpeg) {
  expect_colour(make_jpeg({90}, TJPF_GRAY, TJSAMP_GRAY), {90, 90, 90});
  expect_colour(make_jpeg({200, 100, 50}, TJPF_RGB, TJSAMP_420, TJFLAG_PROGRESSIVE),
                {200, 100, 50});
  expect_colour(make_jpeg({250, 125, 0, 204}, TJPF_CMYK, TJSAMP_444), {200, 100, 0});
}

TEST(Codec, AcceptsJpegPadding) {
  std::string file = make_jpeg({200, 100, 50}, TJPF_RGB, TJSAMP_444);
  expect_colour(file.insert(file.find("\xFF\xDA"), "pad"), {200, 100, 50});
}

TEST(Codec, AcceptsNonstandardJpegHeaderButRejectsTruncation) {
  std::string file = make_jpeg({200, 100, 50}, TJPF_RGB, TJSAMP_444);
  file[file.find("JFIF") + 5] = 0;       // The major version.
  file[file.find("\xFF\xDA") + 12] = 0;  // The end of the spectral selection.
  expect_colour(file, {200, 100, 50});
  EXPECT_THROW(decode_image(file.substr(0, file.size() - 4)), Error);
}

TEST(Codec, ReadsWebpBmpTiffAndPpm) {
  for (const int format : {IFF_WEBP, IFF_BMP, IFF_TIFF_ZIP, IFF_PNM}) {
    PIX* pix = pixCreate(5, 3, 32);
    pixSetAllArbitrary(pix, 0xC8643200);
    uint8_t* bytes = nullptr;
    size_t size = 0;
    pixWriteMem(&bytes, &size, pix, format);
    expect_colour({bytes, bytes + size}, {200, 100, 50});
    lept_free(bytes);
    pixDestroy(&pix);
  }
}

TEST_F(Datasets, InterlacedSixteenBitPngMatchesNonInterlaced) {
  constexpr int kSide = 9;
  const auto write_png = [&](int interlacing) {
    const fs::path path = write_test_file("image.png", "");
    FILE* file = std::fopen(path.c_str(), "wb");
    png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(writer);
    png_init_io(writer, file);
    png_set_IHDR(writer, info, kSide, kSide, 16, PNG_COLOR_TYPE_RGB, interlacing, 0, 0);
    png_write_info(writer, info);
    for (int row = 0, count = png_set_interlace_handling(writer) * kSide; row < count; ++row)
      png_write_row(writer, Pixel(size_t{6} * kSide, 20 * (row % kSide)).data());
    png_write_end(writer, info);
    png_destroy_write_struct(&writer, &info);
    std::fclose(file);
    return read_file(path);
  };
  const Image interlaced = decode_image(write_png(PNG_INTERLACE_ADAM7));
  EXPECT_EQ(interlaced.rgb, decode_image(write_png(PNG_INTERLACE_NONE)).rgb);
  EXPECT_EQ(interlaced.rgb.back(), 20 * (kSide - 1));
}

TEST(Codec, ReadsAlphaPaletteAndSixteenBitPng) {
  expect_colour(make_png({200, 100, 50, 255}, 8, PNG_COLOR_TYPE_RGBA), {200, 100, 50});
  expect_colour(make_png({200, 100, 50, 0}, 8, PNG_COLOR_TYPE_RGBA), {128, 128, 128});
  expect_colour(make_png({1}, 8, PNG_COLOR_TYPE_PALETTE, "abcdef"), {'d', 'e', 'f'});
  expect_colour(make_png({200, 200, 100, 100, 50, 50}, 16, PNG_COLOR_TYPE_RGB), {200, 100, 50});
  expect_colour(make_png({60, 60}, 16, PNG_COLOR_TYPE_GRAY), {60, 60, 60});
}

TEST(Codec, DecodesLargeJpegAtReducedResolution) {
  const std::string file = encode_jpeg(make_solid_image(1001, 301, 70));
  const Image small = decode_image(file, 32);
  EXPECT_EQ(small.width, 251);
  EXPECT_EQ(small.height, 76);
  EXPECT_THAT(small.rgb, testing::Each(70));
  EXPECT_EQ(decode_image(file).width, 1001);
}

}  // namespace
}  // namespace clinic
