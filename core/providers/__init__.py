"""One small file per protocol or program. Each streams text or raises a classified fault."""
