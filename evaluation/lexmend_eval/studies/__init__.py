"""One module or package for each study."""
