"""How far the plug has come, from the ground truth, and the rewards that follow from it."""

from typing import Literal

from rackinsert_ros.frames import FAULTS, Frame, TrialInfo
from rackinsert_ros.scoring.geometry import in_opening, measure
from rackinsert_ros.scoring.profile import Profile
from rackinsert_ros.scoring.seating import seating_in

RewardKind = Literal["dense", "sparse"]

_METRES_PER_RADIAN = 0.1
_ROUGHNESS_COST = 0.2  # a second, of too much force or of the robot touching a fixture


class Progress:
    """Follows one trial."""

    def __init__(self, info: TrialInfo, profile: Profile, first: Frame) -> None:
        self._info, self._profile = info, profile
        self._look(first)
        self._whole_way = max(self._way_left, self.geometry.socket_depth)

    def advance(self, frame: Frame, kind: RewardKind) -> float:
        """The reward for the period that led to `frame`."""
        before = self._way_left
        self._look(frame)
        if kind == "sparse":
            return float(self.inserted)
        rough = frame.off_limits or frame.forces.max() > self._profile.force_penalty.sustained
        return float(
            (before - self._way_left) / self._whole_way
            + self.inserted
            - self._faulted
            - rough * _ROUGHNESS_COST * self._info.task.control_period
        )

    def _look(self, frame: Frame) -> None:
        port = measure(frame.tip, frame.target.mouth, frame.target.bottom, self._info.oriented)
        self.geometry = port
        self._faulted = frame.ending is not None and frame.ending.reason in (*FAULTS, "damaged")
        is_within_walls = in_opening(frame.tip, frame.mouth, frame.bottom, self._info.opening)
        has_linked_up = None
        if "seated" in frame.effects:  # then the latch decides, once it has held
            has_linked_up = bool(frame.effects["seated"]) and frame.ending is not None
        seating = seating_in(port, self._profile, is_within_walls, has_linked_up)
        self.inserted = seating == "inserted" and not self._faulted
        # The way leads through the mouth, so depth gained beside the port is no progress.
        inside = port.axial_depth > 0 and port.lateral_error <= self._profile.lateral_tolerance
        to_mouth = port.lateral_error - port.axial_depth if inside else port.plug_port_distance
        self._way_left = to_mouth + port.socket_depth + _METRES_PER_RADIAN * (port.angle or 0.0)
