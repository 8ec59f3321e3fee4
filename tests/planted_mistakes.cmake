# Shows that the oracles have teeth. Each test compiles a copy of one source file with a mistake in
# it, and passes only if the named test then fails a check.
function(plant_mistake name test file correct wrong)
  set(source ${PROJECT_SOURCE_DIR}/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} original)
  string(REPLACE "${correct}" "${wrong}" mistaken "${original}")
  if(mistaken STREQUAL original)
    message(FATAL_ERROR "${file} no longer holds '${correct}'; update the planted mistake ${name}")
  endif()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${mistaken}" @ONLY)
  add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE oracle_tests test_support)
  add_test(NAME ${name}_is_caught COMMAND ${name} --run_test=${test})
  set_tests_properties(${name}_is_caught PROPERTIES PASS_REGULAR_EXPRESSION "check .* has failed")
endfunction()

plant_mistake(estimating_without_visit_rates
  enumeration_tests/informed_sampler_matches_all_models engine/priors/spike_slab.cpp
  "[=](Index at, double odds) { return vacant(at, odds) * unit; }"
  "[&](Index at, double odds) {
     return vacant(at, odds) * unit * rates_.rate(window_->markers()[at]); }")

plant_mistake(relocating_without_visit_rates
  enumeration_tests/informed_sampler_matches_all_models engine/priors/spike_slab.cpp
  "      set_effect(place, place == origin"
  "      double total = 0;
       for (Index at = part.first; at < part.last; ++at) {
         const double weight = conditionals_.odds()[at] * rates_.rate(window_->markers()[at]);
         if (!is_included(at) && rng.uniform() * (total += weight) <= weight) place = at;
       }
       set_effect(place, place == origin")

plant_mistake(deciding_on_stale_scores
  enumeration_tests/plain_sampler_matches_all_models engine/sweep/window.cpp
  "  const float* row = gram_row(position);"
  "  scores_[position] -= change * norms_[position];
     if (change != 0) return;
     const float* row = gram_row(position);")

plant_mistake(forgetting_effects_in_the_variance
  geweke_tests engine/likelihoods/gaussian.cpp
  "degrees_of_freedom() + effects.count" "degrees_of_freedom()")
