"""Tasks on standing workers: the executor, and the worker that follows the roster."""
