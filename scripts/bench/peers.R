# Runs one peer on genotypes without missing calls, and writes a column of numbers to OUT.
# Usage: Rscript peers.R TASK MODEL GENOTYPES PHENO TRAIT ITERATIONS SEED OUT [FOLDS]
# GENOTYPES is a PLINK prefix or a CSV file. Timed tasks print the seconds of the whole fit and of
# one sweep, loading left out.
given <- commandArgs(TRUE)
arguments <- setNames(as.list(given), c("task", "model", "genotypes", "pheno", "trait",
                                        "iterations", "seed", "out", "folds")[seq_along(given)])
iterations <- as.integer(arguments$iterations)
set.seed(as.integer(arguments$seed))

read_counts <- function(path) {
  if (endsWith(path, ".csv")) return(as.matrix(read.csv(path, row.names = 1)))
  ids <- read.table(paste0(path, ".fam"), colClasses = "character")[[2]]
  counts_of_byte <- sapply(0:255, function(byte) c(2, NA, 1, 0)[byte %/% 4^(0:3) %% 4 + 1])
  bed <- file(paste0(path, ".bed"), "rb")
  on.exit(close(bed))
  readBin(bed, "raw", 3)
  vapply(seq_along(readLines(paste0(path, ".bim"))), function(marker) {
    bytes <- as.integer(readBin(bed, "raw", ceiling(length(ids) / 4)))
    counts_of_byte[, bytes + 1][seq_along(ids)]
  }, setNames(numeric(length(ids)), ids))
}
x <- read_counts(arguments$genotypes)
for (marker in seq_len(ncol(x))) x[, marker] <- (x[, marker] - mean(x[, marker])) / sd(x[, marker])
column_of <- function(path, name) {
  table <- read.csv(path, colClasses = c(id = "character"))
  table[match(rownames(x), table$id), name]
}
traits <- strsplit(arguments$trait, ",")[[1]]
if (arguments$trait == "all") traits <- names(read.csv(arguments$pheno))[-1]
y <- drop(as.matrix(column_of(arguments$pheno, traits)))
held_out <- if (is.null(arguments$folds)) NULL else column_of(arguments$folds, "fold")
# So that no timing includes loading a package.
for (package in intersect(c("glmnet", "adelie", "MBSGS"), sub("cv_", "", arguments$task))) {
  suppressMessages(library(package, character.only = TRUE))
}
seconds_of <- function(work) system.time(work)[["elapsed"]]

# SparseBayesC is BayesC under winnow's prior on the share of markers included.
bglr <- function(x, y, verbose) {
  term <- list(X = x, model = arguments$model)
  if (arguments$model == "SparseBayesC") {
    term <- list(X = x, model = "BayesC", probIn = 10 / (ncol(x) + 10), counts = 1 + ncol(x) / 10)
  }
  BGLR::BGLR(y = y, ETA = list(term), nIter = iterations, burnIn = iterations / 5, thin = 1,
             saveAt = paste0(arguments$out, "."), verbose = verbose)
}

# The lasso, or with MODEL = 10 the group lasso on groups of ten, down to 0.05 of the largest lambda.
# Writes the objective at each of the 100 values.
penalised <- function(solve) {
  x <- x * sqrt(nrow(x) / (nrow(x) - 1))
  group <- (seq_len(ncol(x)) - 1) %/% as.integer(arguments$model)
  seconds <- seconds_of(fit <- solve(x, which(!duplicated(group))))
  cat(seconds, NaN, "\n")
  effects <- as.matrix(fit$effects)
  squares <- colSums((y - mean(y) - as.matrix(x %*% fit$effects))^2)
  penalties <- colSums(sqrt(rowsum(effects^2, group) * tabulate(group + 1)))
  squares / (2 * nrow(x)) + fit$lambda * penalties
}

# The difference between two lengths of run, which leaves out what precedes the sweeps.
time_sweeps <- function(run) {
  seconds <- sapply(c(iterations / 5, iterations), function(length) seconds_of(run(length)))
  cat(seconds[2], diff(seconds) / (0.8 * iterations), "\n")
  NULL
}

tasks <- list(
  MBSGS = function() time_sweeps(function(length) {
    fit <- if (arguments$model == "MBGL-SS") MBSGS::MBGLSS else MBSGS::MBSGSSS
    fit(scale(y), x, group_size = rep(5, ncol(x) / 5), niter = length, burnin = length - 10,
        num_update = 1, niter.update = 5)
  }),
  bglr_multitrait = function() time_sweeps(function(length) {
    BGLR::Multitrait(y = y, ETA = list(list(X = x, model = arguments$model)), nIter = length,
                     burnIn = 50, saveAt = paste0(arguments$out, "."), verbose = FALSE)
  }),
  glmnet = function() penalised(function(x, starts) {
    fit <- glmnet::glmnet(x, y, lambda.min.ratio = 0.05, standardize = FALSE, type.gaussian = "naive")
    list(effects = fit$beta, lambda = fit$lambda)
  }),
  adelie = function() penalised(function(x, starts) {
    fit <- adelie::grpnet(x, adelie::glm.gaussian(y), groups = starts, min_ratio = 0.05,
                          standardize = FALSE, early_exit = FALSE)
    list(effects = Matrix::t(fit$state$betas), lambda = fit$state$lmdas)
  }),
  # MODEL holds further arguments. Writes the held-out error at each lambda.
  cv_glmnet = function() {
    more <- eval(parse(text = sprintf("list(%s)", arguments$model)))
    given <- c(list(x = quote(x), y = quote(y), foldid = held_out, type.gaussian = "naive"), more)
    cat(seconds_of(fit <- do.call(glmnet::cv.glmnet, given)), NaN, "\n")
    fit$cvm
  },
  # Writes the PIPs, where there are any.
  bglr = function() {
    seconds <- numeric(0)
    fit <- withCallingHandlers(bglr(x, y, TRUE), message = function(condition) {
      if (startsWith(condition$message, "Iter=")) {
        seconds[length(seconds) + 1] <<- as.numeric(sub(".*=", "", condition$message))
      }
      invokeRestart("muffleMessage")
    })
    stopifnot(length(seconds) == iterations)
    cat(sum(seconds), mean(tail(seconds, 0.8 * iterations)), "\n")
    fit$ETA[[1]][["d"]]
  },
  # Writes each individual's prediction from the other folds.
  bglr_cv = function() {
    predictions <- rep(NA, length(y))
    for (fold in unique(held_out)) {
      training <- held_out != fold & !is.na(y)
      fit <- bglr(x[training, ], y[training], FALSE)
      predictions[held_out == fold] <- fit$mu + x[held_out == fold, ] %*% fit$ETA[[1]]$b
    }
    predictions
  },
  hibayes = function() time_sweeps(function(length) {
    hibayes::ibrm(y ~ 1, data.frame(id = rownames(x), y = y), M = x, M.id = rownames(x),
                  method = arguments$model, niter = length, nburn = length - 10, threads = 1,
                  verbose = FALSE)
  }),
  # At winnow's prior odds. With folds, it fits all but the first, and writes the predictions.
  varbvs = function() {
    training <- !is.na(y) & (if (is.null(held_out)) TRUE else held_out != 1)
    rows <- if (all(training)) x else x[training, ]
    seconds <- seconds_of(fit <- varbvs::varbvs(rows, NULL, y[training], "gaussian",
                                                logodds = log10(10 / ncol(x)), verbose = FALSE))
    cat(seconds, NaN, "\n")
    drop(x %*% (fit$alpha * fit$mu))
  }
)
writeLines(format(as.numeric(tasks[[arguments$task]]()), digits = 15), arguments$out)
