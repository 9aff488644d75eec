"""A C++ project's headers, as clang lays them out for the MSVC target, against the index."""
