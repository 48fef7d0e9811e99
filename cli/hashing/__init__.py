"""The hashing study's commands."""

from workings.cli.hashing.match import match
from workings.cli.hashing.roc import roc
from workings.cli.hashing.simulate import simulate
from workings.cli.hashing.threshold import threshold
from workings.cli.options import commands

app = commands("Geometric hashing under Gaussian noise: thresholds, error rates and matching.")
app.command()(threshold)
app.command()(roc)
app.command()(simulate)
app.command()(match)
