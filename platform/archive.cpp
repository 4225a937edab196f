#include "platform/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <memory>
#include <utility>
#include <vector>

#include "platform/interrupt.hpp"

namespace clinic {
namespace {

using Handle = std::unique_ptr<::archive, int (*)(::archive*)>;

constexpr size_t kBlockBytes = size_t{256} * 1024;

/// Sets the thread's locale to UTF-8. libarchive converts entry names to that locale, and the
/// default one supports only ASCII.
class ScopedUtf8Locale {
 public:
  ScopedUtf8Locale() {
    static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = ::uselocale(utf8);
  }
  ScopedUtf8Locale(const ScopedUtf8Locale&) = delete;
  ScopedUtf8Locale& operator=(const ScopedUtf8Locale&) = delete;
  ~ScopedUtf8Locale() { ::uselocale(previous_); }

 private:
  locale_t previous_;
};

void check_status(bool success, const Handle& handle, const fs::path& file) {
  if (success) return;
  const char* reason = archive_error_string(handle.get());
  throw ArchiveError(file, reason != nullptr ? reason : "the data is corrupt");
}

/// Windows PowerShell separates with backslashes, which libarchive converts only in UTF-8 names.
fs::path get_stored_name(archive_entry* entry) {
  const char* stored = archive_entry_pathname(entry);
  std::string name = stored != nullptr ? stored : "";
  if (name.contains('/')) return name;
  const auto is_ascii = [&](size_t index) {
    return static_cast<unsigned char>(name[index]) < 0x80;
  };
  for (size_t i = 0; i < name.size(); ++i) {
    // In Shift JIS and GBK, that byte may be the second half of a character.
    if (name[i] == '\\' && (i == 0 || is_ascii(i - 1) || is_ascii(i + 1))) name[i] = '/';
  }
  return name;
}

void visit_entry(archive_entry* entry, const fs::path& archive, const ByteSource& read,
                 const FileVisitor& visit, const ArchiveOptions& options) {
  const fs::path name = get_stored_name(entry).lexically_normal();
  if (archive_entry_filetype(entry) == AE_IFLNK || archive_entry_hardlink(entry) != nullptr) {
    if (options.on_link) options.on_link(name);
    return;
  }
  if (archive_entry_filetype(entry) != AE_IFREG || name.native().ends_with('/')) return;
  if (!name.empty() && !name.is_absolute() && *name.begin() != ".." && name != ".") {
    visit({name, read});
  } else if (options.on_unsafe_name) {
    options.on_unsafe_name(name);
  } else {
    throw ArchiveError(
        archive, fmt::format("the name '{}' is not a path inside the archive", name.string()));
  }
}

la_ssize_t append_to_string(::archive* /*handle*/, void* text, const void* bytes, size_t count) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), count);
  return static_cast<la_ssize_t>(count);
}

}  // namespace

void StoredFile::copy_into(const fs::path& directory) const {
  const fs::path file = directory / name;
  std::error_code error_code;  // The write below reports the failure.
  fs::create_directories(file.parent_path(), error_code);
  replace_file_with(file, [&](const fs::path& temporary_file) {
    write_file(temporary_file, "");
    read([&](std::string_view chunk) { append_file(temporary_file, chunk); });
  });
}

void ExtractionLimits::count_file() {
  if (++file_count_ > max_files_)
    throw ExtractionLimitError("the file count exceeds the limit of {}", max_files_);
}

void ExtractionLimits::count_bytes(size_t bytes) {
  if (bytes > (max_mebibytes_ << 20U) - byte_count_)
    throw ExtractionLimitError("the unpacked size exceeds the {} MiB limit", max_mebibytes_);
  byte_count_ += bytes;
}

void for_each_archived_file(const fs::path& archive, const FileVisitor& visit,
                            const ArchiveOptions& options) {
  ExtractionLimits* const limits = options.limits;
  const ScopedUtf8Locale locale;
  const Handle in(archive_read_new(), archive_read_free);
  if (options.reads_central_directory) archive_read_support_format_zip_seekable(in.get());
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz, archive_read_support_filter_zstd,
        archive_read_support_format_tar, archive_read_support_format_zip_streamable}) {
    support(in.get());
  }
  check_status(archive_read_open_filename(in.get(), archive.c_str(), kBlockBytes) == ARCHIVE_OK, in,
               archive);

  std::vector<char> block(kBlockBytes);
  la_int64_t precounted_bytes = 0;  // The header's size is counted up front, but may be wrong.
  const auto read = [&](const ByteSink& sink) {
    while (const la_ssize_t count = archive_read_data(in.get(), block.data(), block.size())) {
      check_status(count > 0, in, archive);
      precounted_bytes -= count;
      if (limits != nullptr && precounted_bytes < 0)
        limits->count_bytes(-std::exchange(precounted_bytes, 0));
      sink({block.data(), static_cast<size_t>(count)});
    }
  };
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(in.get(), &entry)) != ARCHIVE_EOF;) {
    throw_if_interrupted();
    check_status(status == ARCHIVE_OK || status == ARCHIVE_WARN, in, archive);
    precounted_bytes = std::max<la_int64_t>(archive_entry_size(entry), 0);
    if (limits != nullptr) {
      limits->count_file();
      limits->count_bytes(precounted_bytes);
    }
    bool is_read = false;
    const auto read_once = [&](const ByteSink& sink) {
      is_read = true;
      read(sink);
    };
    visit_entry(entry, archive, read_once, visit, options);
    // Drain unread entries: libarchive would decompress them to skip them, bypassing the limits.
    if (limits != nullptr && !is_read) read([](std::string_view /*part*/) {});
  }
}

void unpack_archive(const fs::path& archive, const fs::path& directory) {
  fs::create_directories(directory);
  for_each_archived_file(archive, [&](const StoredFile& file) { file.copy_into(directory); });
}

std::string pack_archive(const NamedContents& files, ArchiveFormat format) {
  const ScopedUtf8Locale locale;
  std::string bytes;
  const Handle out(archive_write_new(), archive_write_free);
  if (format == ArchiveFormat::kZip) {
    archive_write_set_format_zip(out.get());
  } else {
    archive_write_set_format_ustar(out.get());
    archive_write_add_filter_gzip(out.get());
    // Compression level 0, so that a corrupted byte always corrupts a pixel. In compressed data it
    // would make decompression fail for some seeds only, and lab 03's verdict would be random.
    archive_write_set_options(out.get(), "gzip:compression-level=0,gzip:!timestamp");
  }
  archive_write_set_bytes_in_last_block(out.get(), 1);
  archive_write_open(out.get(), &bytes, nullptr, append_to_string, nullptr);
  for (const auto& [name, content] : files) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | (is_script(content) ? 0755 : 0644));
    archive_entry_set_size(entry.get(), std::ssize(content));
    check_status(archive_write_header(out.get(), entry.get()) == ARCHIVE_OK &&
                     archive_write_data(out.get(), content.data(), content.size()) >= 0,
                 out, name);
  }
  check_status(archive_write_close(out.get()) == ARCHIVE_OK, out, "in memory");
  return bytes;
}

}  // namespace clinic
