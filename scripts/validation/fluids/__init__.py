"""The cases for SPH."""
