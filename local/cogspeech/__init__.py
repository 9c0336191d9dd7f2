"""Dementia assessment from picture-description speech."""

__version__ = "0.2.0"
