# BGLR's BayesC on PLINK files without missing calls, under winnow's prior on the share of markers
# included. Prints the seconds of all sweeps and of one after burn-in; writes the PIPs to OUT.
# Usage: Rscript bglr.R BFILE PHENO TRAIT ITERATIONS SEED OUT
suppressMessages(library(BGLR))
arguments <- setNames(as.list(commandArgs(TRUE)),
                      c("bfile", "pheno", "trait", "iterations", "seed", "out"))
iterations <- as.integer(arguments$iterations)

ids <- read.table(paste0(arguments$bfile, ".fam"), colClasses = "character")[[2]]
markers <- length(readLines(paste0(arguments$bfile, ".bim")))
counts_of_byte <- sapply(0:255, function(byte) c(2, NA, 1, 0)[byte %/% 4^(0:3) %% 4 + 1])
bed <- file(paste0(arguments$bfile, ".bed"), "rb")
invisible(readBin(bed, "raw", 3))
x <- vapply(seq_len(markers), function(marker) {
  bytes <- as.integer(readBin(bed, "raw", ceiling(length(ids) / 4)))
  counts <- counts_of_byte[, bytes + 1][seq_along(ids)]
  (counts - mean(counts)) / sd(counts)
}, numeric(length(ids)))
close(bed)
pheno <- read.csv(arguments$pheno)

set.seed(as.integer(arguments$seed))
seconds <- numeric(0)
note_time <- function(condition) {
  if (startsWith(condition$message, "Iter=")) {
    seconds[length(seconds) + 1] <<- as.numeric(sub(".*=", "", condition$message))
  }
  invokeRestart("muffleMessage")
}
fit <- withCallingHandlers(message = note_time, BGLR(
  y = pheno[match(ids, pheno$id), arguments$trait], nIter = iterations, burnIn = iterations / 5,
  thin = 1, saveAt = paste0(arguments$out, "."),
  ETA = list(list(X = x, model = "BayesC", probIn = 10 / (markers + 10), counts = 1 + markers / 10))
))
stopifnot(length(seconds) == iterations)
writeLines(format(fit$ETA[[1]]$d), arguments$out)
cat(sum(seconds), mean(tail(seconds, 0.8 * iterations)), "\n")
