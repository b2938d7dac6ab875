"""What should run where, and the reasons not to begin."""
