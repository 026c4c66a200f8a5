"""Inline markup, handled in one way for every format."""
