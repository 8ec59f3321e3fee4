# What winnow builds against from conda-forge; see docs/installing.md.
channels: [conda-forge]
dependencies: [gcc>=16, gxx>=16, cmake>=4.4, make, pkg-config, openmpi, openblas=*=openmp*,
               armadillo, hdf5=*=nompi*, libboost-devel, cli11, fmt, xxhash, zlib]
