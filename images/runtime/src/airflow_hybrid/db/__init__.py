"""The metadata database: reaching it, and what we put in it or delete from it."""
