"""A task's own processes, wherever they run: their environment, their memory and their end."""
