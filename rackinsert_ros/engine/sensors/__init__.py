"""The sensors that a trial may have. A new one is a file here, and an entry in `SENSORS`."""

from rackinsert_ros.engine.sensors.ground_truth import GroundTruth
from rackinsert_ros.engine.sensors.sensor import Sensor

SENSORS: list[type[Sensor]] = [GroundTruth]
