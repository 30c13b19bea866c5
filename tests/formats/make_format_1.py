"""How the files in `1/` were made, by the first release (commit 9ccf096). Never run it again.

They stand for what users have on their disks. If a test of them fails, mend the product.
The folders directly in `1/` are older than this script; each manifest holds its experiment.
"""

import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import seeded

import uno_sim

HERE = Path(__file__).resolve().parent / "1"
PROJECT = Path("/tmp/project")  # gone by the time of the tests, which so open a moved project
QUIETLY = {"quiet": True, "report": False, "jobs": 1}


def make_folders():
    from uno_sim.running.store import FolderStore

    shutil.copytree(HERE / "project", PROJECT)
    os.chdir(PROJECT)
    sys.path.insert(0, str(PROJECT))
    import notebook

    uno_sim.train(against="random", name="trained", games=2000, seed=17, **QUIETLY)
    experiments = {file.stem: file for file in Path().glob("*.yaml")}
    experiments["classes"] = notebook.experiment()
    add = FolderStore.add

    def add_two_chunks(store, played):
        if len(store.chunks()) == 2:
            raise KeyboardInterrupt
        add(store, played)

    for name, experiment in experiments.items():
        adding = add_two_chunks if name == "unfinished" else add
        with patch.object(FolderStore, "add", adding), suppress(KeyboardInterrupt):
            uno_sim.run(experiment, **QUIETLY)
    shutil.copytree("results", HERE / "project/results", ignore=lambda *_: [".uno-sim.lock"])

    for name, experiment in experiments.items():
        plan = json.loads(Path("results", name, "manifest.json").read_bytes())["plan"]
        more = {"matches" if plan["matches"] else "games": 2 * plan["count"]}
        folder = uno_sim.run(experiment, **more, **QUIETLY).folder
        assert folder == Path("results", name)
        (HERE / "doubled" / name).mkdir(parents=True)
        for table in folder.glob("*.csv"):
            shutil.copy(table, HERE / "doubled" / name)
    os.chdir(HERE)
    shutil.rmtree(PROJECT)


def make_digests():
    from uno_sim.engine import ENGINE_VERSION
    from uno_sim.loading.installed import built_in, built_in_names

    built_ins = {
        name: {"hash": built_in(name).fingerprint, "digests": seeded.digests(name)}
        for name in built_in_names()
    }
    content = {"engine": ENGINE_VERSION, "built_ins": built_ins}
    (HERE / "digests.json").write_text(json.dumps(content, indent=1) + "\n")


def make_observations():
    np.savez_compressed(HERE / "observations.npz", **seeded.observations())


if __name__ == "__main__":
    for part in sys.argv[1:]:
        globals()[f"make_{part}"]()
