"""Model-based diagnosis of devices, and the rules that diagnoses teach."""
