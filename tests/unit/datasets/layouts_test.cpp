// Directory layouts and archive formats of real data sets.
#include <fmt/format.h>
#include <malloc.h>
#include <sys/prctl.h>

#include "datasets/codec.hpp"
#include "platform/archive.hpp"
#include "platform/process_stats.hpp"
#include "tests/matchers.hpp"
#include "tests/unit/datasets/dataset_files.hpp"

namespace clinic {
namespace {

class Layouts : public Datasets {
 protected:
  /// Returns three images per directory, with a brightness of about 50 times the directory's index.
  static NamedContents make_image_files(const std::string& root,
                                        const std::vector<std::string>& directories) {
    NamedContents files;
    for (size_t class_index = 0; class_index < directories.size(); ++class_index) {
      for (int i = 0; i < 3; ++i) {
        files[fmt::format("{}{}/photo {}.JPEG", root, directories[class_index], i)] =
            encode_jpeg(make_solid_image(8 + i, 8, 50 * class_index + i));
      }
    }
    return files;
  }

  /// Loads `files` as a directory, a tar and a zip, and expects identical results.
  ImageSet load_from_all_containers(const NamedContents& files, size_t count) {
    const std::string name = fmt::format("set {}", ++dataset_count_);
    for (const auto& [file, content] : files)
      write_test_file(fmt::format("{}/{}", name, file), content);
    const DataRequest request{count, 4, 1};
    ImageSet set = load_dataset(directory_.path() / name, request);
    for (const ArchiveFormat format : {ArchiveFormat::kTarGz, ArchiveFormat::kZip}) {
      EXPECT_TRUE(
          load_dataset(write_test_file("PACKED.dat", pack_archive(files, format)), request) == set);
    }
    return set;
  }

