"""RackInsert's own topics, in lock-step with a controller that echoes their stamps."""
