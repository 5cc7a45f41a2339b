"""Snakemake's command line and profiles, as its own parser reads them."""

import io
import sys
import traceback
from argparse import ArgumentError, ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import redirect_stderr
from typing import Any, NoReturn

from snakemake import cli
from snakemake.common.argparse import ArgumentParser as SnakemakeParser
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from mdgen.errors import InputError

#: With any of these options, Snakemake answers a question or tidies up, and runs no job.
_OPTIONS_WITHOUT_JOBS = """
    archive cleanup_metadata cleanup_shadow conda_cleanup_envs conda_create_envs_only
    container_cleanup_images containerize d3dag dag delete_all_output delete_temp_output
    detailed_summary dryrun filegraph generate_unit_tests lint list_changes list_conda_envs
    list_input_changes list_params_changes list_rules list_target_rules list_untracked
    print_compilation rulegraph summary touch unlock
""".split()  # noqa: SIM905


def parse(arguments: Sequence[str]) -> tuple[ArgumentParser, Namespace]:
    """Snakemake's parser, and what it makes of `arguments` and of the profiles that they name.

    Raises
    ------
    InputError
        With one message, where Snakemake would print its usage text or a traceback.
    """
    SnakemakeParser.error = _refuse  # type: ignore[method-assign,assignment]
    try:
        without_profiles = cli.get_argument_parser().parse_args(list(arguments))
        for profile in without_profiles.profile or []:
            if profile != "none" and cli.get_profile_dir(profile) is None:
                raise InputError(
                    f"profile '{profile}' is not slurm, generic, default or a Snakemake profile"
                )
        with redirect_stderr(io.StringIO()):  # it would announce the profiles
            parser, options = cli.parse_args(list(arguments))
        config_overrides(options)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Snakemake: {error}") from None
    finally:
        del SnakemakeParser.error
    return parser, options


def _refuse(_parser: ArgumentParser, message: str) -> NoReturn:
    """Stands in for the parser's `error` method."""
    cause = sys.exception()
    if isinstance(cause, ArgumentError) and cause.argument_name == "--executor/-e":
        message += (
            ". Install the executor beside mdgen: `pip install snakemake-executor-plugin-slurm` "
            "for Slurm, or `pip install snakemake-executor-plugin-cluster-generic` for PBS and SGE"
        )
    raise InputError(f"Snakemake: {message}")


def options_in_force() -> Namespace:
    """The options of the Snakemake that is reading a Snakefile now.

    Snakemake reads a Snakefile before it tells the workflow which executor it has and what it is
    to do. So they are taken from the call, further up the stack, that received them.
    """
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code is cli.args_to_api.__code__:
            return frame.f_locals["args"]
    raise InputError("start this workflow with `mdgen run`, `mdgen.run_campaign` or `snakemake`")


def config_overrides(options: Namespace) -> dict[str, Any]:
    """The settings of ``--config``."""
    return cli.parse_config(options.config)


def runs_jobs(options: Namespace) -> bool:
    """Whether Snakemake is to run jobs, and not just to describe them or to tidy up."""
    if options.report and not options.report_after_run:
        return False
    return not any(getattr(options, name) for name in _OPTIONS_WITHOUT_JOBS)


def uses_cluster(options: Namespace) -> bool:
    """Whether the jobs go to a scheduler, or would if this were not a dry run."""
    executor = ExecutorPluginRegistry().get_plugin(options.executor or "local")
    return executor.common_settings.non_local_exec
