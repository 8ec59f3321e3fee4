#include "io/output/result_files.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "engine/parallel/threads.hpp"
#include "io/report/report.hpp"
#include "io/result_format.hpp"

namespace winnow {

std::map<std::string, std::string> Provenance::identity() const {
  std::map<std::string, std::string> all = settings;
  all["seed"] = std::to_string(seed);
  for (const InputFile& file : files) {
    all["inputs"] += file.role + ' ';
    all[file.role + " file"] = fmt::format("checksum {:016x}", file.checksum);
  }
  return all;
}

ResultFiles::ResultFiles(std::string prefix, std::span<const std::string_view> tables,
                         Index threads)
    : prefix_(std::move(prefix)),
      threads_(threads),
      pending_(prefix_ + ".h5"),
      report_(prefix_ + ".html"),
      file_(std::make_unique<Hdf5>(Hdf5::create(pending_.temporary_path()))) {
  for (const std::string_view name : tables) text(std::string(name));
}

void ResultFiles::spare(std::span<const InputFile> inputs) const {
  std::vector outputs{pending_.path(), report_.path(), prefix_ + ".log"};
  for (const auto& [name, table] : texts_) outputs.push_back(table_path(name));
  refuse_to_replace(inputs, outputs);
}

std::string ResultFiles::table_path(const std::string& name) const {
  return fmt::format("{}.{}.tsv", prefix_, name);
}

TextTable& ResultFiles::text(const std::string& name) {
  return texts_.try_emplace(name, table_path(name)).first->second;
}

void ResultFiles::store(const std::string& name, const Table& table) {
  groups_.try_emplace(name, *file_, name).first->second.append(table);
}

void ResultFiles::add(const std::string& name, const Table& table) {
  constexpr Index least_for_two_threads = 1000;
  if (threads_ == 1 || table.rows < least_for_two_threads) {
    store(name, table);
    return text(name).append(table);
  }
  // A cell may keep its latest text, so each thread needs its own.
  in_parallel(2, [&, copy = table](Index part) {
    part == 0 ? store(name, table) : text(name).append(copy);
  });
}

void ResultFiles::write_text(const std::string& name, const Table& table) {
  text(name).append(table);
  text(name).file().close();
}

void ResultFiles::store_bytes(const std::string& name, const std::vector<char>& bytes) {
  file_->add_group(name).add_array("bytes", bytes).make_scale("bytes");
}

void ResultFiles::store_text_of(const MarkerTable& markers) {
  if (!groups_.contains("markers")) return;
  std::vector<char> text;
  for (Index index = 0; index < markers.size(); ++index) {
    const Marker marker = markers[index];
    for (const std::string_view word :
         {marker.name, marker.chromosome, marker.allele, marker.other_allele}) {
      text.append_range(word);
      text.push_back('\0');
    }
  }
  store_bytes("marker_text", text);
}

void ResultFiles::commit(const Provenance& provenance, bool converged, double fitting_seconds,
                         const Log& log) {
  spare(provenance.files);
  store_bytes("log", {log.text().begin(), log.text().end()});
  file_->set("format", std::string(result_format));
  file_->set("format_version", result_format_version);
  file_->set("winnow_version", WINNOW_VERSION);
  file_->set("command", provenance.command);
  file_->set("seed", provenance.seed);
  file_->set("converged", converged ? 1 : 0);
  file_->set("sampling_microseconds", static_cast<std::int64_t>(1e6 * fitting_seconds));
  for (const Hdf5 group = file_->add_group("settings");
       const auto& [name, value] : provenance.settings) {
    group.set(name, value);
  }

  const auto& files = provenance.files;
  std::string digits;
  const auto hexadecimal = [&](Index row) -> std::string_view {
    return digits = fmt::format("{:016x}", files[row].checksum);
  };
  Hdf5Table(*file_, "inputs")
      .append(
          {files.size(),
           {{"role", Table::Text([&](Index row) -> std::string_view { return files[row].role; })},
            {"path", Table::Text([&](Index row) -> std::string_view { return files[row].path; })},
            {"checksum", Table::Text(hexadecimal)}}});

  file_->flush();
  groups_.clear();
  file_.reset();
  report_.write(Report(Hdf5::open(pending_.temporary_path()), {}).html());
  report_.flush();
  for (auto& [name, table] : texts_) {
    if (!table.is_empty()) table.file().flush();
  }
  pending_.commit();
  report_.commit();
  for (auto& [name, table] : texts_) {
    if (table.is_empty()) {
      std::filesystem::remove(table.file().path());
    } else {
      table.commit();
    }
  }
}

}  // namespace winnow
