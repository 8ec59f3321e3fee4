# What winnow builds against from conda-forge; see docs/installing.md.
channels: [conda-forge]
dependencies: [c-compiler, cxx-compiler, cmake, make, pkg-config, openmpi, openblas=*=openmp*,
               armadillo, hdf5=*=nompi*, htslib, libboost-devel, cli11, fmt, xxhash, zlib]
