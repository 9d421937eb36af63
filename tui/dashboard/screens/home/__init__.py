"""Home, with its list of discussions and its inbox."""
