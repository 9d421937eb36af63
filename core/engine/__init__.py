"""Carries out what planning decides. The only place where the other parts meet."""
