"""Serve a scikit-learn-style class over tracker's JSON Lines protocol.

The only argument is the estimator: "package.module.Class" or "file.py:Class".
docs/own-models.md describes the protocol.
"""

from __future__ import annotations

import functools
import gc
import importlib
import importlib.util
import inspect
import json
import math
import os
import random
import sys
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from numpy.typing import NDArray

# A collection during the imports finds nothing to free, and slows them.
gc.disable()

try:
    import numpy as np
except ModuleNotFoundError:
    sys.exit(f"{sys.executable} has no NumPy; install it, or set TRACKER_PYTHON to a Python with the model's libraries")

Message = dict[str, Any]
MAX_TRACEBACK_FRAMES = 4


class ResultError(Exception):
    """A method of the estimator returned something other than real numbers."""


def detach_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Return the protocol's streams, and put them out of reach of Python and C code."""
    requests = os.fdopen(os.dup(0), "rb", buffering=1 << 16)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def load_factory(estimator: str) -> Callable[..., Any]:
    """Return the class or function that the key `estimator` names."""
    sys.path.insert(0, os.getcwd())
    module_name, _, attribute = estimator.rpartition(":" if ":" in estimator else ".")
    if module_name.endswith(".py"):
        path = os.path.abspath(module_name)
        sys.path.insert(0, os.path.dirname(path))
        module_name = os.path.basename(path).removesuffix(".py")
        if module_name in sys.modules:
            module_name += "_model"
        spec = importlib.util.spec_from_file_location(module_name, path)
        if spec is None or spec.loader is None:
            raise ImportError(f"cannot import {path}")
        module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    else:
        module = importlib.import_module(module_name)
    factory: Callable[..., Any] = getattr(module, attribute)
    return factory


