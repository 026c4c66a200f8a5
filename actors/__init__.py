"""The workers. Each is a plain class: Ray and the in-process path both instantiate it."""
