"""Answers as files that people send on: CSV, Excel, PDF, and the charts in them."""
