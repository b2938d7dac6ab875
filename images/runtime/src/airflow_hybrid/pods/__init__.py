"""Tasks in pods of their own: which tasks those are, and their executor."""
