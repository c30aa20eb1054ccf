import os
import subprocess
import sys

import pytest

# It stops before the library loads, so no telemetry starts even if the test fails.
PROGRAM = """
import os, sys

class Stop:
    def find_spec(self, name, *_):
        if name == sys.argv[1]:
            print(os.environ.get(sys.argv[2]), flush=True)
            os._exit(0)

sys.meta_path.insert(0, Stop())
import workbench
__import__(sys.argv[1])
"""


@pytest.mark.parametrize(
    ("library", "switch"), [("onnxruntime", "ORT_DISABLE_TELEMETRY"), ("huggingface_hub", "HF_HUB_DISABLE_TELEMETRY")]
)
def test_a_librarys_telemetry_is_off_before_it_loads(library, switch):
    environment = {name: value for name, value in os.environ.items() if name != switch}
    assert subprocess.check_output([sys.executable, "-c", PROGRAM, library, switch], env=environment).strip() == b"1"
