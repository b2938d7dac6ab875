"""A task's log, from its output to the spool, the store and the reader."""
