"""What a scheduler sees and does."""

from dataclasses import dataclass, fields
from typing import Optional

from .wire import read_column, read_rows


@dataclass(eq=False)
class Task:
    """An instance of a task. Its id is given to another once it has ended."""

    id: int
    submit_ms: float
    estimate_ms: float
    cpu_millis: int
    memory_mib: int = 0
    gpu_millis: int = 0
    disk_mib: int = 0
    priority: int = 3
    user: int = 0
    job_type: int = 0
    path_ms: float = 0
    qos: tuple = ()
    start_ms: Optional[float] = None
    node: Optional[int] = None


@dataclass(frozen=True)
class Resources:
    cpu_millis: int
    memory_mib: int
    gpu_millis: int
    disk_mib: int


@dataclass(frozen=True)
class Node:
    id: int
    group: int
    speed: float
    capacity: Resources
    free: Resources


def _picked(kind, row):
    return kind(**{field.name: row[field.name] for field in fields(kind) if field.name in row})


class Cluster:
    def __init__(self, wire, waiting, running):
        self._wire = wire
        self._waiting = waiting
        self._running = running
        self._now_ms = 0
        # Sizes that need not be asked about again, which saves most round trips on a full cluster.
        self._no_room = set()

    def try_start(self, task, node=None):
        """Starts a waiting task on the node, or where the scenario's placement chooses. False if there is no room."""
        self._require(task, self._waiting, "waiting")
        node_id = -1 if node is None else node.id
        size = (node_id, task.cpu_millis, task.memory_mib, task.gpu_millis, task.disk_mib, task.qos)
        if size in self._no_room:
            return False
        answer = self._ask(request=task.id, start_on=node_id)
        if answer.started:
            self._running[task.id] = self._waiting.pop(task.id)
            task.start_ms = self._now_ms
            task.node = None if answer.node < 0 else answer.node
        elif answer.no_room:
            self._no_room.add(size)
        return answer.started

    def stop(self, task):
        """Preempts a running task. It loses its progress and waits again, at the back."""
        self._require(task, self._running, "running")
        self._ask(request=task.id, stop=True)
        self._no_room.clear()
        self._waiting[task.id] = self._running.pop(task.id)
        task.start_ms = task.node = None

    def reject(self, task):
        """Turns a waiting task away for good."""
        self._require(task, self._waiting, "waiting")
        self._ask(request=task.id, reject=True)
        del self._waiting[task.id]

    def wake_at(self, time_ms):
        """Asks to be called then, even if nothing changes. It holds until the next call."""
        self._ask(wake_at_ms=time_ms)

    def running(self):
        """The running tasks, in order of start."""
        return list(self._running.values())

    def nodes(self):
        """The nodes that take tasks, as they are at this moment."""
        answer = self._ask(list_nodes=True)
        return [
            Node(row["id"], row["group"], row["speed"], _picked(Resources, row), _picked(Resources, free))
            for row, free in zip(read_rows(answer.capacity), read_rows(answer.free))
        ]

    def begin(self, turn):
        """Takes in a SchedulerTurn, and returns the function's arguments."""
        self._now_ms = turn.now_ms
        self._no_room.clear()
        ended = [self._running.pop(id) for id in read_column(turn.ended.id) if id in self._running]
        if turn.submitted.count:
            qos = list(zip(*map(read_column, turn.submitted.qos)))
            for at, row in enumerate(read_rows(turn.submitted)):
                self._waiting[row["id"]] = _picked(Task, {**row, "qos": qos[at] if qos else ()})
        return {"waiting": list(self._waiting.values()), "cluster": self, "now_ms": turn.now_ms, "ended": ended}

    def _ask(self, **call):
        self._wire.send(cluster=call)
        return self._wire.receive().answer

    @staticmethod
    def _require(task, tasks, phase):
        if tasks.get(task.id) is not task:
            raise ValueError(f"task {task.id} is not {phase}")
