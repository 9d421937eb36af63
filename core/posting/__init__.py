"""Posting a review to a pull request on GitHub, through the user's own `gh`."""
