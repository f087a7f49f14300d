"""The cases of docs/validation.md, which `scripts/validate.py` runs.

A case is a function that runs Motes through its Python package and returns a `Result`: named figures,
and the curves that show them. One that compares with published data takes the folder of that data.
"""
