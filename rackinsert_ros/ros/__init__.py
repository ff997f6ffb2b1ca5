"""The ROS 2 nodes, and what starts them. docs/ros.md describes their topics and services."""
