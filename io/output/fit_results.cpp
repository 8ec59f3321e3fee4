#include "io/output/fit_results.hpp"

#include <fmt/core.h>

namespace winnow {

void FitResults::Output::append(const Table& table) {
  text.append(table);
  stored.append(table);
}

FitResults::FitResults(const std::string& prefix)
    : pending_(prefix + ".h5"),
      file_(Hdf5::create(pending_.temporary_path())),
      markers_(prefix, file_, "markers"),
      regions_(prefix, file_, "regions"),
      parameters_(prefix, file_, "parameters"),
      traits_(file_, "traits") {}

void FitResults::add(const FitTables& tables) {
  markers_.append(tables.markers());
  regions_.append(tables.regions());
  parameters_.append(tables.parameters());
  traits_.append(tables.overview());
  draws_.add(tables.trait.name, tables.posterior);
  converged_ = converged_ && tables.posterior.convergence.passed();
}

void FitResults::commit(const Provenance& provenance, double sampling_seconds) {
  file_.set("format", "winnow-result");
  file_.set("format_version", 1);
  file_.set("winnow_version", WINNOW_VERSION);
  file_.set("command", provenance.command);
  file_.set("seed", provenance.seed);
  file_.set("converged", converged_ ? 1 : 0);
  file_.set("sampling_microseconds", static_cast<std::int64_t>(1e6 * sampling_seconds));
  const Hdf5 settings = file_.add_group("settings");
  for (const auto& [name, value] : provenance.settings) settings.set(name, value);

  const auto& files = provenance.files;
  std::string digits;
  const auto hexadecimal = [&](Index row) -> std::string_view {
    return digits = fmt::format("{:016x}", files[row].checksum);
  };
  Hdf5Table(file_, "inputs")
      .append(
          {files.size(),
           {{"role", Table::Text([&](Index row) -> std::string_view { return files[row].role; })},
            {"path", Table::Text([&](Index row) -> std::string_view { return files[row].path; })},
            {"checksum", Table::Text(hexadecimal)}}});
  draws_.write(file_);

  file_.flush();
  const std::array outputs{&markers_, &regions_, &parameters_};
  for (Output* output : outputs) output->text.flush();
  pending_.commit();
  for (Output* output : outputs) output->text.commit();
}

}  // namespace winnow
