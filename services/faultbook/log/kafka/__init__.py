"""The log on Apache Kafka, where the order of a partition decides every race."""
