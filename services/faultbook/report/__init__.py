"""The report for a plant manager, and the pictures that the pages share with it, as SVG text."""
