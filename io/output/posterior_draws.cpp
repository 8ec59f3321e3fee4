#include "io/output/posterior_draws.hpp"

#include <cmath>
#include <numeric>

namespace winnow {
namespace {

template <class T>
Hdf5 add_axis(const Hdf5& group, const std::string& name, const std::vector<T>& labels) {
  Hdf5 axis = group.add_array(name, labels);
  axis.make_scale(name);
  return axis;
}

std::vector<std::int64_t> numbered(Index count) {
  std::vector<std::int64_t> labels(count);
  std::ranges::iota(labels, 0);
  return labels;
}

std::vector<const char*> named(const std::vector<std::string>& names) {
  std::vector<const char*> labels(names.size());
  std::ranges::transform(names, labels.begin(), &std::string::c_str);
  return labels;
}

/// `length` evenly spaced draws of one chain; NaN if the parameter is null.
double thinned(const Parameter* parameter, Index chains, Index length, Index chain, Index draw) {
  if (parameter == nullptr) return NAN;
  const Index own_length = parameter->draws.size() / chains;
  return parameter->draws[chain * own_length + draw * own_length / length];
}

}  // namespace

void PosteriorDraws::add(const std::string& trait, const Posterior& posterior) {
  traits_.push_back(trait);
  parameters_.push_back(posterior.parameters);
  chains_ = posterior.chains;
  draws_ = std::min(draws_, posterior.parameters.front().draws.size() / chains_);
  for (const Parameter& parameter : posterior.parameters) {
    std::vector<std::string>& names = names_[parameter.role];
    if (!std::ranges::contains(names, parameter.name)) names.push_back(parameter.name);
  }
}

const Parameter* PosteriorDraws::find(Index trait, const std::string& name,
                                      Parameter::Role role) const {
  const auto found = std::ranges::find_if(parameters_[trait], [&](const Parameter& parameter) {
    return parameter.name == name && parameter.role == role;
  });
  return found == parameters_[trait].end() ? nullptr : &*found;
}

void PosteriorDraws::write(const Hdf5& file) const {
  if (traits_.empty()) return;
  const Hdf5 group = file.add_group("posterior");
  std::vector axes{add_axis(group, "chain", numbered(chains_)),
                   add_axis(group, "draw", numbered(draws_)),
                   add_axis(group, "trait", named(traits_))};
  std::vector<Index> shape{draws_, traits_.size()};

  const auto write_variable = [&](const std::string& variable, std::span<const std::string> names,
                                  Parameter::Role role) {
    std::vector<const Parameter*> sources;
    for (Index trait = 0; trait < traits_.size(); ++trait) {
      for (const std::string& name : names) sources.push_back(find(trait, name, role));
    }
    const Hdf5 dataset = group.add_dataset<double>(variable, 1, shape);
    for (unsigned axis = 0; axis < axes.size(); ++axis) dataset.attach_scale(axes[axis], axis);
    std::vector<double> values(draws_ * sources.size());
    for (Index chain = 0; chain < chains_; ++chain) {
      for (Index at = 0; at < values.size(); ++at) {
        values[at] =
            thinned(sources[at % sources.size()], chains_, draws_, chain, at / sources.size());
      }
      dataset.append<double>(values);
    }
  };
  for (const auto& [role, names] : names_) {
    const std::string array(Parameter::array_name(role));
    if (array.empty()) {
      for (const std::string& name : names) write_variable(name, {&name, 1}, role);
      continue;
    }
    std::string axis = role == Parameter::Role::random ? "factor" : "covariate";
    if (role > Parameter::Role::random) axis = "other_trait";
    axes.push_back(std::ranges::contains(group.children(), axis)
                       ? group.child(axis)
                       : add_axis(group, axis, named(names)));
    shape.push_back(names.size());
    write_variable(array, names, role);
    axes.pop_back();
    shape.pop_back();
  }
}

}  // namespace winnow
