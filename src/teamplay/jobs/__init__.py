"""A graph of jobs that read and write files: resume, reuse, all local cores and Ray. Imports no JAX."""
