"""The commands of the voting study."""

from workings.cli.options import commands
from workings.cli.voting import bounds, breakdown, faces, flag, vote

app = commands("Regional against national voting: bounds, grids, noise, flags and faces.")
for _command in (bounds.bounds, vote.vote, breakdown.breakdown, flag.flag, faces.faces):
    app.command()(_command)
