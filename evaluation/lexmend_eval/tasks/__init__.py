"""Tasks: public data sets, the shipped sample and user files."""
