from importlib.util import find_spec

import pytest

from swarmlead import InputError, load_recording

collect_ignore = [] if find_spec("rclpy") else ["test_replay.py"]


@pytest.fixture
def read(tmp_path):
    """Load a file that holds this text."""

    def load(text, name="run.csv", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return load_recording(tmp_path / name, **options)

    return load


@pytest.fixture
def refused(read):
    """The message with which a file that holds this text is refused."""

    def message(*arguments, **options):
        with pytest.raises(InputError) as error:
            read(*arguments, **options)
        return str(error.value)

    return message
