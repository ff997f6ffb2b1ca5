"""The four nodes: simulator, controller, evaluator and recorder."""
