"""Finding past cases and ended sessions again: by their words, and by their machine."""
