"""The policies that turn stated numbers and confirmed repairs into the numbers in use.

A stream names its policy in an event, and must fold to the same numbers in every release. So
nothing in this package ever changes a number: a better rule gets a new name and a new module.
"""
