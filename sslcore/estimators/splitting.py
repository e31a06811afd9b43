from sslcore.inputs.splitting import LabeledKFold, labeled_scorer  # noqa: F401
