# Shows that the oracles have teeth. Each test compiles a copy of one source file with a mistake in
# it, and passes only if the named test then fails a check. That is a Boost test, or a
# pytest as FILE::NAME.
function(plant_mistake name test file correct wrong)
  set(source ${PROJECT_SOURCE_DIR}/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} original)
  string(REPLACE "${correct}" "${wrong}" mistaken "${original}")
  if(mistaken STREQUAL original)
    message(FATAL_ERROR "${file} no longer holds '${correct}'; update the planted mistake ${name}")
  endif()
  if(NOT WINNOW_MISTAKES)
    return()
  endif()
  # The linker can then leave the original out.
  set_source_files_properties(${source} DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${mistaken}" @ONLY)
  add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  if(test MATCHES "::")
    target_link_libraries(${name} PRIVATE winnow_drivers winnow_armadillo)
    add_test(NAME ${name}_is_caught COMMAND ${pytest} -x ${CMAKE_CURRENT_SOURCE_DIR}/program/${test})
    set_tests_properties(${name}_is_caught PROPERTIES ENVIRONMENT WINNOW=$<TARGET_FILE:${name}>
                                                      PASS_REGULAR_EXPRESSION "\nE +(AssertionError: )?assert ")
  else()
    target_link_libraries(${name} PRIVATE oracle_tests test_support)
    add_test(NAME ${name}_is_caught COMMAND ${name} --run_test=${test})
    set_tests_properties(${name}_is_caught PROPERTIES PASS_REGULAR_EXPRESSION "check .* has failed")
  endif()
endfunction()

plant_mistake(moving_without_visit_rates
  enumeration_tests/informed_sampler_matches_all_models engine/priors/spike_slab_informed.cpp
  "/= guide_.rates.rate(window.markers()[at])" "/= 1")

plant_mistake(estimating_without_visit_rates
  enumeration_tests/informed_sampler_matches_all_models engine/sampling/collapsed_slab.cpp
  "chances_[at] * unit,"
  "chances_[at] * unit * *std::min_element(candidates_->prior_odds, candidates_->prior_odds + size) /
     candidates_->prior_odds[at],")

plant_mistake(relocating_without_visit_rates
  enumeration_tests/informed_sampler_matches_all_models engine/sampling/collapsed_slab.cpp
  "    add(vacancies.total > 0 ? draw_vacancy(vacancies.total, rng) : origin);"
  "double total = 0;
   for (Index at = 0; at < size_; ++at) total += chances_[at] /= candidates_->prior_odds[at];
   add(draw_vacancy(total, rng));")

plant_mistake(splitting_without_counting_members
  collapsed_slab_tests engine/sampling/collapsed_slab.cpp
  "static_cast<double>(count + 1)" "static_cast<double>(0 * count + 1)")

plant_mistake(drawing_linked_effects_independently
  geweke_tests/informed_spike_slab_keeps_its_prior engine/sampling/collapsed_slab.cpp
  "Index other = 0; other <= member; ++other)
        effects_" "Index other = member; other <= member; ++other)
        effects_")

plant_mistake(stretching_log_odds_without_the_measure
  group_geweke_tests/markers_keep_it_for_one_binary_trait engine/groups/weighted_study.cpp
  "effects + coordinates_.size()" "0 * effects")

plant_mistake(overstating_weighted_norms
  group_geweke_tests/markers_keep_it_for_one_binary_trait engine/groups/logistic_studies.cpp
  "liability_variance * gram_.norms()" "2 * liability_variance * gram_.norms()")

plant_mistake(deciding_on_stale_scores
  enumeration_tests/plain_sampler_matches_all_models engine/sweep/window.cpp
  "  const float* row = gram_row(position);"
  "  scores_[position] -= change * norms_[position];
     if (change != 0) return;
     const float* row = gram_row(position);")

plant_mistake(forgetting_effects_in_the_variance
  geweke_tests/plain_spike_slab_keeps_its_prior engine/likelihoods/gaussian.cpp
  "own_evidence() + of_effects" "own_evidence() + Evidence{0, of_effects.squares}")

plant_mistake(stretching_without_the_measure
  geweke_tests/ridge_keeps_its_prior engine/likelihoods/stretch.cpp
  "factor * factor, 1 / factor" "factor * factor, 1")

plant_mistake(choosing_a_root_by_a_fair_coin
  geweke_tests/lasso_keeps_its_prior engine/priors/lasso.cpp
  "spare[at] * (larger + root) <= larger" "spare[at] <= 0.5")

plant_mistake(leaving_eta_out_of_lambda
  geweke_tests/extended_lasso_keeps_its_prior engine/priors/lasso.cpp
  "norms[at] > 0 ? eta : 0" "norms[at] > 0 ? 1 + 0 * eta : 0")

plant_mistake(drawing_ratios_with_the_prior_shape
  geweke_tests/adaptive_shrinkage_keeps_its_prior engine/priors/adaptive_shrinkage.cpp
  "fill_gamma(prior_.shape + 0.5" "fill_gamma(prior_.shape")

plant_mistake(skipping_markers_that_could_enter
  geweke_tests/bayes_r_keeps_its_prior engine/priors/bayes_r.cpp
  "(slack + penalties[k])" "(slack + penalties[largest] + 0.2)")

plant_mistake(swapping_whatever_the_fit
  geweke_tests/adaptive_shrinkage_keeps_its_prior engine/sampling/swapping_rule.cpp
  "gain < -residual_variance()" "gain < -1e3 * residual_variance()")

plant_mistake(ignoring_the_intercept_between_levels
  geweke_tests/random_effects_keep_their_prior engine/likelihoods/random_effects.cpp
  "shares_[level] * total" "0 * total")

plant_mistake(ignoring_weights_in_gram_entries
  geweke_tests/weights_and_random_effects_keep_the_prior engine/data/design_algebra.cpp
  "  design_.weigh(scratch_, scratch_);" "")

plant_mistake(shrinking_twice
  variational_tests/the_lower_bound_never_falls engine/priors/shrinkage.cpp
  "1 / (norms[at] + precisions[at])" "1 / (norms[at] + 2 * precisions[at])")

plant_mistake(ignoring_linkage_in_the_evidence
  variational_tests engine/variational/ridge_evidence.cpp
  "weight * kernels::positive_log(inflation)" "weight * (inflation - 1)")

plant_mistake(trusting_old_scores
  test_penalised.py::test_every_point_of_a_path_is_optimal engine/penalised/watch.cpp
  "distance * lengths[at]" "0 * distance * lengths[at]")

plant_mistake(overweighing_groups_by_a_thousandth
  test_penalised.py::test_the_optimality_conditions[group-lasso-one] engine/regression/penalised_path.cpp
  "{alpha, 1 - alpha, 0," "{alpha, 1.001 - alpha, 0,")

plant_mistake(forgetting_norms_after_a_step
  test_least_squares.py::test_stepwise_takes_the_best_move_until_none_helps engine/regression/least_squares.cpp
  "turn(beyond_the_rest, -effect, -1 / norm)" "turn(beyond_the_rest, -effect, 0)")

plant_mistake(forgetting_the_covariates_degrees_of_freedom
  test_scan.py::test_the_linear_scan_is_least_squares engine/scan/marker_scan.cpp
  "freedom - 1)" "design.rows().size() - 2)")

plant_mistake(leaving_out_firth_s_leverages
  test_scan.py::test_a_separating_marker_gets_firth_s_estimate engine/likelihoods/logistic.cpp
  "kernels::dot(scratch_, column(at)" "0.9 * kernels::dot(scratch_, column(at)")

plant_mistake(maximising_the_unrestricted_likelihood
  test_scan.py::test_the_mixed_scan_maximises_each_restricted_likelihood engine/scan/mixed_scan.cpp
  "std::log(norms[node])" "0")

plant_mistake(testing_a_product_without_its_second_marker
  test_epistasis.py::test_the_pair_scan_is_least_squares engine/epistasis/pair_tester.cpp
  "vz[at] - v_on_u * uz[at]" "0 * vz[at]")

plant_mistake(exchanging_without_the_other_effects
  test_epistasis.py::test_ridge_learns_one_ratio_for_markers_and_one_for_pairs engine/likelihoods/gaussian.cpp
  "own_evidence() + of_others" "own_evidence() + Evidence{of_others.count, 0}")

plant_mistake(permuting_without_projecting_again
  test_permutations.py::test_a_scan_converges_to_the_enumeration[covariate] engine/resampling/shuffler.cpp
  "covariates.project_out(values);" "")

plant_mistake(trusting_rough_products
  resampling_tests/rough_products_never_miss_the_largest_lod engine/data/rough_products.cpp
  "unit * (length_of(rest) +" "unit * (0 * length_of(rest) +")

plant_mistake(testing_on_the_half_that_chose
  test_select.py::test_a_split_chooses_on_one_half_and_tests_on_the_other engine/selection/splitting.cpp
  "half(replicate, 1)" "half(replicate, 0)")

plant_mistake(rounding_the_quota_up
  test_select.py::test_stability_keeps_its_quota_and_its_bound engine/selection/stability.cpp
  "std::sqrt(square) * (1 + 1e-12)" "std::ceil(std::sqrt(square))")

plant_mistake(rescaling_each_perturbed_penalty
  resampling_tests/a_perturbed_fit_meets_its_optimality_conditions engine/selection/reweighted_lasso.cpp
  "false, divisor)" "false)")

plant_mistake(shaping_a_group_as_for_one_trait
  group_geweke_tests/groups_keep_their_prior engine/priors/group_spike_slab.cpp
  "problem_.responses * problem_.layout[group].size()" "problem_.layout[group].size()")

plant_mistake(summing_scales_for_their_squares
  group_geweke_tests/sparse_groups_keep_it_over_studies engine/priors/sparse_group_spike_slab.cpp
  "weight_of(group) * scale * scale;" "weight_of(group) * scale;")

plant_mistake(imputing_without_noise
  group_geweke_tests/groups_keep_it_with_missing_values_and_weights engine/groups/missing_responses.cpp
  "random.normal() / std::sqrt(precision * weight)" "0 * weight")

plant_mistake(swapping_groups_without_their_sizes
  group_geweke_tests/groups_keep_their_prior engine/groups/linked_swaps.cpp
  "log_ratio + log_sizes" "log_ratio + 0 * log_sizes")

plant_mistake(drawing_terms_without_visit_rates
  curve_geweke_tests engine/longitudinal/marker_terms.cpp
  "chance * guide_.rates.rate(marker)" "chance")

plant_mistake(rearranging_terms_without_visit_rates
  curve_geweke_tests engine/longitudinal/marker_terms.cpp
  "were_visited && effects[1 - term] == 0" "were_visited && false")

plant_mistake(swapping_afar_without_counting_partners
  test_group_selection.py::test_distant_copies_share_a_qtl engine/groups/linked_swaps.cpp
  "of_partners +" "0 * of_partners +")

plant_mistake(tuning_lambda_a_tenth_too_low
  test_group_selection.py::test_em_finds_the_largest_marginal_likelihood engine/priors/group_spike_slab.cpp
  "(sums[2 * at] + echo) /" "(0.9 * sums[2 * at] + echo) /")

plant_mistake(taking_the_individuals_at_their_means
  curve_geweke_tests engine/longitudinal/mixed_chain.cpp "root.at(at, 2) * random.normal()" "0")

plant_mistake(carrying_noise_over_by_visits
  test_longitudinal.py::test_the_bound_the_curves_and_the_tests_are_exact_at_fixed_variances
  engine/longitudinal/curve_noise.cpp "std::exp(decay *" "std::exp(decay * time_step_ + 0 *")

plant_mistake(scanning_as_if_the_fixed_effects_were_known
  test_longitudinal.py::test_the_scan_is_generalised_least_squares_at_the_null_fit engine/scan/curve_scan.cpp
  "model.fixed_scores(weights) * whitener" "0 * model.fixed_scores(weights) * whitener")

plant_mistake(trusting_lines_where_carriers_drop_out
  test_longitudinal.py::test_the_scan_holds_its_level_where_carriers_drop_out engine/scan/curve_scan.cpp
  "about_the_mean(3)" "about_the_mean(0)")

plant_mistake(filling_a_cross_from_one_side
  test_crosses.py::test_filled_calls_are_the_means_over_all_meioses engine/data/cross.cpp
  "step(observe(state, at, individual), at - 1, false)" "step(state, at - 1, false)")
