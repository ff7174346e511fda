"""Model-written everyday questions, with generated records to ask them of. README.md says how to add some."""
