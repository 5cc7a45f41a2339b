"""Start a campaign, see what it will cost, and see where it stands."""

import shutil
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from mdgen.campaign.definition import load_campaign
from mdgen.campaign.plan import plan
from mdgen.campaign.results_folder import ResultsFolder
from mdgen.campaign.run_states import CampaignState
from mdgen.campaign.status_summary import summarize
from mdgen.errors import InputError
from mdgen.files import BUNDLED, atomic_write, shipped_or_own, user_path
from mdgen.results.campaigns import CampaignPlan, CampaignStatus


def init_campaign(folder: str | Path, campaign: str = "default") -> Path:
    """Make a campaign folder with a config file and the cluster profiles, ready to edit.

    Parameters
    ----------
    folder
        Made if need be. No file in it is overwritten.
    campaign
        ``default``, or another shipped campaign such as ``tiny``.

    Returns
    -------
    The new config file.
    """
    folder = user_path(folder)
    config_file = folder / "config.yaml"
    if config_file.exists():
        raise InputError(f"{config_file} exists already; edit it, or choose another folder")
    if folder.is_file():
        raise InputError(f"{folder} is a file, not a folder")
    template = BUNDLED / "config.yaml"
    if campaign.lower() != "default":
        template = shipped_or_own(campaign, "workflow/campaigns", "campaign")
    for source in [*BUNDLED.glob("profiles/slurm/*"), *BUNDLED.glob("profiles/generic/*")]:
        if not (target := folder / source.relative_to(BUNDLED)).exists():
            _copy(source, target)
    _copy(template, config_file)
    return config_file


def plan_campaign(
    folder: str | Path = ".",
    configfile: str | Path | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
) -> CampaignPlan:
    """Check a campaign, and estimate the work left from a second or two of real MD.

    Parameters
    ----------
    folder
        Holds, or will hold, ``results/``.
    configfile
        By default ``config.yaml`` in `folder`.
    overrides
        Settings that replace those of the file, as ``--config`` gives them to a run.

    Returns
    -------
    Counts of glasses and runs, ``core_hours_left``, ``disk_left_mb`` and ``job_memory_mb``.
    With sweeps, ``variants`` has the runs and core-hours of each.
    """
    return cast(CampaignPlan, plan(_state(folder, configfile, overrides)))


def campaign_status(
    folder: str | Path = ".",
    configfile: str | Path | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
) -> CampaignStatus:
    """Where a campaign stands. It writes nothing and is safe while the campaign runs.

    Takes the arguments of `plan_campaign`.

    Returns
    -------
    ``complete``; the counts ``runs``, ``done``, ``failed``, ``running`` and ``pending``, which
    ``variants`` has for each setting of a sweep; ``missing``, each run that is not done with its
    progress or its cause of failure; ``analysed``, the count of glasses whose structure has been
    analysed, and their ``analysis_errors``; and the paths ``dataset``, ``models``, ``validation``,
    ``figures``, ``report`` and the ``scores``, each None unless it is up to date.
    """
    return cast(CampaignStatus, summarize(_state(folder, configfile, overrides)))


def _state(
    folder: str | Path, configfile: str | Path | None, overrides: Mapping[str, Any] | None
) -> CampaignState:
    folder = user_path(folder)
    campaign = load_campaign(configfile or folder / "config.yaml", overrides)
    return CampaignState(campaign, ResultsFolder(folder))


def _copy(source: Path, target: Path) -> None:
    """The copy can be edited, even if the install is read-only."""
    with atomic_write(target) as scratch:
        shutil.copyfile(source, scratch)
        scratch.chmod(source.stat().st_mode | stat.S_IWUSR)
