# `default`, without the penalties that AIC does not have. docs/scoring.md explains each key.
extends: default
force_penalty: {peak: null}
retry_penalty: 0.0
false_claim_penalty: 0.0
