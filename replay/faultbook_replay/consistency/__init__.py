"""How well a model agrees with what technicians did and found."""
