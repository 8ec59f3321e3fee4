#include "io/output/result_files.hpp"

#include <filesystem>

#include <fmt/core.h>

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

ResultFiles::ResultFiles(std::string prefix, std::span<const std::string_view> tables)
    : prefix_(std::move(prefix)),
      pending_(prefix_ + ".h5"),
      file_(std::make_unique<Hdf5>(Hdf5::create(pending_.temporary_path()))) {
  for (const std::string_view name : tables) text(std::string(name));
}

TextTable& ResultFiles::text(const std::string& name) {
  return texts_.try_emplace(name, fmt::format("{}.{}.tsv", prefix_, name)).first->second;
}

void ResultFiles::store(const std::string& name, const Table& table) {
  groups_.try_emplace(name, *file_, name).first->second.append(table);
}

void ResultFiles::add(const std::string& name, const Table& table) {
  store(name, table);
  text(name).append(table);
}

void ResultFiles::write_text(const std::string& name, const Table& table) {
  text(name).append(table);
  text(name).file().close();
}

void ResultFiles::commit(const Provenance& provenance, bool converged, double fitting_seconds) {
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
  for (auto& [name, table] : texts_) {
    if (!table.is_empty()) table.file().flush();
  }
  pending_.commit();
  for (auto& [name, table] : texts_) {
    if (table.is_empty()) {
      std::filesystem::remove(table.file().path());
    } else {
      table.commit();
    }
  }
}

}  // namespace winnow
