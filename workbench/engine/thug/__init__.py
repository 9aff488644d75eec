"""Tony Hawk's Underground 1 and 2: one engine, two profiles. See docs/thug.md."""
