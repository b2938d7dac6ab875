"""What lets work go on when one of several hosts is lost."""
