"""Each file here holds one kind of task: when it is opened, its prompt and its reader."""
