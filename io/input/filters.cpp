#include "io/input/filters.hpp"

#include <set>

#include "engine/error.hpp"
#include "engine/indices.hpp"
#include "io/text/strings.hpp"

namespace winnow {

std::vector<bool> filter_individuals(const Roster& genotyped, const InputOptions& options,
                                     std::vector<InputFile>& files, Log& log) {
  std::vector<bool> kept(genotyped.size(), true);
  const auto apply = [&](const std::string& role, const std::string& path, bool keep_listed) {
    if (path.empty()) return;
    LineReader lines(path);
    const Roster listed = read_id_list(lines);
    const auto rows = listed.size() == 0 && !keep_listed ? std::vector(kept.size(), unmatched)
                                                         : join(genotyped, listed);
    Index dropped = 0;
    for (Index at = 0; at < kept.size(); ++at) {
      if (!kept[at] || (rows[at] != unmatched) == keep_listed) continue;
      kept[at] = false;
      ++dropped;
    }
    files.push_back({role, path, lines.checksum()});
    log.line("--{} drops {}", role, count_of(dropped, "individual"));
  };
  apply("keep", options.keep, true);
  apply("remove", options.remove, false);
  return kept;
}

std::vector<Index> filter_markers(const MarkerTable& markers, const InputOptions& options,
                                  std::vector<InputFile>& files, Log& log) {
  std::vector<Index> chosen = indices_below(markers.size());
  const auto drop = [&](std::string_view option, auto is_dropped) {
    const Index dropped = std::erase_if(chosen, is_dropped);
    if (chosen.empty()) {
      throw InputError("--{} leaves no marker; the first in the genotypes is {} on chromosome {}",
                       option, in_quotes(markers[0].name), in_quotes(markers[0].chromosome));
    }
    log.line("--{} drops {}", option, count_of(dropped, "marker"));
  };

  if (!options.chromosomes.empty()) {
    std::set<std::string, std::less<>> unseen(options.chromosomes.begin(),
                                              options.chromosomes.end());
    const auto wanted = unseen;
    drop("chr", [&](Index index) {
      const std::string chromosome(markers[index].chromosome);
      unseen.erase(chromosome);
      return !wanted.contains(chromosome);
    });
    if (!unseen.empty()) {
      throw InputError(
          "--chr names {}, which has no marker; list chromosomes one by one, as the "
          "genotypes spell them",
          in_quotes(*unseen.begin()));
    }
  }

  const auto apply = [&](const std::string& role, const std::string& path, bool keep_listed) {
    if (path.empty()) return;
    LineReader lines(path);
    std::unordered_set<std::string> listed;
    while (lines.next()) {
      listed.emplace(trim(lines.text()));
      for (std::string& word : list_words(lines.text())) listed.insert(std::move(word));
    }
    files.push_back({role, path, lines.checksum()});
    drop(role, [&](Index index) {
      return listed.contains(std::string(markers[index].name)) != keep_listed;
    });
  };
  apply("extract", options.extract, true);
  apply("exclude", options.exclude, false);
  return chosen;
}

}  // namespace winnow
