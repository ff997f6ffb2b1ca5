"""The topics, services and actions of Universal Robots' ROS 2 driver."""
