"""The commands that edit, rank, restore and refine a model."""
