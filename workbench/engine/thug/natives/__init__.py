"""The functions that scripts find in the executable, one file for each subject."""
