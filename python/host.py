"""The child process that runs one plug-in file for Cloudtick."""

import faulthandler
import os
import signal
import sys
import threading
import time
import traceback

WIRE_DESCRIPTOR = 3
HERE = os.path.dirname(os.path.abspath(__file__))

try:
    from google.protobuf.message_factory import GetMessageClass  # noqa: F401
except ImportError:
    sys.exit(f'Python plug-ins need protobuf 4.22 or later. Run: {sys.executable} -m pip install --upgrade protobuf')

from cloudtick.policies import Misuse, Policy, functions_in, offer, run_module
from cloudtick.wire import Wire


def end_with_parent(parent):
    """A closed wire ends us only between calls, and a plug-in may be stuck in one."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def explain(error):
    """The traceback, without the frames of this host."""
    if isinstance(error, Misuse):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(HERE + os.sep)]
    *place, cause = traceback.format_exception_only(type(error), error)
    return "".join([cause, *place, *traceback.format_list(frames)]).rstrip()


def serve(wire):
    code = None
    policies = {}
    while True:
        call = wire.receive()
        for instance in call.ended:
            policies.pop(instance, None)
        kind = call.WhichOneof("body")
        try:
            if kind == "load":
                sys.path.append(os.path.dirname(call.load.path))
                code = compile(call.load.source, call.load.path, "exec")
                functions = functions_in(run_module(code))
                wire.send(offered={"policies": [offer(*key, function) for key, function in functions.items()]})
            elif kind == "create":
                policies[call.instance] = Policy(wire, code, call.create)
                wire.send()
            else:
                wire.send(**getattr(policies[call.instance], kind)(getattr(call, kind)))
        except Exception as error:
            wire.send(failure=explain(error))


if __name__ == "__main__":
    os.set_inheritable(WIRE_DESCRIPTOR, False)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A crash in native code, or the signal that ends a hang, prints where the plug-in was.
    faulthandler.enable(all_threads=False)
    faulthandler.register(signal.SIGTERM, all_threads=False, chain=True)
    threading.Thread(target=end_with_parent, args=(os.getppid(),), daemon=True).start()
    serve(Wire(WIRE_DESCRIPTOR))
