"""These modules write what an expert is asked."""
