"""The validation cases for walls, vortices, waves, bodies, open flows and drops.

Each is a function that runs Motes through its Python package and returns named figures. Those that
compare with an experiment take the folder of its data, which docs/methods/fluid-validation.md
describes.
"""
