"""The figures of the paper that introduced the split-control lander."""

import math

from teamplay.games.protocol import Finding, Published

METHODS = ("ccp", "pbt", "fcp", "marl")

PUBLISHED = Published(
    source="Simmons, De Ath and Everson (arXiv:2610.31726)",
    caveat="The comparison is rough: the paper takes penalties from landings, and their sizes are unknown.",
    pools=METHODS,
    findings=(
        Finding("score", ("ccp", "ccp"), (203.4,)),
        Finding("overall", ("ccp",), (250.8,)),
        Finding("overall", ("pbt",), (251.7,)),
        Finding("overall", ("fcp",), (244.4,)),
        Finding("overall", ("marl",), (227.7,)),
        Finding("away", ("ccp",), (63.2,), sign=1),
        Finding("away", ("pbt",), (-34.9,), sign=-1),
        Finding("away", ("fcp",), (-47.6,), sign=-1),
        Finding("away", ("marl",), (-19.9,), sign=0),
        Finding("unconstrained", ("ccp", "pbt"), (-4.5, -11.4, 1.9), sign=0),
        Finding("unconstrained", ("ccp", "fcp"), (4.0, -1.8, 10.0), sign=0),
        Finding("unconstrained", ("ccp", "marl"), (27.5, 8.7, 52.7), sign=1),
        Finding("constrained", ("ccp", "pbt"), sign=0),
        Finding("constrained", ("ccp", "fcp"), sign=1),
        Finding("constrained", ("ccp", "marl"), sign=1),
        *(Finding("hardest", (method, "ccp"), sign=1) for method in METHODS),
        Finding("deviation", ("ccp",), span=(100, math.inf)),
        *(Finding("deviation", (pool,), span=(7, 29)) for pool in METHODS[1:]),
    ),
    feature_means={
        "main_press_ms": {"people": 562, "constrained": 353, "unconstrained": 98},
        "side_presses_per_s": {"people": 0.94, "constrained": 1.62, "unconstrained": 6.12},
        "bursts_per_s": {"people": 0.43, "constrained": 1.39, "unconstrained": 9.73},
        "tilt_latency_ms": {"people": 286, "constrained": 131, "unconstrained": 146},
    },
    likeness=(
        "In the paper, people lay 4.12 from constrained pilots and 7.41 from unconstrained ones, a difference of "
        "3.29 [1.64, 4.86], and constrained pilots were the closer on 15 of 22 features under each measure. "
        "Its features and its distance are not all known, so the sizes cannot be compared with ours."
    ),
)