def inspect_arguments(factory: Callable[..., Any]) -> Message:
    """List the constructor's arguments, following **kwargs into the base classes."""
    names: list[str] = []
    for constructor in getattr(factory, "__mro__", [factory, object])[:-1]:
        try:
            parameters = inspect.signature(constructor).parameters.values()
        except ValueError:  # an extension type has no signature
            break
        names += [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
        if not any(p.kind == p.VAR_KEYWORD for p in parameters):
            return {"arguments": names, "accepts_any_argument": constructor is not factory}
    return {"arguments": names, "accepts_any_argument": True}


def cache_sklearn_param_names() -> None:
    """Make scikit-learn inspect each class's constructor once.

    It otherwise does so five times for each tree of a forest, which is a sixth of a small fit.
    """
    base_class: Any = getattr(sys.modules.get("sklearn.base"), "BaseEstimator", None)
    method = getattr(base_class, "_get_param_names", None)
    if inspect.ismethod(method):
        get_cached_names: Callable[[type], list[str]] = functools.cache(method.__func__)
        base_class._get_param_names = classmethod(lambda estimator_class: list(get_cached_names(estimator_class)))


def describe_environment(estimator: str) -> str:
    """Return the versions of Python, of the estimator's package and of the numerical libraries in use."""
    versions = ["Python {}.{}.{}".format(*sys.version_info)]
    package = estimator.replace(":", ".").partition(".")[0]
    for name in sorted({package, "numpy", "scipy", "sklearn", "statsmodels", "torch", "jax", "keras", "xgboost"}):
        version = getattr(sys.modules.get(name), "__version__", None)
        if version is not None:
            versions.append(f"{name} {version}")
    return ", ".join(versions)


def read_request(line: bytes, requests: BinaryIO) -> Message:
    """Return the request on a line, with the arrays that follow it."""
    request: Message = json.loads(line)
    for name in ("X", "y"):
        if name in request:
            shape = request[name]["shape"]
            request[name] = np.frombuffer(requests.read(8 * math.prod(shape)), dtype="<f8").reshape(shape)
    return request


def write_reply(reply: Message, replies: BinaryIO) -> None:
    """Write a reply's line, and then its array if it has one."""
    arrays = {name: value for name, value in reply.items() if isinstance(value, np.ndarray)}
    shapes = {name: {"shape": array.shape} for name, array in arrays.items()}
    replies.write(b"".join([json.dumps(reply | shapes).encode(), b"\n", *(a.tobytes() for a in arrays.values())]))
    replies.flush()


def convert_result(result: Any) -> NDArray[np.float64]:
    """Return what a method gave as an array. A masked value becomes NaN."""
    if hasattr(result, "detach"):  # a PyTorch tensor
        result = result.detach().cpu()
    array = np.ma.filled(result.astype(float), np.nan) if hasattr(result, "filled") else np.asarray(result)
    if array.dtype.kind not in "fiub":
        raise ResultError(f"it returned {result!r:.80}; expected an array of real numbers")
    return array.astype("<f8")


def seed_global_generators(seed: int) -> None:
    """Make a fit that uses a global generator independent of the fits before it."""
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


class Server:
    """The state between requests: the training rows and the fitted estimator."""

    def __init__(self, estimator: str) -> None:
        self.estimator = estimator
        self.factory: Callable[..., Any]
        self.fitted: Any = None
        self.training_arrays: dict[str, NDArray[np.float64]] = {}

    def handle_request(self, request: Message) -> Message:
        """Return the reply to a request, without its id."""
        method = request["method"]
        if method == "start":
            return self.load_estimator()
        if method == "fit":
            return self.fit_estimator(request)
        result = getattr(self.fitted, method)(request["X"].copy())
        return {"values": convert_result(result)}

    def load_estimator(self) -> Message:
        """Import the estimator, and describe it."""
        self.factory = load_factory(self.estimator)
        cache_sklearn_param_names()
        gc.freeze()
        gc.enable()
        return {
            "environment": describe_environment(self.estimator),
            "options": ["binary", "keep"],
            **inspect_arguments(self.factory),
        }

    def fit_estimator(self, request: Message) -> Message:
        """Fit a new instance. It receives copies, since it may modify its arguments."""
        arrays = {name: request[name] for name in ("X", "y") if name in request}
        if "keep" in request:
            kept_rows = slice(*request["keep"])
            for name, new_rows in arrays.items():
                arrays[name] = np.concatenate([self.training_arrays[name][kept_rows], new_rows])
        self.training_arrays = arrays
        arguments = request["params"]
        if "seed" in request:
            arguments["random_state"] = request["seed"]
        seed_global_generators(request.get("seed", 0))
        self.fitted = None
        self.fitted = self.factory(**arguments)
        self.fitted.fit(*(array.copy() for array in arrays.values()))
        # A pipeline's loss curve is that of its last step.
        last_step = self.fitted.steps[-1][1] if hasattr(self.fitted, "named_steps") else self.fitted
        loss_curve = getattr(last_step, "loss_curve_", None)
        if loss_curve is None:
            return {}
        return {"loss_curve": np.array([float(loss) for loss in loss_curve], dtype="<f8")}


def format_exception(error: Exception) -> str:
    """Return the exception, then its innermost frames, without this machine's directories."""
    if isinstance(error, ResultError):
        return str(error)
    lines = [f"{type(error).__name__}: {error}"]
    if isinstance(error, (ModuleNotFoundError, FileNotFoundError)):
        lines[0] += "; list your own files in the key files, and install libraries in $TRACKER_PYTHON"
    frames = traceback.extract_tb(error.__traceback__)
    frames_of_model = [frame for frame in frames if frame.filename != __file__ and not frame.filename.startswith("<")]
    for frame in frames_of_model[-MAX_TRACEBACK_FRAMES:]:
        lines.append(f"  {os.path.basename(frame.filename)}:{frame.lineno}, in {frame.name}: {frame.line}")
    return "\n".join(lines)


def serve_requests() -> None:
    """Reply to each request until tracker closes the input."""
    requests, replies = detach_standard_streams()
    server = Server(sys.argv.pop())
    for line in requests:
        request = read_request(line, requests)
        try:
            reply = server.handle_request(request)
        except Exception as error:  # noqa: BLE001 - any exception fails only its run
            reply = {"error": format_exception(error)}
        reply["reply_to"] = request["id"]
        write_reply(reply, replies)


if __name__ == "__main__":
    serve_requests()
