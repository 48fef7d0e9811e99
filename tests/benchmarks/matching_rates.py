"""False alarms of whole searches in 2,200 scenes without the model."""

from workings.numeric.hashing import false_alarm_bounds

CLUTTER = "uniform", "blobs", "ramp", "patch"


def main():
    runs = [(kind, False, 25, 100, 150) for kind in CLUTTER]
    runs += [(kind, False, 12, 40, 350) for kind in CLUTTER]
    runs += [(kind, True, 12, 30, 100) for kind in CLUTTER[:2]]
    for seed, (clutter, segments, m, n, scenes) in enumerate(runs):
        bounds = false_alarm_bounds(scenes, clutter=clutter, segments=segments, m=m, n=n, seed=seed)
        counts = ", ".join(f"{(bounds <= rate).sum()} at {rate}" for rate in (0.01, 0.1, 0.5))
        kind = "segments" if segments else "points"
        print(f"{kind}, {clutter}, m = {m}, n = {n}: of {scenes}, {counts}", flush=True)


if __name__ == "__main__":
    main()
