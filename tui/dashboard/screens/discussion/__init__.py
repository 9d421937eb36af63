"""This package holds the discussion screen and its parts."""
