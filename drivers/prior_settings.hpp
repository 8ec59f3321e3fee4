#pragma once

#include "engine/priors/prior_options.hpp"

namespace winnow {

/// Reads the words of `--prior` and `--fix`, as in "name=1", "2", into the options. Throws an
/// InputError unless they fit one of `settings`.
void read_prior_settings(std::span<const std::string> priors, std::span<const std::string> fixed,
                         std::span<const Setting> settings, PriorOptions& options);

}  // namespace winnow
