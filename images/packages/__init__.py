"""Adds a team's packages to an image. It runs in the build, and the bake shares its formats."""
