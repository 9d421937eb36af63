"""The same job, written once for each program. Each module has `opened`, which yields `discuss`."""