  int dataset_count_ = 0;
};

TEST_F(Layouts, FindsClassesUnderParentAndSplitDirectories) {
  const std::vector<std::string> classes = {"chat noir", "été"};
  const ImageSet expected = load_from_all_containers(make_image_files("", classes), 5);
  for (size_t i = 0; i < expected.size(); ++i)
    EXPECT_EQ(expected.image(i).rgb[0] / 50, expected.labels[i]);

  for (const std::string root :
       {"./", "pets/", "my data/pets/", "train/", "pets/Training/", "seg_train/seg_train/"}) {
    NamedContents files = make_image_files(root, classes);
    if (root.contains("rain")) {
      files.merge(make_image_files(
          replace_all(replace_all(root, "train", "test"), "Training", "val"), {"a", "b", "c"}));
    }
    for (const char* ignored_name :
         {".DS_Store", "été/._photo 1.JPEG", "été/Thumbs.db", ".ipynb_checkpoints/x.png",
          "__MACOSX/été/x.jpg", "README.txt"}) {
      files[root + ignored_name] = "stray";
    }
    EXPECT_TRUE(load_from_all_containers(files, 5) == expected) << root;
  }
}

TEST_F(Layouts, AcceptsClassNamedTrainAndNestedClassDirectories) {
  EXPECT_EQ(load_from_all_containers(make_image_files("", {"bus", "train", "valley"}), 9).classes(),
            3);
  EXPECT_EQ(
      load_from_all_containers(make_image_files("train/", {"a/images", "b/images"}), 6).classes(),
      2);
}

TEST_F(Layouts, DoesNotTreatSplitsAsClasses) {
  EXPECT_ERROR(load_from_all_containers(make_image_files("", {"train", "test"}), 2),
               "images in 0 subdirectories");
  EXPECT_ERROR(load_from_all_containers(make_image_files("", {"test/a", "test/b", "val/c"}), 2),
               "cannot determine");
  EXPECT_ERROR(load_from_all_containers(
                   make_image_files("", {"cat/train", "cat/test", "dog/train", "dog/test"}), 2),
               "cannot determine which directories");
}

TEST_F(Layouts, ReadsArchivedRecordFilesCaseInsensitively) {
  EXPECT_EQ(load_from_all_containers({{"a/b/DATA_BATCH_1.BIN", make_cifar_record(1)},
                                      {"a/b/data_batch_2.bin", make_cifar_record(2)},
                                      {"a/b/test_batch.bin", make_cifar_record(9)}},
                                     2)
                .classes(),
            3);
  const std::string labels = read_file(write_gzipped_file("labels", make_idx_labels()));
  EXPECT_EQ(load_from_all_containers({{"raw/TRAIN-IMAGES-IDX3-UBYTE", make_idx_images()},
                                      {"raw/train-labels-idx1-ubyte.gz", labels},
                                      {"raw/t10k-images-idx3-ubyte", "not read"}},
                                     3)
                .classes(),
            3);
  EXPECT_ERROR(load_from_all_containers({{"a/images-idx3", ""}, {"b/images-idx3", ""}}, 1),
               "several data sets");
}

TEST_F(Layouts, PickledCifarErrorSuggestsBinaryVersion) {
  const NamedContents files = {{"cifar-10-batches-py/data_batch_1", "\x80\x02"}};
  const fs::path file = write_test_file(files.begin()->first, "\x80\x02");
  for (const fs::path& path :
       {directory_.path(), file,
        write_test_file("python.tar.gz", pack_archive(files, ArchiveFormat::kTarGz))}) {
    EXPECT_ERROR(load_dataset(path, {1, 4, 1}), "the binary edition, cifar-10-binary.tar.gz");
  }
}

TEST_F(Layouts, ReportsPathOfCorruptArchiveEntry) {
  NamedContents files = make_image_files("", {"a", "b"});
  files["a/cut.jpg"] = "\xFF\xD8";
  files["b/empty.png"] = "";
  const std::string whole = pack_archive(files, ArchiveFormat::kZip);
  EXPECT_THAT(verify_dataset(write_test_file("x.zip", whole)).errors,
              testing::ElementsAre(testing::HasSubstr("x.zip/a/cut.jpg"),
                                   testing::HasSubstr("x.zip/b/empty.png")));
  EXPECT_ERROR(load_dataset(write_test_file("x.zip", whole.substr(0, whole.size() / 2)), {1, 4, 1}),
               "x.zip");
  EXPECT_ERROR(load_dataset(write_test_file("y.zip", pack_archive({{"d/data_batch_1.bin", "x"}},
                                                                  ArchiveFormat::kZip)),
                            {1, 4, 1}),
               "y.zip/d/data_batch_1.bin is truncated");
}

TEST_F(Layouts, RejectsSymlinkLoop) {
  write_test_file("a/1.jpg", "");
  fs::create_directory_symlink("..", directory_.path() / "a/up");
  EXPECT_ERROR(load(1), "symlink loop");
}

#ifndef CLINIC_SANITIZED  // Sanitizers quarantine freed memory.
TEST_F(Layouts, PeakMemoryIsIndependentOfDatasetSize) {
  constexpr int kImages = 20'000;  // Their names alone take 4 MB.
  {
    const std::string jpeg = encode_jpeg(make_solid_image(8, 8, 9));
    NamedContents files;
    for (int i = 0; i < kImages; ++i) files[fmt::format("{}/{:0200}.jpg", i % 2, i)] = jpeg;
    unpack_archive(write_test_file("x.zip", pack_archive(files, ArchiveFormat::kZip)),
                   directory_.path() / "x");
  }
  ::prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // One huge page would exceed the bound.
  for (const char* name : {"x", "x.zip"}) {
    load_dataset(directory_.path() / name, {100, 4, 1});  // Pages in all the code that it runs.
    ::malloc_trim(0);
    write_file("/proc/self/clear_refs", "5");  // Resets the peak.
    const Mebibytes before = get_memory_usage(::getpid()).value().peak;
    EXPECT_EQ(load_dataset(directory_.path() / name, {100, 4, 1}).size(), 100);
    EXPECT_LT(get_memory_usage(::getpid()).value().peak - before, 1) << name;
  }
}
#endif

}  // namespace
}  // namespace clinic
