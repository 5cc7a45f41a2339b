"""The ``mdgen`` command. Command modules import their heavy libraries when they run."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from mdgen.cli.cell_option import CommandWithCell
from mdgen.cli.commands import campaign, dataset
from mdgen.cli.commands.calibrate import calibrate
from mdgen.cli.commands.elastic import elastic
from mdgen.cli.commands.fit import fit
from mdgen.cli.commands.predict import predict
from mdgen.cli.commands.quench import quench
from mdgen.cli.commands.report import report
from mdgen.cli.commands.screen import screen
from mdgen.cli.commands.speciation import speciation
from mdgen.cli.commands.structure import structure
from mdgen.cli.commands.suggest import suggest
from mdgen.cli.flags import as_flag
from mdgen.errors import InputError, SimulationError, describe, options_spelled

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Rich alone would take half of the time that --help may take
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(predict)
app.command()(screen)
app.command()(calibrate)
app.command()(campaign.init)
for command in (campaign.plan, campaign.run, campaign.status):
    app.command(context_settings=campaign.TAKES_SNAKEMAKE_ARGUMENTS)(command)
app.command()(report)
app.command()(suggest)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"mdgen {version('mdgen')}")
        raise typer.Exit


@app.callback()
def mdgen(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Melt-quench oxide glasses in LAMMPS and learn their density and elastic moduli."""
    context.with_resource(options_spelled(as_flag))


app.command()(quench)
app.command(cls=CommandWithCell)(elastic)
app.command(cls=CommandWithCell)(structure)
app.command(context_settings=campaign.TAKES_SNAKEMAKE_ARGUMENTS)(fit)
app.command()(speciation)
app.add_typer(dataset.app, name="dataset")


def main() -> None:
    """Run the command line. Bad input exits 2; a failed simulation or a full disk exits 1."""
    # Importing makes many objects and no garbage. Searching them for some, as they appear and again
    # at the exit, would take a sixth of the time of a prediction.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="mdgen")
    except (InputError, SimulationError, OSError) as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
