"""The rack's baseline, which feels its way in under impedance control.

docs/baselines.md explains the strategy. It works in the frame of the estimated socket.
"""

import functools
import itertools
import math
from collections import deque
from collections.abc import Generator, Iterator
from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat, PositiveFloat

from rackinsert_ros.config import Config, find_config, read_yaml, validate
from rackinsert_ros.contract import Command, Observation, Task
from rackinsert_ros.control.interpolation import blend
from rackinsert_ros.control.plug_frame import PlugFrame
from rackinsert_ros.vectors import Vector, add, subtract

X, Y, Z = range(3)
_STIFF = (8000.0, 8000.0, 8000.0, 400.0, 400.0, 100.0)  # in free air
_AXIAL_STIFFNESS = 2000.0
_INSERT_STIFFNESS, _SINK_STIFFNESS = 1000.0, 200.0  # sideways
_GAP = 0.0012  # m, that the plug keeps from where the rim may be
_PEAK_TO_MEAN = 15 / 8  # of the speed in a minimum-jerk move
_SETTLE_TIME, _WEIGH_TIME = 0.3, 0.2  # s
_MAX_WEIGHINGS = 12
_REST_TRAVEL, _REST_TURN = 0.00015, 0.0005  # m and rad in one weighing
_YIELD_TIME = 0.1  # s, in which the target gives way to where the walls hold the plug
_STALL_TIME, _STALL_TRAVEL = 0.12, 0.0002  # less than this many m in this many s is a stall
_LATCH_ZONE = 0.0022  # m before the bottom, within which a stall may be the latch
_TORQUE_SMOOTHING = 0.15  # s
_MAX_ASSIST = 0.25  # N m
_TORQUE_FLOOR, _MAX_TRIM = 0.1, 2.0  # N m: what counts as pressing on the walls; a joint's friction
_JAM_TIME = 2.0  # s of a stall, after which it starts again
_PUSH_RATE, _FRICTION_RATE = 40.0, 10.0  # N/s
_ZERO = (0.0, 0.0, 0.0)

# A step yields its stage's name once a tick, having moved the target. Some return if they worked.
Step = Iterator[str]
Attempt = Generator[str, None, bool]


class Parameters(Config):
    position_error: PositiveFloat
    depth_error: PositiveFloat | None = None
    approach_speed: PositiveFloat
    touch_speed: PositiveFloat
    search_speed: PositiveFloat
    search_pitch: PositiveFloat
    insert_speed: PositiveFloat
    press_force: PositiveFloat
    drag_force: PositiveFloat
    search_stiffness: PositiveFloat
    search_turn_stiffness: PositiveFloat
    turn_stiffness: PositiveFloat
    wiggle_torque: NonNegativeFloat
    wiggle_frequency: PositiveFloat
    jam_force: PositiveFloat
    turn_yield: Annotated[float, Field(ge=0, le=1)]
    retry_roll: NonNegativeFloat
    torque_gain: NonNegativeFloat
    trim_rate: NonNegativeFloat
    sink_force: PositiveFloat
    dip_depth: PositiveFloat
    entry_depth: PositiveFloat


@functools.cache
def _defaults() -> dict[str, Any]:
    return read_yaml(find_config("tactile", "controllers"))


