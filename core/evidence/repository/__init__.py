"""A repository that the panel may read with `--repo`: its files at one revision, and the look-ups in them."""
