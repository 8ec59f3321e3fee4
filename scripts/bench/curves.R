# Prints a peer's seconds on the root data, loading left out.  Usage: Rscript curves.R TASK FOLDER
given <- commandArgs(TRUE)
table_of <- function(name) read.csv(file.path(given[2], name), check.names = FALSE)
geno <- table_of("geno.csv")

tasks <- list(
  # For one marker, as the mean over twenty.
  lme4 = function() {
    visits <- table_of("pheno_long.csv")
    visits$t <- drop(scale(visits$time))
    control <- lme4::lmerControl(calc.derivs = FALSE)
    fit <- function(marker) {
      visits$x <- geno[match(visits$id, geno$id), marker + 1]
      lme4::lmer(angle ~ splines::bs(t, 9) + x + x:t + (t | id), visits, control = control)
    }
    fit(1)
    system.time(for (marker in 1:20 * 10) fit(marker))[["elapsed"]] / 20
  },
  qtl = function() {
    map <- table_of("map.csv")
    pheno <- table_of("pheno.csv")
    chromosomes <- lapply(split(map, map$chr), function(own) {
      structure(list(data = as.matrix(geno[own$marker]) + 1, map = setNames(own$pos, own$marker)),
                class = "A")
    })
    cross <- structure(list(geno = chromosomes, pheno = pheno[match(geno$id, pheno$id), -1]),
                       class = c("riself", "cross"))
    cross <- qtl::calc.genoprob(qtl::jittermap(cross))
    system.time(qtl::scanone(cross, pheno.col = seq_along(cross$pheno), method = "hk",
                             n.perm = 1000, verbose = FALSE))[["elapsed"]]
  }
)
cat(tasks[[given[1]]](), "\n")
