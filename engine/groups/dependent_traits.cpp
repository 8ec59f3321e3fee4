#include "engine/groups/dependent_traits.hpp"

#include "engine/algebra/cholesky.hpp"
#include "engine/data/among.hpp"
#include "engine/error.hpp"
#include "kernels/dense.hpp"

namespace winnow {

void refuse_dependent_traits(std::span<const Trait> traits) {
  std::vector<bool> lacks_one(traits[0].rows.size());
  for (const Trait& trait : traits) {
    for (const Index individual : trait.missing) lacks_one[individual] = true;
  }
  std::vector<Index> complete;
  for (Index individual = 0; individual < lacks_one.size(); ++individual) {
    if (!lacks_one[individual]) complete.push_back(individual);
  }
  const bool are_all = complete.size() == lacks_one.size();
  if (!are_all && complete.size() < traits.size() + 10) return;

  const CovariateBasis intercept(complete.size(), {});
  std::vector<std::vector<double>> columns;
  Cholesky factor;
  for (const Trait& trait : traits) {
    intercept.project_out(
        columns.emplace_back(among(are_all ? trait.response.values : trait.observed, complete)));
    std::vector<double> products(columns.size());
    for (Index other = 0; other < columns.size(); ++other)
      products[other] = kernels::dot(columns.back(), columns[other].data());
    factor.append(products, 1e-6);
    if (!factor.is_aliased(columns.size() - 1)) continue;
    throw InputError(
        "--joint: trait '{}' repeats {}, or follows from those before it, so it adds nothing and "
        "has no residual of its own; leave it out of --trait",
        trait.name, columns.size() == 2 ? "'" + traits[0].name + "'" : "another");
  }
}

}  // namespace winnow
