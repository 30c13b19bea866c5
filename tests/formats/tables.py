"""Compares the tables that a release wrote with those of today."""

import pandas as pd
import pytest

OTHER_FILES = ("timings", "candidates", "gains")


def assert_tables_as_in(folder, results):
    """Later versions may add rows and columns, but what the release wrote must all be there."""
    files = [file for file in folder.glob("*.csv") if file.stem not in OTHER_FILES]
    assert len(files) >= 6
    for file in files:
        then, now = pd.read_csv(file), getattr(results, file.stem)
        if "figure" in then:
            now = now[now.figure.isin(then.figure)].reset_index(drop=True)
        assert len(now) == len(then), file.name
        for column in then.columns if len(then) else ():
            numbers = pd.api.types.is_numeric_dtype(then[column])
            was, found = (each[column].astype(float if numbers else object) for each in (then, now))
            if numbers:
                assert found.tolist() == pytest.approx(was.tolist(), nan_ok=True), (file, column)
            else:
                assert found.fillna("").tolist() == was.fillna("").tolist(), (file, column)
