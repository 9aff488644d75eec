"""The script language: .qb files, their text form and the interpreter."""
