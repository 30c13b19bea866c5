"""Where games are played: this process, worker processes or a Dask cluster."""
