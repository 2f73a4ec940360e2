"""Tables about alarms: what their codes mean, and when they came."""
