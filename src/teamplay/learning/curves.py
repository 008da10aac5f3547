"""Learning curves in TensorBoard's format."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tensorboardX.proto.event_pb2 import Event
from tensorboardX.proto.summary_pb2 import Summary
from tensorboardX.record_writer import RecordWriter

EVENTS_FILE = "events.out.tfevents.0.teamplay"
TAGS = {
    "validation": "score/validation",
    "training": "score/training",
    **{name: f"ppo/{name}" for name in ("policy", "value", "entropy", "imitation", "divergence")},
}


def write_events(path: Path, curve: Sequence[Mapping[str, Any]]) -> None:
    """The events carry no clock time or host name, so the same training gives the same bytes."""
    writer = RecordWriter(str(path))
    writer.write(Event(file_version="brain.Event:2").SerializeToString())
    for row in curve:
        values = [
            Summary.Value(tag=tag, simple_value=row[key]) for key, tag in TAGS.items() if row.get(key) is not None
        ]
        writer.write(Event(step=row["steps"], summary=Summary(value=values)).SerializeToString())
    writer.close()
