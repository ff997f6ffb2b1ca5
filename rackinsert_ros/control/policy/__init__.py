"""Runs policies of `RackInsert-v1` as controllers. Nothing here needs Gymnasium or torch."""
