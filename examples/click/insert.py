"""Seats the plug through Click, with only numpy, pclick and its ZeroMQ.

    rackinsert click --suite nominal          # in one terminal
    python examples/click/insert.py           # in another

It trusts the socket's pose and ignores the force sensor, so it suits `nominal` and `random`.
"""

import argparse

import numpy as np
import pclick
import zmq

# The UR5e's Denavit-Hartenberg parameters: a, d and alpha of each link.
LINKS = (
    (0, 0.1625, np.pi / 2),
    (-0.425, 0, 0),
    (-0.3922, 0, 0),
    (0, 0.1333, np.pi / 2),
    (0, 0.0997, -np.pi / 2),
    (0, 0.0996, 0),
)


def transform(position, rpy):
    """A 4x4 matrix. Click's angles turn about the fixed axes x, y and z, in that order."""
    (cr, cp, cy), (sr, sp, sy) = np.cos(rpy), np.sin(rpy)
    matrix = np.eye(4)
    matrix[:3, 3] = position
    matrix[:3, :3] = (
        np.array([[cy, -sy, 0], [sy, cy, 0], [0, 0, 1]])
        @ np.array([[cp, 0, sp], [0, 1, 0], [-sp, 0, cp]])
        @ np.array([[1, 0, 0], [0, cr, -sr], [0, sr, cr]])
    )
    return matrix


def pose_of(entry):
    position, rpy = entry.objectSensors
    return transform(list(position.position.arr), list(rpy.rpy.arr))


def link_frames(angles):
    """The base, which is the world turned by half a turn, and then each link."""
    frames = [transform((0, 0, 0), (0, 0, np.pi))]
    for (a, d, alpha), angle in zip(LINKS, angles, strict=True):
        origin = (a * np.cos(angle), a * np.sin(angle), d)
        frames.append(frames[-1] @ transform(origin, (alpha, 0, angle)))
    return np.array(frames)


def solve(goal, grasp, angles):
    """Joint angles near `angles` that put the plug at `goal`, by Newton's method."""
    for _ in range(20):
        frames = link_frames(angles)
        plug = frames[-1] @ grasp
        turn = np.cross(plug[:3, :3].T, goal[:3, :3].T).sum(axis=0) / 2
        error = np.concatenate((goal[:3, 3] - plug[:3, 3], turn))
        if np.linalg.norm(error) < 1e-7:
            break
        axes, origins = frames[:-1, :3, 2], frames[:-1, :3, 3]
        jacobian = np.hstack((np.cross(axes, plug[:3, 3] - origins), axes)).T
        angles = angles + np.clip(np.linalg.solve(jacobian, error), -0.3, 0.3)
    return angles


def ease(seconds, time_step):
    """A minimum-jerk ramp from 0 to 1."""
    t = np.linspace(0, 1, round(seconds / time_step) + 1)[1:]
    return t**3 * (10 - 15 * t + 6 * t**2)


def plan(sensors, time_step):
    """Joint angles for each step: to 10 mm above the mouth, down the socket's axis, and rest."""
    start = np.array(sensors.objects["robot"].angleSensors)
    grasp = np.linalg.inv(link_frames(start)[-1]) @ pose_of(sensors.objects["plug"])
    socket = sensors.objects["socket"]
    mouth = pose_of(socket)
    depth = np.linalg.norm(list(socket.sensors["bottom"].sensor[0].position.arr) - mouth[:3, 3])

    def at(axial):
        return mouth @ transform((0, 0, axial), (0, 0, 0))

    angles = solve(at(-0.01), grasp, start)
    for share in ease(2.5, time_step):
        yield start + share * (angles - start)
    yield from [angles] * round(0.3 / time_step)
    for share in ease(1.5, time_step):
        angles = solve(at(-0.01 + share * (depth + 0.0095)), grasp, angles)
        yield angles
    yield from [angles] * round(0.2 / time_step)


class Client(pclick.Client):
    """Gives up on a server that has gone, where pclick's own client would wait for ever.

    It watches the connection and not the clock, since a server that is paused, or is moving a real
    arm to its start, may rightly take minutes to answer.
    """

    def __init__(self, addr, timeout):
        super().__init__()
        milliseconds = round(timeout * 1000)
        self.socket.linger = 1000  # ms; without it, exit hangs if the server has already gone
        self.socket.heartbeat_ivl = 1000  # ms; a pulled cable closes no connection
        self.socket.heartbeat_timeout = milliseconds
        self.events = self.socket.get_monitor_socket(zmq.EVENT_CONNECTED | zmq.EVENT_DISCONNECTED)
        self.connect(addr)
        if not self.events.poll(milliseconds):
            raise SystemExit(f"no server on {addr} after {timeout:g} s; start `rackinsert click`")
        self.events.recv_multipart()  # connected, so the next event is the connection's end

    def ask(self, message):
        self.send(message)
        zmq.select([self.socket, self.events], [], [])
        reply = self.recv(block=False)
        if reply is None:
            raise SystemExit("the server has gone")
        if reply.messageType == pclick.ErrorMessageType:
            raise SystemExit(reply.errormessage)
        return reply


def run_trial(client, time_step):
    sensors = client.ask(pclick.MessageFactory.create_sensorrequestmessage())
    for angles in plan(sensors, time_step):
        control = pclick.MessageFactory.create_controlmessage()
        control.objects["robot"].values.extend(angles)
        if client.ask(control).messageType == pclick.ResetMessageType:
            return  # the server has ended the trial, and drawn the next
    client.ask(pclick.MessageFactory.create_resetmessage())


def main():
    parser = argparse.ArgumentParser(description="Seat the plug through Click.")
    parser.add_argument("--addr", default="tcp://127.0.0.1:5555")
    parser.add_argument("--trials", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=20, help="seconds to wait for a server")
    arguments = parser.parse_args()

    client = Client(arguments.addr, arguments.timeout)
    handshake = client.ask(pclick.MessageFactory.create_handshake_init())
    for _ in range(arguments.trials):
        run_trial(client, handshake.simSettings.timeStep)
    client.send(pclick.MessageFactory.create_errormessage())  # the server saves its run and exits
    client.stop()


if __name__ == "__main__":
    main()
