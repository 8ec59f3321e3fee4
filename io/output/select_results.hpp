#pragma once

#include "engine/selection/selection.hpp"
#include "io/output/marker_rows.hpp"
#include "io/output/significance.hpp"

namespace winnow {

/// What `winnow select` writes and says of one trait.
struct SelectResults {
  static constexpr std::array<std::string_view, 3> tables{"markers", "regions",
                                                          Significance::table};

  const MarkerRows& rows;
  const SelectOptions& options;
  const Trait& trait;
  const Selection& selection;

  void write(ResultFiles& files, Significance& significance, Log& log) const;

 private:
  Table markers() const;
  Table regions() const;
  Index lead_marker(Index region) const;
  Claim claim(std::string_view units, const Verdicts& verdicts) const;
  void log_regions(Log& log) const;
  void log_cautions(Log& log) const;
};

}  // namespace winnow
