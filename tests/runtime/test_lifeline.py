import subprocess
import sys

from served import on_linux, processor_seconds, until

OWNER = """
import subprocess, time
from fourlens.runtime import lifeline
with lifeline.process_group() as group:
    print(subprocess.Popen(["sleep", "99"], process_group=group).pid, flush=True)
    time.sleep(99)
"""


@on_linux
def test_a_group_ends_when_its_owner_is_killed():
    with subprocess.Popen([sys.executable, "-c", OWNER], stdout=subprocess.PIPE) as owner:
        member = int(owner.stdout.readline())
        assert processor_seconds(member) is not None
        owner.kill()
    until(lambda: processor_seconds(member) is None, 30)
