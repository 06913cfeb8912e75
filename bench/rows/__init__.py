"""One row a file. Each has a one-line docstring, `PACKAGES` if it needs any from PyPI, and `measure()`."""
