"""Measures Piton's proxy beside CliffCompaction and a plain relay, on seeded sessions.

    python3 benches/proxy/compare.py PITON CLIFF SOCAT [SUITE...]

CLIFF comes from `pip install cliffcompaction==0.1.0`. The suites are survival, cost, latency,
throughput and concurrency.
"""

from __future__ import annotations

import json
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from contender import Client, Programs, launch
from latency import latency
from sessions import RULES, Step, encode, generate, request, sized
from upstream import PATHS, Json, Upstream

CACHE_READ, CACHE_WRITE = 0.1, 1.25
LATEST_TASK = "Leave the build for now and add a discount field to the cart."
STREAMS = 1000


def play(port: int, upstream: Upstream, dialect: str, steps: list[Step]) -> Iterator[Json]:
    """For each step: what was forwarded, its cost in tokens, and whether it broke the cache."""
    client, before = Client(port), list[bytes]()
    for count in range(1, len(steps) + 1):
        client.timed(encode(request(dialect, steps[:count])), dialect)
        body = json.loads(upstream.last, object_hook=without_markers)
        fixed = [body.get(key) for key in ("tools", "system", "instructions")]
        units = [encode(unit) for unit in [fixed, *(body.get("messages") or body["input"])]]
        pairs = enumerate(zip(before, units, strict=False))
        shared = next((at for at, (a, b) in pairs if a != b), min(len(before), len(units)))
        cached, fresh = (sum(map(len, part)) / 4 for part in (units[:shared], units[shared:]))
        cost = CACHE_READ * cached + CACHE_WRITE * fresh
        yield {"text": b"".join(units).decode(), "cost": cost, "is_cut": shared < len(before)}
        before = units


def without_markers(value: Json) -> Json:
    return {key: field for key, field in value.items() if key != "cache_control"}


def survival(programs: Programs, upstream: Upstream) -> None:
    """Twelve statements and a change of task, all said before the first cut."""
    wanted = [*(rule for group in RULES.values() for rule in group), LATEST_TASK]
    steps = generate(1, 1500)
    steps[25].answer = LATEST_TASK
    steps = steps[:26] + [step for step in steps[26:] if step.tool]
    for name in ("Piton", "peer"):
        for dialect in PATHS:
            kept = []
            with launch(programs[name], upstream, 24_000) as proxy:
                for sent in play(proxy.port, upstream, dialect, steps):
                    if sent["is_cut"]:
                        kept.append(sum(words in sent["text"] for words in wanted))
                    if len(kept) == 50:
                        break
            print(f"{name}, {dialect}: of 13, after 1, 5, 50 cuts:", kept[0], kept[4], kept[49])


def cost(programs: Programs, upstream: Upstream) -> None:
    def total(port: int, dialect: str) -> float:
        runs = [play(port, upstream, dialect, generate(seed, 300)) for seed in (1, 2)]
        return float(sum(sent["cost"] for run in runs for sent in run))

    for dialect in PATHS:
        direct = total(upstream.server_port, dialect)
        for threshold in (16_000, 64_000, 128_000):
            shares = {}
            for name in ("Piton", "peer"):
                with launch(programs[name], upstream, threshold) as proxy:
                    shares[name] = round(total(proxy.port, dialect) / direct, 3)
            print(f"{dialect}, threshold {threshold}: cost against no proxy {shares}")


def throughput(programs: Programs, upstream: Upstream) -> None:
    """64 sessions of 1 MB, each sending its request four times; the median of five runs."""
    body = sized(1_000_000)
    bodies = [body.replace(b"@TASK@", b"%06d" % session) for session in range(64)]

    def rate(port: int, each: int) -> float:
        def session(body: bytes) -> list[float]:
            client = Client(port)
            return [client.timed(body) for _ in range(each)]

        began = time.perf_counter()
        with ThreadPoolExecutor(len(bodies)) as pool:
            return sum(map(len, pool.map(session, bodies))) / (time.perf_counter() - began)

    for name, program in programs.items():
        with launch(program, upstream, 128_000) as proxy:
            idle = proxy.mebibytes("VmRSS")
            rate(proxy.port, 1)
            rates = [rate(proxy.port, 4) for _ in range(5)]
            memory = f"{idle:.0f} MiB idle, peak {proxy.mebibytes('VmHWM'):.0f} MiB"
            print(f"{name}: {median(rates):.0f} requests a second; {memory}")


def concurrency(programs: Programs, upstream: Upstream) -> None:
    small = encode(request("anthropic", generate(1, 2)))
    large = [sized(10_000_000, seed) for seed in range(5)]
    for name in ("Piton", "peer"):
        with launch(programs[name], upstream, 128_000) as proxy, ThreadPoolExecutor() as pool:
            client, times = Client(proxy.port), []
            client.timed(small)
            for body in large:
                job = pool.submit(Client(proxy.port).timed, body)
                while not job.done():
                    times.append(client.timed(small))
            figures = f"p50 {median(times):.1f} ms, worst {max(times):.0f} ms"
            print(f"{name}: a small request beside cold ones of 10 MB: {figures}")

    with launch(programs["Piton"], upstream, 128_000) as proxy:
        clients = [Client(proxy.port) for _ in range(STREAMS)]
        for client in clients:
            client.request("POST", PATHS["anthropic"], small, {"x-hold": "1"})
        replies = [client.getresponse() for client in clients]
        opened = sum(reply.readline().startswith(b"data:") for reply in replies)
        memory = proxy.mebibytes("VmRSS")
        upstream.release.set()
        ended = sum(b"data:" in reply.read() for reply in replies)
        print(f"Piton: {opened} streams open at once in {memory:.0f} MiB; {ended} ended whole")


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    paths = (Path(argument).absolute() for argument in sys.argv[1:4])
    programs = dict(zip(("Piton", "peer", "relay"), paths, strict=True))
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for suite in (survival, cost, latency, throughput, concurrency):
        if suite.__name__ in sys.argv[4:] or len(sys.argv) == 4:
            suite(programs, Upstream())


if __name__ == "__main__":
    main()
