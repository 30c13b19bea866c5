"""Where games are played, and how a strategy that hangs or crashes there is named.

pool       `Workers.map`, which runs tasks in this process, on local workers or on a cluster
local      shares tasks among the local workers, and replaces one that dies or hangs
start      starts and ends a worker process
serve      the loop inside that process
cluster    runs tasks on a Dask cluster
timeouts   the watchdog, which holds users' code to `time_limit`
blame      whose code a worker is running, and whose fault it is if that worker dies
isolation  keeps what one user's code does to its process from the others
kept       users' classes and instances, for the length of one run
modules    tells users' own modules from installed libraries
"""
