"""Reading what `probes.lag` noted."""

import math
from statistics import quantiles


def lags_of(trial, began, ended=math.inf):
    lines = (trial.home / "lag.txt").read_text().split("\n")[:-1]
    lags = [late for due, late in (map(float, line.split()) for line in lines) if began <= due <= ended]
    shares = quantiles(lags, n=100, method="inclusive")
    return {"median": shares[49], "p99": shares[98], "longest": max(lags)}
