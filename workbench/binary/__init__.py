"""The PE image, x86 decoding and MSVC name demangling."""
