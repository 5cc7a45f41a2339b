"""What a dataset holds, in brief."""

import json
from collections import Counter
from pathlib import Path
from typing import cast

import numpy as np

from mdgen.dataset.read import DatasetFile
from mdgen.dataset.variants import SEPARATING
from mdgen.properties import SIMULATED
from mdgen.results.datasets import DatasetGroup, DatasetInfo


def dataset_info(path: str | Path) -> DatasetInfo:
    """Counts, ranges and provenance of a dataset, as plain data.

    ``groups`` has an entry for each combination of variant, potential, protocol and method,
    with the ranges of its properties, so that nothing is summarised across them.
    """
    with DatasetFile(path) as file:
        run_ids = file["failures/run_id"].tolist()
        causes = file["failures/cause"].tolist()
        is_analysed = (file["analysis/name"] != "") & (file["analysis/error"] == "")
        return {
            "path": str(path),
            "format_version": file.format_version,
            "written_by": file.written_by,
            "size_MB": round(file.path.stat().st_size / 1e6, 2),
            "runs": len(file["runs/run_id"]),
            "failures": len(run_ids),
            "outside_validated_range": int((~file.conditions("runs")["in_validated_range"]).sum()),
            "analysed": int(is_analysed.sum()),
            "compositions": len(set(file["runs/composition"])),
            "splits": dict(Counter(file["runs/split"].tolist())),
            "oxides": file.oxides,
            "md_hours": float(file["runs/md_seconds"].sum() / 3600),
            "groups": _groups(file),
            "failed_runs": [
                {"run_id": run_id, "cause": cause}
                for run_id, cause in zip(run_ids, causes, strict=True)
            ],
            "environments": _environments(file),
            "campaign": file.campaign,
        }


def _environments(file: DatasetFile) -> list[dict[str, str]]:
    """Each kind of CPU and set of versions that a good run was made with, once."""
    environments = []
    for index in np.unique(file["runs/provenance/environments"]):
        for environment in json.loads(file["provenance/environments"][index]):
            if environment not in environments:
                environments.append(environment)
    return environments


def _groups(file: DatasetFile) -> list[DatasetGroup]:
    labels = list(zip(*(file[f"runs/{name}"].tolist() for name in SEPARATING), strict=True))
    groups = []
    for group, count in Counter(labels).items():
        rows = np.array([label == group for label in labels])
        summary = {**dict(zip(SEPARATING, group, strict=True)), "runs": count}
        for name in ("atoms", *SIMULATED):
            values = file["runs/atoms" if name == "atoms" else f"runs/properties/{name}"][rows]
            summary[name] = [values.min().item(), values.max().item()]
        groups.append(summary)
    return cast(list[DatasetGroup], groups)
