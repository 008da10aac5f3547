"""Learning curves in TensorBoard's format."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

EVENTS_FILE = "events.out.tfevents.0.teamplay"
TAGS = {
    "validation": "score/validation",
    "training": "score/training",
    **{name: f"ppo/{name}" for name in ("policy", "value", "entropy", "imitation", "divergence")},
}


def append_events(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """The events carry no clock time or host name, so the same training gives the same bytes."""
    with path.open("ab") as file:
        writer = RecordWriter(file)
        if not file.tell():
            writer.write(Event(file_version="brain.Event:2").SerializeToString())
        for row in rows:
            values = [
                Summary.Value(tag=tag, simple_value=row[key]) for key, tag in TAGS.items() if row.get(key) is not None
            ]
            writer.write(Event(step=row["steps"], summary=Summary(value=values)).SerializeToString())
