"""How alike two texts are, in any language and with no language model."""
