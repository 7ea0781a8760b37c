"""The CRFsuite backend, after Liu and Chang."""
