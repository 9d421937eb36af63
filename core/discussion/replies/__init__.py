"""These modules read what an expert replied. In doubt they find no answer."""
