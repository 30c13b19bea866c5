"""Where games are played, and how a strategy that hangs or crashes there is named.

pool       `Workers.map`, which runs tasks in this process, on local workers or on a cluster
start      starts and ends a worker process
serve      the loop inside that process
local      shares tasks among the local workers, and replaces one that dies
cluster    the same on a Dask cluster
status     whose code a worker is running, in memory that its parent can read
crashes    who is to blame for a worker that died or stopped answering
timeouts   the watchdog, which holds users' code to `time_limit`
stopwatch  the time that counts towards that limit
kept       users' classes and instances, for the length of one run
modules    tells users' own modules from installed libraries
directory  keeps a strategy's `os.chdir` to itself
"""
