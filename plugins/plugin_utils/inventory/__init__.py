"""What the operator asked for: the variables, their parsers, and their checks."""
