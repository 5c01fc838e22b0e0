import pytest

import daskmux as dm


@pytest.fixture(scope="session")
def subjects():
    return dm.planted_cohort(subjects=8, n=30, families=2, bands=3, effect=0.5)


@pytest.fixture(scope="session")
def cohort(subjects):
    return dm.batch(dm.reduce, subjects, dim="subject")
