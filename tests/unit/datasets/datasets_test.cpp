#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "datasets/codec.hpp"
#include "datasets/idx.hpp"
#include "datasets/load.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "tests/matchers.hpp"
#include "tests/unit/datasets/dataset_files.hpp"

namespace clinic {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST_F(Datasets, GeneratorIsDeterministicPerSeed) {
  const ImageSet set = load_dataset("generated", {200, 16, 1});
  EXPECT_TRUE(set == load_dataset("generated", {200, 16, 1}));
  EXPECT_NE(set.pixels, load_dataset("generated", {200, 16, 2}).pixels);
  EXPECT_EQ(std::set(set.labels.begin(), set.labels.end()).size(), 10);
}

TEST_F(Datasets, IdxPairsImagesWithLabelsAndPrefersTrainingSplit) {
  write_gzipped_file("train-images-idx3-ubyte.gz", make_idx_images());
  write_gzipped_file("train-labels-idx1-ubyte.gz", make_idx_labels());
  write_test_file("t10k-images-idx3-ubyte", "not read");
  const ImageSet set = load(3);
  EXPECT_THAT(set.labels, testing::UnorderedElementsAre(0, 1, 2));
  for (size_t i = 0; i < set.size(); ++i) EXPECT_THAT(set.image(i).rgb, Each(50 * set.labels[i]));
  EXPECT_ERROR(load(4), "has 3 images, and this lab needs 4");
}

TEST_F(Datasets, RejectsIdxTruncatedAtAnyOffset) {
  write_test_file("train-labels.idx1-ubyte", make_idx_labels());
  const std::string gzipped = read_file(write_gzipped_file(".whole", make_idx_images()));
  for (const std::string& whole : {make_idx_images(), gzipped}) {
    for (size_t size = 0; size < whole.size(); ++size) {
      write_test_file("train-images.idx3-ubyte", whole.substr(0, size));
      EXPECT_ERROR(load(1), "train-images.idx3-ubyte is truncated") << size;
    }
  }
}

TEST_F(Datasets, ReportsMalformedIdxFiles) {
  write_test_file("images-idx3", make_idx_images());
  EXPECT_ERROR(load(1), "labels-idx1: No such file");
  write_test_file("labels-idx1", make_idx_labels().replace(7, 1, "\x02"));
  EXPECT_ERROR(load(1), "one label for each of 3 images");
  write_test_file("images-idx3", make_idx_images().replace(8, 1, "\x7F"));
  EXPECT_ERROR(load(1), "up to 4096 pixels");
  write_test_file("images-idx3", "<html>");
  EXPECT_ERROR(load(1), "not an IDX file");
}

TEST_F(Datasets, ReadsCifarBatchesInSubdirectory) {
  write_test_file("cifar-10-batches-bin/data_batch_1.bin",
                  make_cifar_record(1) + make_cifar_record(2));
  write_test_file("cifar-10-batches-bin/data_batch_2.bin", make_cifar_record(3));
  write_test_file("cifar-10-batches-bin/test_batch.bin", make_cifar_record(9));
  const ImageSet set = load(3);
  EXPECT_THAT(set.labels, testing::UnorderedElementsAre(1, 2, 3));
  const auto rgb = set.image(2).rgb;
  EXPECT_THAT(std::vector(rgb.end() - 3, rgb.end()), ElementsAre(set.labels[2], 20, 30));
}

TEST_F(Datasets, ReportsMalformedCifarBatches) {
  write_test_file("data_batch_1.bin", make_cifar_record(1) + "x");
  EXPECT_ERROR(load(1), "data_batch_1.bin is truncated");
  write_test_file("data_batch_1.bin", make_cifar_record(77));
  EXPECT_ERROR(load(1), "contains the label 77");
}

TEST_F(Datasets, AcceptsMixedFormatsSizesAndNonImageFiles) {
  write_test_file("a cat/1.JPG", encode_jpeg(make_solid_image(40, 90, 60)));
  write_test_file("a cat/._1.jpg", "hidden");
  write_test_file("a cat/notes.txt", "stray");
  write_grey_png("dög/really a png.jpg", 200);
  const ImageSet set = load(2);
  for (size_t i = 0; i < 2; ++i) EXPECT_THAT(set.image(i).rgb, Each(set.labels[i] == 0 ? 60 : 200));
  EXPECT_EQ(set.classes(), 2);
}

TEST_F(Datasets, ReportsPathOfCorruptImage) {
  const std::string jpeg = encode_jpeg(load_dataset("generated", {1, 64, 1}).image(0));
  write_test_file("a/good.jpg", jpeg);
  write_test_file("b/cut.jpg", jpeg.substr(0, jpeg.size() / 2));
  EXPECT_ERROR(load(2), "b/cut.jpg");
  write_test_file("b/cut.jpg", "\x89PNG\r\n");
  EXPECT_ERROR(load(2), "b/cut.jpg");
}

TEST_F(Datasets, RejectsUnrecognisedInput) {
  EXPECT_ERROR(load(1), "is not CIFAR-10 binary files, IDX files or a directory");
  EXPECT_ERROR(load_dataset(directory_.path() / "absent", {1, 32, 1}), "no data set at");
  EXPECT_ERROR(load_dataset(write_test_file("data.tar.gz", "x"), {1, 32, 1}),
               "data.tar.gz: Unrecognized archive format");
}

TEST_F(Datasets, ImageSetRoundTripsThroughFiles) {
  const ImageSet set = load_dataset("generated", {300, 8, 1});
  write_image_set(set, directory_.path());
  EXPECT_TRUE(read_image_set(directory_.path()) == set);
}

TEST(Resize, PreservesOrientationAndAveragesPixels) {
  Image wide = make_solid_image(4, 2, 0);  // Dark on the left, and bright at the top right.
  std::fill_n(wide.rgb.begin() + 6, 6, 240);
  const Image small = resize(wide, 2);
  EXPECT_GT(small.rgb[3], 200);
  EXPECT_THAT(small.rgb[0], testing::AllOf(testing::Gt(0), testing::Lt(60)));
  EXPECT_EQ(small.rgb[9], 0);
}

RC_GTEST_PROP(Resize, PreservesSolidColour, (uint8_t value)) {
  const auto size = rc::gen::inRange(1, 40);
  const int side = *size;
  RC_ASSERT(resize(make_solid_image(*size, *size, value), side).rgb ==
            make_solid_image(side, side, value).rgb);
}

RC_GTEST_PROP(SampleIndices, MapsDistinctSourceIndicesToEveryOutputIndex, (uint64_t seed)) {
  const auto count = *rc::gen::inRange<size_t>(1, 60);
  const auto available = count + *rc::gen::inRange<size_t>(0, 60);
  std::set<size_t> output_indices;
  std::optional<size_t> previous;
  for (const SampleIndex& sample : sample_indices({count, 1, seed}, available, "")) {
    RC_ASSERT((previous < sample.source_index && sample.source_index < available &&
               sample.output_index < count));
    previous = sample.source_index;
    output_indices.insert(sample.output_index);
  }
  RC_ASSERT(output_indices.size() == count);
}

TEST_F(Datasets, InventoryCountsAllFormatsAndSkippedFiles) {
  const std::string ppm = "P6 1 1 255 abc";
  for (const char* name :
       {"train/cat/a.JPG", "train/cat/b.tif", "train/fox/a.webp", "train/fox/b.ppm",
        "train/dog/a.bmp", "test/cat/a.png", "train/cat/notes.txt"})
    write_test_file(name, ppm);
  const Verification result = verify_dataset(directory_.path());
  EXPECT_THAT(result.errors, testing::IsEmpty());
  EXPECT_EQ(format_inventory(result.inventory),
            "3 classes, 5 images (cat, dog, fox); skipped 1 image outside the classes in train; "
            "skipped 1 file "
            "that is not an image");
}

TEST_F(Datasets, AcceptsIdenticalClassSubdirectoriesInTrainingSplit) {
  for (const char* name :
       {"train/cat/a/0.png", "train/cat/b/0.png", "train/dog/a/0.png", "train/dog/b/0.png"})
    write_grey_png(name, 1);
  EXPECT_THAT(load(4).inventory.class_names, testing::ElementsAre("cat", "dog"));
}

TEST_F(Datasets, CountsArchiveLinksAsSkipped) {
  for (const char* name : {"set/cat/a.png", "set/dog/a.png"}) write_grey_png(name, 1);
  fs::create_hard_link(directory_.path() / "set/cat/a.png", directory_.path() / "set/cat/b.png");
  ASSERT_TRUE(
      run_command({{"tar", "-cf", "set.tar", "set"}, directory_.path()}, Seconds(30)).succeeded());
  EXPECT_EQ(format_inventory(verify_dataset(directory_.path() / "set.tar").inventory),
            "2 classes, 2 images (cat, dog); skipped 1 link");
}

TEST_F(Datasets, RejectsAmbiguousClassNamedTrain) {
  for (const char* name : {"bus/a.png", "car/a.png", "train/steam/a.png", "train/electric/a.png"})
    write_grey_png(name, 1);
  EXPECT_ERROR(load(2), "cannot determine which directories");
}

}  // namespace
}  // namespace clinic
