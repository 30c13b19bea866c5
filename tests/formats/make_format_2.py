"""How the files in `2/` were made, by the second release (commit 8b57387). Never run it again.

They stand for what users have on their disks. If a test of them fails, mend the product.
"""

import json
import os
import runpy
import shutil
from pathlib import Path

import numpy as np
import seeded

import uno_sim
from uno_sim.envs import export_decisions

HERE = Path(__file__).resolve().parent / "2"
PROJECT = Path("/tmp/project")  # gone by the time of the tests, which so open a moved project
QUIETLY = {"quiet": True, "report": False, "jobs": 1}
NO_LOCKS = shutil.ignore_patterns(".uno-sim.lock")
ONLY_TABLES = shutil.ignore_patterns(".*", "chunks", "games", "*.json")


def make_folders():
    shutil.copytree(HERE / "project", PROJECT)
    os.chdir(PROJECT)
    shutil.copy(HERE.parent / "1/project/varied.yaml", ".")
    shutil.copytree(HERE.parent / "1/project/results/varied", "results/varied")

    uno_sim.train(against="random", name="trained", features=2, games=600, seed=17, **QUIETLY)
    uno_sim.design("short.yaml", jobs=1, quiet=True)
    uno_sim.adapt("adapted.yaml", training=600, **QUIETLY)
    export_decisions("champion.yaml", "decisions_1.npy", games=2, player="champion")
    export_decisions("no_mercy.yaml", "decisions_2.npy", games=3, observation_version=2)
    names = sorted({file.stem for file in Path().glob("*.yaml")} - {"short", "adapted"})
    for name in names:
        more = {"games": 36} if name == "varied" else {}
        uno_sim.run(f"{name}.yaml", **more, **QUIETLY | {"report": name == "seconds"})
    shutil.copytree(".", HERE / "project", ignore=NO_LOCKS, dirs_exist_ok=True)

    events = {}
    for name in [*names, "adapted"]:
        results = uno_sim.load(Path("results", name))
        if results.manifest["experiment"]["keep_games"]:
            events[name] = seeded.digest_of_events(results)
    (HERE / "events.json").write_text(json.dumps(events, indent=1) + "\n")

    for name in names:
        folder = uno_sim.run(f"{name}.yaml", **seeded.more_of(name), **QUIETLY).folder
        assert folder == Path("results", name)
        (HERE / "doubled" / name).mkdir(parents=True)
        for table in folder.glob("*.csv"):
            shutil.copy(table, HERE / "doubled" / name)
    os.chdir(HERE)
    shutil.rmtree(PROJECT)


def make_classes():
    cells = runpy.run_path(HERE / "project/cells.py", run_name="cells")
    for out, games in ((HERE / "project/results/classes", 12), (HERE / "classes_doubled", 24)):
        uno_sim.run(cells["experiment"](), games=games, out=PROJECT, **QUIETLY)
        shutil.copytree(PROJECT, out, ignore=NO_LOCKS if games == 12 else ONLY_TABLES)
    shutil.rmtree(PROJECT)


def make_digests():
    from uno_sim.loading.installed import built_in_names

    digests = {name: seeded.later_digests(name) for name in built_in_names()}
    (HERE / "digests.json").write_text(json.dumps(digests, indent=1) + "\n")


def make_observations():
    np.savez_compressed(HERE / "observations.npz", **seeded.later_observations())


if __name__ == "__main__":
    make_folders()
    make_classes()
    make_digests()
    make_observations()