class Tactile:
    """Its parameters, and their defaults, are in `config/controllers/tactile.yaml`."""

    def __init__(self, **parameters: Any) -> None:
        self._set = validate(Parameters, _defaults() | parameters, "tactile controller")

    def reset(self, task: Task) -> None:
        self._task, self._period = task, task.control_period
        self._steps: Step | None = None
        self._stiffness: tuple[float, ...] = _STIFF
        self._cable_force = self._cable_torque = _ZERO  # what it exerts against the cable
        self._turning_torque = self._felt_torque = self._trim = _ZERO
        self._depths: deque[float] = deque(maxlen=self._ticks(_STALL_TIME) + 1)

    def act(self, observation: Observation) -> Command:
        if self._steps is None:
            self._plug = PlugFrame(self._task, observation)
            self._steps = self._sequence()
        plug = self._plug
        plug.feel(observation)
        self._observation = observation
        self._depths.append(plug.tip[Z])
        stage = next(self._steps)
        return Command(
            tcp_pose=plug.target(),
            stiffness=self._stiffness,
            wrench=self._cable_force + add(self._cable_torque, self._turning_torque),
            stage=stage,
            log={"depth": plug.tip[Z]},
        )

    def _sequence(self) -> Step:
        margin = self._set.position_error + _GAP
        depth_error = self._set.depth_error or self._set.position_error
        for attempt in itertools.count():
            roll = (0, 1, -1)[attempt % 3] * self._set.retry_roll  # a flat rim tells nothing of it
            yield from self._approach((0, 0, -margin), (0, 0, roll))
            yield from self._weigh_cable()
            if (yield from self._touch_down(depth_error + _GAP)):
                rim = self._plug.tip[Z]
                is_in = yield from self._search(rim, attempt)
            else:
                rim, is_in = -depth_error, True
            if is_in and (yield from self._insert(rim)):
                yield from itertools.repeat("SUCCESS")
            yield from self._withdraw(rim - _GAP)

    def _approach(self, hover: Vector, turn: Vector) -> Step:
        plug, self._stiffness = self._plug, _STIFF
        start, start_turn = plug.tip, plug.tip_turn
        distance = max(math.dist(start, hover), 0.2 * math.dist(start_turn, turn))
        ticks = self._ticks(max(0.3, _PEAK_TO_MEAN * distance / self._set.approach_speed))
        for tick in range(ticks):
            share = blend((tick + 1) / ticks)
            plug.position = add(start, subtract(hover, start), share)
            plug.turn = add(start_turn, subtract(turn, start_turn), share)
            yield "APPROACH"

    def _weigh_cable(self) -> Step:
        """The springs' stretch at rest is the cable's pull; the sensor mixes that with its bias."""
        plug, ticks = self._plug, self._ticks(_WEIGH_TIME)
        yield from itertools.repeat("HOVER", self._ticks(_SETTLE_TIME))
        for _ in range(_MAX_WEIGHINGS):  # a heavy arm takes longer to come to rest
            force, torque = self._cable_force, self._cable_torque
            start, start_turn, readings = plug.tip, plug.tip_turn, []
            for _ in range(ticks):
                readings.append(self._observation)
                force = add(force, subtract(plug.position, plug.tip), _STIFF[0] / ticks)
                x, y, z = subtract(plug.turn, plug.tip_turn)
                torque = add(torque, (x * _STIFF[3], y * _STIFF[4], z * _STIFF[5]), 1 / ticks)
                yield "HOVER"
            travel, turn = math.dist(start, plug.tip), math.dist(start_turn, plug.tip_turn)
            if travel < _REST_TRAVEL and turn < _REST_TURN:
                break
        self._cable_force, self._cable_torque = force, torque
        plug.tare(readings)

    def _touch_down(self, limit: float) -> Attempt:
        """Move in until the plug rests on something, or is at the depth `limit`."""
        plug, settings = self._plug, self._set
        self._soften(settings.search_stiffness, settings.search_turn_stiffness)
        while plug.tip[Z] < limit:
            is_pressing = self._push(settings.touch_speed, settings.press_force)
            if is_pressing and self._is_stalled():
                if -plug.force[Z] > settings.press_force / 2:
                    return True
                # Nothing is felt, so it is the arm's own friction that holds it back.
                self._cable_force = add(self._cable_force, (0, 0, _FRICTION_RATE), self._period)
            yield "TOUCH"
        return False

    def _search(self, rim: float, attempt: int) -> Attempt:
        """Drag the plug over the rim, in a spiral, until it drops into the opening."""
        plug, settings = self._plug, self._set
        leash = settings.drag_force / settings.search_stiffness
        angle = radius = 0.0
        level = rim  # the plug's depth before its latest dip
        while radius < math.sqrt(2) * settings.position_error + leash / 2:
            level = min(level, plug.tip[Z])
            if plug.tip[Z] > level + settings.dip_depth:
                yield from self._sink(rim + settings.entry_depth)
                level = plug.tip[Z]
            if plug.tip[Z] > rim + settings.entry_depth:
                return True
            angle += settings.search_speed * self._period / max(radius, 1.5 * settings.search_pitch)
            radius = settings.search_pitch * angle / math.tau
            heading = (-1) ** attempt * angle + 2 * attempt  # each attempt goes another way
            x = radius * math.cos(heading) - plug.tip[X]
            y = radius * math.sin(heading) - plug.tip[Y]
            share = min(1.0, leash / max(math.hypot(x, y), 1e-9))
            plug.position = (plug.tip[X] + share * x, plug.tip[Y] + share * y, plug.position[Z])
            self._push(settings.insert_speed, settings.press_force)
            yield "SEARCH"
        return False

    def _sink(self, limit: float) -> Step:
        """Stop dragging, which pins a plug to the chamfer, and let it slide in."""
        plug, settings = self._plug, self._set
        self._soften(_SINK_STIFFNESS, settings.turn_stiffness)
        for tick in itertools.count():
            has_stopped = tick > self._ticks(_STALL_TIME) and self._is_stalled(_STALL_TRAVEL / 4)
            if has_stopped or plug.tip[Z] > limit:
                break
            plug.position = (plug.tip[X], plug.tip[Y], plug.position[Z])
            self._push(settings.insert_speed, settings.sink_force)
            yield "SEARCH"
        self._soften(settings.search_stiffness, settings.search_turn_stiffness)

    def _insert(self, rim: float) -> Attempt:
        """Push in, giving way to the walls. Where the plug sticks, push harder and wiggle it."""
        plug, settings, task = self._plug, self._set, self._task
        self._soften(_INSERT_STIFFNESS, self._set.turn_stiffness)
        most = 1.3 * (task.mating_force or 0.0) + 2 * settings.press_force
        most = min(most, 0.7 * (task.damage_force or math.inf))
        force, stalled = settings.press_force + 4, 0.0
        for tick in itertools.count():
            self._give_way()
            is_near_bottom = plug.tip[Z] > rim + task.socket_depth - _LATCH_ZONE
            speed = settings.touch_speed if is_near_bottom else settings.insert_speed
            is_pressing = self._push(speed, force)
            is_stalled = is_pressing and self._is_stalled()
            stalled = stalled + self._period if is_stalled else 0.0
            if is_stalled or (is_pressing and is_near_bottom):
                limit = most if is_near_bottom else min(most, settings.jam_force)
                force = min(force + _PUSH_RATE * self._period, limit)
            self._help_to_turn(tick, is_stalled)
            if stalled > _JAM_TIME:
                self._turning_torque = self._trim = _ZERO
                # On the rack the trial would have ended by now, were the plug seated.
                return is_near_bottom and task.mating_force is None
            yield "INSERT"
        return False

    def _withdraw(self, height: float) -> Step:
        plug = self._plug
        self._soften(_INSERT_STIFFNESS, self._set.turn_stiffness)
        for tick in itertools.count():
            if plug.tip[Z] < height:
                break
            self._give_way()
            self._help_to_turn(tick, self._is_stalled())
            depth = plug.position[Z] - self._set.insert_speed * self._period
            leash = 3 * self._set.press_force / _AXIAL_STIFFNESS
            plug.position = (plug.position[X], plug.position[Y], max(depth, plug.tip[Z] - leash))
            yield "RETRY"
        self._turning_torque = self._trim = _ZERO

    def _soften(self, sideways: float, turning: float) -> None:
        self._stiffness = (
            sideways,
            sideways,
            _AXIAL_STIFFNESS,
            turning,
            turning,
            self._set.turn_stiffness,
        )

    def _push(self, speed: float, force: float) -> bool:
        """Move the target in, but only until it pulls with `force`. True if it is that far."""
        plug = self._plug
        depth, deepest = (
            plug.position[Z] + speed * self._period,
            plug.tip[Z] + force / _AXIAL_STIFFNESS,
        )
        plug.position = (plug.position[X], plug.position[Y], min(depth, deepest))
        return depth >= deepest

    def _give_way(self) -> None:
        plug, share = self._plug, min(self._period / _YIELD_TIME, 1.0)
        x, y, _ = add(plug.position, subtract(plug.tip, plug.position), share)
        plug.position = (x, y, plug.position[Z])
        plug.turn = add(plug.turn, subtract(plug.tip_turn, plug.turn), share * self._set.turn_yield)

    def _help_to_turn(self, tick: int, is_stuck: bool) -> None:
        """The arm is heavy, so turn it the way that the walls push. Wiggle a plug that is stuck."""
        settings, share = self._set, min(self._period / _TORQUE_SMOOTHING, 1.0)
        self._felt_torque = add(
            self._felt_torque, subtract(self._plug.torque, self._felt_torque), share
        )
        felt = max(math.hypot(*self._felt_torque), 1e-9)
        assist = add(_ZERO, self._felt_torque, min(settings.torque_gain, _MAX_ASSIST / felt))
        if is_stuck:  # the help then keeps growing, as it must against friction in the joints
            growth = settings.trim_rate * self._period * max(1 - _TORQUE_FLOOR / felt, 0.0)
            trim = add(self._trim, self._felt_torque, growth)
            self._trim = add(_ZERO, trim, _MAX_TRIM / max(math.hypot(*trim), _MAX_TRIM))
        else:
            self._trim = add(_ZERO, self._trim, 1 - share)
        assist = add(assist, self._trim)
        phase = math.tau * settings.wiggle_frequency * tick * self._period
        wiggle = (math.cos(phase), math.sin(phase), 0.5 * math.sin(0.7 * phase))
        self._turning_torque = add(assist, wiggle, settings.wiggle_torque * is_stuck)

    def _is_stalled(self, travel: float = _STALL_TRAVEL) -> bool:
        return abs(self._depths[-1] - self._depths[0]) < travel

    def _ticks(self, duration: float) -> int:
        return max(1, round(duration / self._period))
