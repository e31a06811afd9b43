from sslcore.inputs.labels import UNLABELED, encode_labels, read_labels  # noqa: F401
