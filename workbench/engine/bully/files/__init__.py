"""One module for each kind of file: its layout, its reader and its writer."""
