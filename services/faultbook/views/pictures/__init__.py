"""Charts and the network, as SVG. They load matplotlib, so a view imports them only to draw."""
