"""Runs an experiment: cuts it into chunks, has workers play them, and stores the results.

options     the options that every command shares
preflight   prepares the strategies and house rules, and chooses the workers
refusals    finds a player that cannot play some variant's rules
compiling   compiles what the cache lacks, side by side
chunking    cuts the games into chunks
run         plays the missing chunks, and starts again without a disqualified entrant
guard       holds a folder's games against today's code, and finds who is random
corrections says which later correction may have changed an old folder's games
stopping    ends a run early, at its precision or its verdict
chunks      plays one chunk, on a worker
play        plays one variant under the watchdog
players     loads the strategies and house rules that it seats
progress    the progress bar, and what a run says as it starts
switch      compiles users' code, once a run is long enough to repay that
trial       holds that machine code against plain Python
"""
