"""The latency that each program adds to a request, over sending it straight to the provider.

- A *warm* request repeats the one before it.
- A *growing* request adds one turn to the one before it, as an agent's requests do.
- A *forked* request has the history of the one before it under another first prompt.
- A *cold* request is a session that has not been seen. It shares only its instructions and its
  twelve rules with others.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median

from contender import Client, Programs, launch
from sessions import encode, generate, request, sized, steps_within
from upstream import Upstream

# A request's bytes, a threshold that it is over, and how many requests are timed.
SIZES = ((100_000, 16_000, 100), (1_000_000, 128_000, 60), (10_000_000, 128_000, 15))
KINDS = ("warm", "growing", "forked", "cold")
# A median below this many milliseconds is within the noise, and gives no ratio.
RESOLUTION = 0.01


def requests(kind: str, size: int, count: int) -> Iterator[bytes]:
    first = sized(size)
    length = len(steps_within(size, 1))
    steps = generate(1, length + count)
    for run in range(count):
        if kind == "warm":
            yield first
        elif kind == "growing":
            yield encode(request("anthropic", steps[: length + run]))
        elif kind == "forked":
            yield first.replace(b"@TASK@", b"%06d" % run)
        else:
            yield sized(size, seed=run + 2).replace(b"@TASK@", b"cold %d" % run)


def ratio(slower: float, faster: float) -> str:
    return f"{slower / faster:.1f}x" if faster >= RESOLUTION else "no ratio"


def latency(programs: Programs, upstream: Upstream) -> None:
    direct = Client(upstream.server_port)
    for size, threshold, count in SIZES:
        label = f"{size / 1e6:g} MB"
        with ExitStack() as stack:
            running = {
                name: stack.enter_context(launch(program, upstream, threshold))
                for name, program in programs.items()
            }
            for kind in KINDS:
                clients = {name: Client(proxy.port) for name, proxy in running.items()}
                added: dict[str, list[float]] = {name: [] for name in programs}
                for body in requests(kind, size, count + 1):
                    for name, client in clients.items():
                        # The first sending brings the body into the processor's cache.
                        base = min(direct.timed(body), direct.timed(body))
                        added[name].append(client.timed(body) - base)
                        running[name].wait_until_idle()
                # The first request opens the connection, and is what the others build on.
                report(f"{label}, {kind}", {name: times[1:] for name, times in added.items()})
            peaks = (f"{name} {it.mebibytes('VmHWM'):.0f} MiB" for name, it in running.items())
            print(f"{label}, peak memory: {', '.join(peaks)}")


def report(label: str, added: dict[str, list[float]]) -> None:
    piton, peer, relay = (median(added[name]) for name in ("Piton", "peer", "relay"))
    figures = (f"{name} {median(it):.2f} ({max(it):.1f})" for name, it in added.items())
    print(
        f"{label}: p50 (worst) in ms: {', '.join(figures)}; peer to Piton {ratio(peer, piton)};"
        f" Piton over the relay {piton - relay:+.2f} ms",
        flush=True,
    )
